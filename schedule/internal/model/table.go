package model

import "github.com/metasched/metasched/schedule/internal/clock"

// A table keeps the rows of a small problem, which pricing reads dozens of times.
type table struct {
	times, costs []float64 // by task and then by node; costs is nil if there are none
}

// tabulate returns no table if the problem is too large for one, if its rows are as quick to
// work out, or if the clock expires first.
func tabulate(m *Model, c clock.Clock) table {
	tooLarge := m.Pairs() > float64(m.Thresholds.TablePairs)
	rowsAreQuick := m.plain && m.spec.Time == nil
	if tooLarge || rowsAreQuick {
		return table{}
	}

	t := table{times: make([]float64, m.Tasks*m.Nodes)}
	if m.HasCosts {
		t.costs = make([]float64, len(t.times))
	}
	done := m.EachRow(c, m.AllTasks(), func(int) RowVisitor { return t.store })
	if !done {
		return table{}
	}
	return t
}

// store keeps r as the row of task i.
func (t *table) store(i int, r *Row) {
	copy(t.times[i*len(r.Times):], r.Times)
	if t.costs != nil {
		copy(t.costs[i*len(r.Costs):], r.Costs)
	}
}

// fill makes r the row of task i.
func (t *table) fill(r *Row, i int) {
	copy(r.Times, t.times[i*len(r.Times):])
	if t.costs != nil {
		copy(r.Costs, t.costs[i*len(r.Costs):])
	}
}
