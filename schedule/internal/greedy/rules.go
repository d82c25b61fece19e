// Package greedy builds assignments by simple rules, a task at a time. Every rule places
// higher priorities first and keeps every hard constraint.
package greedy

import (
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
	return list(m, c, m.Survey.Fastest, (*partial).soonest)
}

// Cheapest is [LongestFirst] for an objective with costs: each task goes where it adds least.
func Cheapest(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return list(m, c, m.Survey.Fastest, (*partial).cheapest)
}

// list is list scheduling: the tasks with the larger figure choose first.
func list(m *model.Model, c clock.Clock, figures []float64, choose choice) (model.Assignment, bool) {
	p := newPartial(m)
	return p.result, p.inTurn(m.ByPriority(figures), c, choose)
}
