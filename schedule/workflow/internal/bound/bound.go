// Package bound proves lower bounds for a workflow, from its longest paths and from the work that each resource has to do.
package bound

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Terms holds a bound on each term of the objective, in nanoseconds. Only Tardiness is weighted.
type Terms struct {
	Makespan            int64
	Response, Tardiness float64
}

// Time returns the bounds on the terms that depend on time.
func Time(m *model.Model) Terms {
	w := newWindows(m)
	terms := Terms{Response: shortestFirst(m)}
	earliest := 0.0
	for i, finish := range w.finish {
		terms.Makespan, earliest = max(terms.Makespan, finish), earliest+float64(finish)
		terms.Tardiness += m.Tasks[i].DueWeight * float64(max(finish-m.Tasks[i].Due, 0))
	}
	terms.Response = max(terms.Response, earliest)
	for _, loads := range slices.Concat(sharedLoads(m), nodeLoads(m), clusterLoads(m)) {
		terms.Makespan = max(terms.Makespan, roundUp(w.preemptive(loads), m.TimeUnit))
	}
	return terms
}

// Objective returns the bound on the whole objective.
func (t Terms) Objective(m *model.Model) float64 {
	sum := m.Weights.Makespan*float64(t.Makespan) + m.Weights.Response*t.Response + t.Tardiness
	if !m.Weights.Priced {
		return sum
	}
	for _, i := range m.Pending {
		least := math.Inf(1)
		for _, machine := range m.Tasks[i].Machines {
			if pair := m.Pair(i, m.Machines[machine].Node); pair.Time != model.None {
				least = min(least, m.Weights.Price(pair))
			}
		}
		sum += least
	}
	return sum
}

// roundUp returns the next multiple of the timeUnit, after allowing for errors of rounding.
func roundUp(time float64, timeUnit int64) int64 {
	return (int64(math.Ceil(min(time*(1-1e-10), model.Horizon))) + timeUnit - 1) / timeUnit * timeUnit
}

// shortestFirst bounds the sum of finish times by that of independent tasks on equal slots, for which
// shortest first is optimal.
func shortestFirst(m *model.Model) (sum float64) {
	if m.Weights.Response == 0 {
		return 0
	}
	slots, times := 0, make([]int64, len(m.Pending))
	for j := range m.Nodes {
		slots = min(slots+m.Nodes[j].Slots, len(times))
	}
	for k, i := range m.Pending {
		times[k] = m.Tasks[i].MinTime
	}
	slices.Sort(times)
	for k, time := range times {
		sum += float64(m.Now) + float64(time)*float64((len(times)-k+slots-1)/slots)
	}
	for _, b := range m.Begun {
		sum += float64(b.Finish)
	}
	return sum
}
