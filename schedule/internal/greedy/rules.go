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
	return list(m, c, nil, (*partial).firstFree)
}

// MCT gives each task in turn the slot in which it finishes first.
func MCT(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return list(m, c, nil, (*partial).soonest)
}

// LongestFirst is [MCT] with the tasks in falling order of their fastest time.
func LongestFirst(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return list(m, c, m.Summary.Fastest, (*partial).soonest)
}

// LeastFlexibleFirst is [LongestFirst] with the tasks that can use the fewest nodes ahead of the others.
// Where those sets of nodes are nested, prices cannot tell the nodes apart, and this is near the optimum.
func LeastFlexibleFirst(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	figures := make([]float64, m.Tasks)
	for i, choices := range m.Summary.Eligible {
		if choices > 0 {
			figures[i] = math.Log1p(m.Summary.Fastest[i])/64 - float64(choices) // the first term stays below 1
		}
	}
	return list(m, c, figures, (*partial).soonest)
}

// Cheapest is [LongestFirst] for an objective with costs: each task goes where it adds least. It expects
// the makespan that the work needs anyway, or the first tasks would pay to end early for nothing.
func Cheapest(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	p := newPartial(m)
	p.makespan = evenMakespan(m)
	return p.result, p.inTurn(m.ByPriority(m.Summary.Fastest), c, (*partial).cheapest)
}

// evenMakespan estimates the makespan if the work could be spread evenly.
func evenMakespan(m *model.Model) float64 {
	work, speed, least := 0.0, 0.0, infinity
	for i, fastest := range m.Summary.Fastest {
		if m.Placeable(i) {
			work += fastest
		}
	}
	for j, slowness := range m.Summary.Slowness {
		if slowness > 0 {
			speed, least = speed+float64(m.Slots[j].Count)/slowness, min(least, slowness)
		}
	}
	if speed == 0 {
		return 0
	}
	return work / (speed * least)
}

// list is list scheduling: the tasks with the larger figure choose first.
func list(m *model.Model, c clock.Clock, figures []float64, choose choice) (model.Assignment, bool) {
	p := newPartial(m)
	return p.result, p.inTurn(m.ByPriority(figures), c, choose)
}
