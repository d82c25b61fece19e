// Package greedy builds assignments by simple rules, a task at a time. Every rule places
// higher priorities first and keeps every hard constraint.
package greedy

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// A Rule builds an assignment. It returns false if the clock expires first.
type Rule func(m *model.Model, c clock.Clock) (model.Assignment, bool)

// FIFO gives each task in turn the slot that is free first.
func FIFO(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return listSchedule(m, c, nil, (*partial).firstFree)
}

// MCT gives each task in turn the slot in which it finishes first.
func MCT(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return listSchedule(m, c, nil, (*partial).earliestFinish)
}

// LongestFirst is [MCT] with the tasks in falling order of their fastest time.
func LongestFirst(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return listSchedule(m, c, m.Summary.Fastest, (*partial).earliestFinish)
}

// LeastFlexibleFirst is [LongestFirst] with the tasks that can use the fewest nodes ahead of the others.
// Where those sets of nodes are nested, prices cannot tell the nodes apart, and this is near the optimum.
func LeastFlexibleFirst(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	// The logarithm of a Duration is below this, so a task's time only breaks ties.
	const maxLogTime = 64
	keys := make([]float64, m.Tasks)
	for i, eligible := range m.Summary.Eligible {
		if eligible > 0 {
			keys[i] = math.Log1p(m.Summary.Fastest[i])/maxLogTime - float64(eligible)
		}
	}
	return listSchedule(m, c, keys, (*partial).earliestFinish)
}

// Cheapest is [LongestFirst] for an objective with costs: each task goes where it adds least. It expects
// the makespan that the work needs anyway, or the first tasks would pay to end early for nothing.
func Cheapest(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	p := newPartial(m)
	p.makespan = evenMakespan(m)
	done := p.placeInOrder(m.ByPriority(m.Summary.Fastest), c, (*partial).cheapest)
	return p.result, done
}

// evenMakespan estimates the makespan if the work could be spread evenly.
func evenMakespan(m *model.Model) float64 {
	work := 0.0
	for i, fastest := range m.Summary.Fastest {
		if m.Placeable(i) {
			work += fastest
		}
	}

	speed := 0.0
	minSlowness := infinity
	for j, slowness := range m.Summary.Slowness {
		if m.Usable(j) {
			speed += float64(m.Slots[j].Count) / slowness
			minSlowness = min(minSlowness, slowness)
		}
	}
	if speed == 0 {
		return 0
	}
	return work / (speed * minSlowness)
}

// listSchedule is list scheduling: within a priority, the tasks with the larger key choose first.
func listSchedule(m *model.Model, c clock.Clock, keys []float64, choose choice) (model.Assignment, bool) {
	p := newPartial(m)
	done := p.placeInOrder(m.ByPriority(keys), c, choose)
	return p.result, done
}
