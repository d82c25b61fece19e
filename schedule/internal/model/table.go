package model

import "github.com/metasched/metasched/schedule/internal/clock"

// A table keeps the rows of a small problem, which pricing reads dozens of times.
type table struct {
	times, costs []float64 // by task and then by node; costs is nil if there are none
}

// tabulate returns no table if the problem is too large for one, if its rows are as quick to
// work out, or if the clock expires first.
func tabulate(m *Model, c clock.Clock) table {
	if m.Pairs() > float64(m.Thresholds.TablePairs) || m.plain && m.spec.Time == nil {
		return table{}
	}
	t := table{times: make([]float64, m.Tasks*m.Nodes)}
	if m.HasCosts {
		t.costs = make([]float64, len(t.times))
	}
	if !m.EachRow(c, m.AllTasks(), func(int) func(int, *Row) {
		return func(i int, r *Row) {
			if copy(t.times[i*m.Nodes:], r.Times); t.costs != nil {
				copy(t.costs[i*m.Nodes:], r.Costs)
			}
		}
	}) {
		return table{}
	}
	return t
}

func (t *table) fill(r *Row, i int) {
	if copy(r.Times, t.times[i*len(r.Times):]); t.costs != nil {
		copy(r.Costs, t.costs[i*len(r.Costs):])
	}
}
