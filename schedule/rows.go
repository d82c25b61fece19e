package schedule

import (
	"sync/atomic"

	"github.com/metasched/metasched/internal/parallel"
)

// A row holds what measure says of one task on every node.
type row struct{ times, costs []float64 }

func (m *model) newRow() row {
	return row{make([]float64, len(m.Nodes)), make([]float64, len(m.Nodes))}
}

func (m *model) fill(r row, i int) {
	times, direct := r.times, m.Time
	// Large problems spend most of their time here, so bare ones are spared the calls.
	switch listed := m.Tasks[i].Times; {
	case m.bare && len(listed) > 0:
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
				m.runTime(i, j) // notes the fault
			}
		}
	default:
		for j := range times {
			times[j], r.costs[j] = m.measure(i, j)
		}
	}
}

// blockCount returns into how many blocks eachRow splits the tasks. It depends on the
// problem alone, so that sums taken block by block are the same for any number of workers.
func (m *model) blockCount(tasks []int) int {
	const pairsPerBlock, tasksPerBlock, most = 1 << 14, 1 << 8, 32
	n := int64(len(tasks))
	return int(min(n*int64(len(m.Nodes))/pairsPerBlock+1, n/tasksPerBlock+1, most))
}

// eachRow measures the tasks on every node, in parallel. For each block it calls begin,
// and then the func that this returns, with each row and its index in tasks. It reports
// whether it got through before the clock expired.
func (m *model) eachRow(c clock, tasks []int, begin func(block int) func(at int, r row)) bool {
	var cut atomic.Bool
	blocks := m.blockCount(tasks)
	size := (len(tasks) + blocks - 1) / blocks
	parallel.For(c.workers, blocks, func(b int) {
		r, visit := m.newRow(), begin(b)
		for at := b * size; at < min(len(tasks), (b+1)*size) && !cut.Load(); at++ {
			if c.every(at, len(m.Nodes)) {
				cut.Store(true)
				return
			}
			m.fill(r, tasks[at])
			visit(at, r)
		}
	})
	return !cut.Load()
}
