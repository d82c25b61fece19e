package model

import (
	"sync/atomic"

	"github.com/metasched/metasched/internal/parallel"
	"github.com/metasched/metasched/schedule/internal/clock"
)

// Pairs returns tasks·nodes, the work of one pass.
func (m *Model) Pairs() float64 { return float64(m.Tasks) * float64(m.Nodes) }

// Blocks returns the number of blocks into which [Model.EachRow] splits a number of tasks. It depends
// on the problem alone, so that sums taken block by block are the same for any number of workers.
func (m *Model) Blocks(tasks int) int {
	const maxBlocks = 32
	byPairs := int64(tasks)*int64(m.Nodes)/int64(m.Thresholds.BlockPairs) + 1
	byTasks := int64(tasks/m.Thresholds.BlockTasks) + 1
	return int(min(byPairs, byTasks, maxBlocks))
}

// A RowVisitor is called with a task's row, and the task's index in the list that is being visited.
type RowVisitor func(at int, r *Row)

// EachRow fills the rows of the tasks, in parallel. It calls newVisitor once for each block, and
// gives the block's rows to the result. It returns false if the clock expires first.
func (m *Model) EachRow(c clock.Clock, tasks []int, newVisitor func(block int) RowVisitor) bool {
	var expired atomic.Bool
	blocks := m.Blocks(len(tasks))
	size := (len(tasks) + blocks - 1) / blocks
	parallel.For(c.Workers(), blocks, func(block int) {
		row := m.NewRow()
		visit := newVisitor(block)
		end := min(len(tasks), (block+1)*size)
		for at := block * size; at < end && !expired.Load(); at++ {
			if c.ExpiredAt(at, m.Nodes) {
				expired.Store(true)
				return
			}
			m.Fill(row, tasks[at])
			visit(at, row)
		}
	})
	return !expired.Load()
}
