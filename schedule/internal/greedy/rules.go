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

// SmallestFirst is [MCT] with the tasks in rising order of demand, which places many
// when capacity is short.
func SmallestFirst(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	sizes := demandSizes(m)
	for i := range sizes {
		sizes[i] = -sizes[i]
	}
	return list(m, c, sizes, (*partial).soonest)
}

// list is list scheduling: the tasks with the larger figure choose first.
func list(m *model.Model, c clock.Clock, figures []float64, choose func(*partial, int) int) (model.Assignment, bool) {
	p := newPartial(m)
	return p.result, p.inTurn(m.ByPriority(figures), c, choose)
}

// demandSizes returns how large each task's demand is: the sum of its shares of the
// room that all nodes have of each resource.
func demandSizes(m *model.Model) []float64 {
	total := make([]float64, m.Resources.Count)
	for at, room := range m.Resources.Room.Left {
		total[at%len(total)] += float64(max(room, 0))
	}
	sizes := make([]float64, m.Tasks)
	for i := range sizes {
		for _, n := range m.Needs(i) {
			sizes[i] += float64(n.Amount) / max(total[n.Resource], 1)
		}
	}
	return sizes
}
