package model

import (
	"sync/atomic"

	"github.com/metasched/metasched/internal/parallel"
	"github.com/metasched/metasched/schedule/internal/clock"
)

// A Row holds what [Model.Pair] says of one task on every node.
type Row struct {
	Times, Costs []float64

	err *PairError // the first of all that the row has held
}

// NewRow returns a row for [Model.Fill].
func (m *Model) NewRow() *Row {
	return &Row{Times: make([]float64, m.Nodes), Costs: make([]float64, m.Nodes)}
}

// Fill makes r the row of task i.
func (m *Model) Fill(r *Row, i int) {
	times, direct := r.Times, m.spec.Time
	// Large problems spend most of their time here, so bare ones are spared the calls.
	switch listed := m.spec.Times.At(i); {
	case m.bare && listed != nil:
		for j, run := range listed {
			if times[j] = float64(run); run == Never {
				times[j] = infinity
			}
		}
	case m.bare && direct != nil:
		for j := range times {
			if run, ok := direct(i, j); ok && run >= 0 {
				times[j] = float64(run)
			} else if times[j] = infinity; ok {
				m.fillPair(r, i, j)
			}
		}
	default:
		for j := range times {
			m.fillPair(r, i, j)
		}
	}
}

func (m *Model) fillPair(r *Row, i, j int) {
	var err error
	if r.Times[j], r.Costs[j], err = m.pair(i, j); err != nil && r.err == nil {
		r.err = &PairError{i, j, err}
	}
}

// Blocks returns into how many blocks [Model.EachRow] splits so many tasks. It depends on the
// problem alone, so that sums taken block by block are the same for any number of workers.
func (m *Model) Blocks(tasks int) int {
	const pairsPerBlock, tasksPerBlock, most = 1 << 14, 1 << 8, 32
	n := int64(tasks)
	return int(min(n*int64(m.Nodes)/pairsPerBlock+1, n/tasksPerBlock+1, most))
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
