package greedy

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// The rules of this file are for when capacity is short. A task's size is the sum of its
// shares of all the room that there is of each resource.

// LargestFirst is [MCT] with the tasks in falling order of size.
func LargestFirst(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return listSchedule(m, c, sizes(m, sum), (*partial).earliestFinish)
}

// SmallestFirst is [MCT] with the tasks in rising order of size, which places many when
// not all can be.
func SmallestFirst(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return listSchedule(m, c, sizes(m, negatedSum), (*partial).earliestFinish)
}

// FirstFit gives each task in turn the first node that has room.
func FirstFit(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return listSchedule(m, c, nil, (*partial).firstFit)
}

// FirstFitDecreasing is [FirstFit] with the tasks in falling order of size.
func FirstFitDecreasing(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return listSchedule(m, c, sizes(m, sum), (*partial).firstFit)
}

// FirstFitDominant is [FirstFit] with the tasks in falling order of their largest share.
func FirstFitDominant(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return listSchedule(m, c, sizes(m, math.Max), (*partial).firstFit)
}

// BestFitDecreasing gives each task, in falling order of size, the node that it fills most.
func BestFitDecreasing(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return listSchedule(m, c, sizes(m, sum), (*partial).bestFit)
}

func sum(size, share float64) float64        { return size + share }
func negatedSum(size, share float64) float64 { return size - share }

// sizes folds each task's shares into one number.
func sizes(m *model.Model, fold func(size, share float64) float64) []float64 {
	total := make([]float64, m.Resources.Count)
	for at, room := range m.Resources.Room.Left {
		total[at%len(total)] += float64(max(room, 0))
	}
	sizes := make([]float64, m.Tasks)
	for i := range sizes {
		for _, n := range m.Needs(i) {
			sizes[i] = fold(sizes[i], float64(n.Amount)/max(total[n.Resource], 1))
		}
	}
	return sizes
}
