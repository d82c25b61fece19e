package search

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// omissions prices the tasks that are crowded out: a cost is the objective plus the penalty
// for each of their points. The penalty is a power of two, and above every objective.
type omissions struct {
	points  model.Column[float64]
	penalty float64
}

func newOmissions(s *Space) omissions {
	levelOf, counts := priorityLevels(s)
	levelPoints := pointsOfLevels(counts)
	points := make([]float64, s.model.Tasks)
	for i, level := range levelOf {
		if level != none {
			points[i] = levelPoints[level]
		}
	}

	worst := max(s.worstObjective(), 1) / timing.Second
	return omissions{points: points, penalty: math.Exp2(math.Ceil(math.Log2(worst)) + 1)}
}

// priorityLevels numbers the priorities of the tasks that could be crowded out, from the lowest up. It
// returns each task's level, or none, and how many tasks each level has.
func priorityLevels(s *Space) (levelOf []int, counts []float64) {
	m := s.model
	levelOf = slices.Repeat([]int{none}, m.Tasks)
	previous := none
	for _, i := range slices.Backward(s.order) {
		if len(m.Needs(i)) == 0 || !m.Placeable(i) {
			continue
		}
		if previous == none || m.Priority(i) != m.Priority(previous) {
			counts = append(counts, 0)
		}
		levelOf[i] = len(counts) - 1
		counts[levelOf[i]]++
		previous = i
	}
	return levelOf, counts
}

// pointsOfLevels gives a task more points than all the tasks of lower priority have
// together. With many priorities the points would outgrow a float's precision, so
// the steps between them are then made smaller; the final choice between plans is
// exact all the same.
func pointsOfLevels(counts []float64) []float64 {
	const maxBits = 30
	bits := 0.0
	for _, count := range counts[:max(len(counts)-1, 0)] {
		bits += math.Log2(count + 1)
	}
	compression := min(maxBits/bits, 1)

	points := make([]float64, len(counts))
	unrounded := 1.0
	below := 0.0 // the points of the level below
	for level, count := range counts {
		points[level] = max(math.Round(unrounded), below+1)
		below = points[level]
		unrounded *= math.Pow(count+1, compression)
	}
	return points
}

// worstObjective returns a value that no vector's objective exceeds.
func (s *Space) worstObjective() float64 {
	m := s.model
	lastReady := 0.0
	for _, slot := range s.slots {
		lastReady = max(lastReady, slot.ready)
	}

	var work, costs float64
	for i := range m.Tasks {
		var maxTime, maxCost float64
		for _, o := range s.optionsOf(i) {
			maxTime = max(maxTime, o.time)
			maxCost = max(maxCost, o.cost)
		}
		work += maxTime
		costs += maxCost
	}
	return (m.Makespan+m.Response*float64(m.Tasks))*(lastReady+work) + costs
}

// Objective returns the part of a cost that is the objective.
func (s *Space) Objective(cost float64) float64 {
	if s.omissions.penalty == 0 || cost == infinity {
		return cost
	}
	return math.Mod(cost, s.omissions.penalty)
}
