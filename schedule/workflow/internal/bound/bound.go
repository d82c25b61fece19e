// Package bound proves lower bounds for a workflow, from its longest paths and from the work that each resource has
// to do.
package bound

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// relativeError is the most by which rounding may have raised a sum.
const relativeError = 1e-10

// Terms holds a bound on each term of the objective, in nanoseconds. Only Tardiness is weighted.
type Terms struct {
	Makespan            int64
	Response, Tardiness float64

	// Queueing is a weighted bound on the sum of those two terms, which may be above the sum of their bounds.
	Queueing float64

	// Infeasible is set if no schedule can keep every limit and every budget. The other terms then mean nothing.
	Infeasible bool
}

// Time returns the bounds on the terms that depend on time.
func Time(m *model.Model) Terms {
	var terms Terms
	w := newWindows(m)
	for i, finish := range w.finish {
		terms.Makespan = max(terms.Makespan, finish)
		terms.Response += float64(finish)
		terms.Tardiness += m.Tasks[i].Tardiness(finish)
	}

	resources := slices.Concat(sharedLoads(m), nodeLoads(m), clusterLoads(m))
	terms.Queueing = m.Weights.Response*terms.Response + terms.Tardiness + w.queueing(m, resources)
	terms.Response = max(terms.Response, shortestFirst(m))
	for _, r := range resources {
		terms.Makespan = max(terms.Makespan, roundUp(w.preemptiveMakespan(r), m.TimeUnit))
	}
	terms.Makespan = max(terms.Makespan, budgetedMakespan(m))
	terms.Infeasible = mustOverspend(m) || w.mustOverrun(m, resources)
	return terms
}

// Objective returns the bound on the whole objective.
func (t Terms) Objective(m *model.Model) float64 {
	sum := m.Weights.Makespan*float64(t.Makespan) + max(m.Weights.Response*t.Response+t.Tardiness, t.Queueing)
	if m.Weights.Priced {
		for _, i := range m.Pending {
			sum += lowestPrice(m, i)
		}
	}
	return sum
}

// lowestPrice returns the price of task i on the node where it is cheapest.
func lowestPrice(m *model.Model, i int) float64 {
	lowest := math.Inf(1)
	for _, machine := range m.Tasks[i].Machines {
		if pair := m.Pair(i, m.Machines[machine].Node); pair.Time != model.None {
			lowest = min(lowest, m.Weights.Price(pair))
		}
	}
	return lowest
}

// roundUp returns the next multiple of the time unit, after allowing for rounding errors in the time.
func roundUp(time float64, unit int64) int64 {
	nanoseconds := int64(math.Ceil(min(time*(1-relativeError), model.Horizon)))
	return (nanoseconds + unit - 1) / unit * unit
}

// shortestFirst bounds the sum of finish times. It treats the tasks as independent and the slots as equal, and then
// it is optimal to run the shortest tasks first.
func shortestFirst(m *model.Model) float64 {
	if m.Weights.Response == 0 {
		return 0
	}

	times := make([]int64, len(m.Pending))
	for k, i := range m.Pending {
		times[k] = m.Tasks[i].MinTime
	}
	slices.Sort(times)

	slots := 0
	for j := range m.Nodes {
		slots = min(slots+m.Nodes[j].Slots, len(times))
	}

	sum := 0.0
	for k, time := range times {
		delayed := (len(times) - k + slots - 1) / slots // this task, and the tasks after it in its slot
		sum += float64(m.Now) + float64(time)*float64(delayed)
	}
	for _, b := range m.Begun {
		sum += float64(b.Finish)
	}
	return sum
}
