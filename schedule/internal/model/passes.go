package model

import (
	"sync/atomic"

	"github.com/metasched/metasched/internal/parallel"
	"github.com/metasched/metasched/schedule/internal/clock"
)

// Pairs returns tasks·nodes, the work of one pass.
func (m *Model) Pairs() float64 { return float64(m.Tasks) * float64(m.Nodes) }

// Blocks returns into how many blocks [Model.EachRow] splits so many tasks. It depends on the
// problem alone, so that sums taken block by block are the same for any number of workers.
func (m *Model) Blocks(tasks int) int {
	const most = 32
	n := int64(tasks)
	return int(min(n*int64(m.Nodes)/int64(m.Thresholds.BlockPairs)+1, n/int64(m.Thresholds.BlockTasks)+1, most))
}

// EachRow fills the rows of the tasks, in parallel. For each block it calls begin, and then
// the func that this returns, with each row and its index in tasks. It reports whether it
// got through before the clock expired.
func (m *Model) EachRow(c clock.Clock, tasks []int, begin func(block int) func(at int, r *Row)) bool {
	var cut atomic.Bool
	blocks := m.Blocks(len(tasks))
	size := (len(tasks) + blocks - 1) / blocks
	parallel.For(c.Workers(), blocks, func(b int) {
		r, visit := m.NewRow(), begin(b)
		for at := b * size; at < min(len(tasks), (b+1)*size) && !cut.Load(); at++ {
			if c.ExpiredAt(at, m.Nodes) {
				cut.Store(true)
				return
			}
			m.Fill(r, tasks[at])
			visit(at, r)
		}
	})
	return !cut.Load()
}
