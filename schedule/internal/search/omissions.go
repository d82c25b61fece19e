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

// weighOmissions gives a task more points than all the tasks of lower priority have
// together. With many priorities the points would outgrow a float's precision, so
// the steps between them are then made smaller; the final choice between plans is
// exact all the same.
func weighOmissions(s *Space) omissions {
	m := s.model
	var counts []float64 // of the tasks that could be crowded out, lowest priority first
	level := slices.Repeat([]int{none}, m.Tasks)
	previous := none
	for _, i := range slices.Backward(s.order) {
		if len(m.Needs(i)) == 0 || !m.Placeable(i) {
			continue
		}
		if previous == none || m.Priority(i) != m.Priority(previous) {
			counts = append(counts, 0)
		}
		level[i], previous = len(counts)-1, i
		counts[level[i]]++
	}

	const mostBits = 30
	bits := 0.0
	for _, count := range counts[:max(len(counts)-1, 0)] {
		bits += math.Log2(count + 1)
	}
	points, exact := make([]float64, len(counts)), 1.0
	for l, count := range counts {
		points[l] = max(math.Round(exact), points[max(l-1, 0)]+1)
		exact *= math.Pow(count+1, min(mostBits/bits, 1))
	}

	o := omissions{make([]float64, m.Tasks), math.Exp2(math.Ceil(math.Log2(max(s.worstObjective(), 1)/timing.Second)) + 1)}
	for i, l := range level {
		if l != none {
			o.points[i] = points[l]
		}
	}
	return o
}

// worstObjective returns a figure that no vector's objective exceeds.
func (s *Space) worstObjective() float64 {
	m := s.model
	var latest, total, costs float64
	for _, slot := range s.slots {
		latest = max(latest, slot.ready)
	}
	for i := range m.Tasks {
		var longest, dearest float64
		for _, o := range s.optionsOf(i) {
			longest, dearest = max(longest, o.time), max(dearest, o.cost)
		}
		total, costs = total+longest, costs+dearest
	}
	return (m.Makespan+m.Response*float64(m.Tasks))*(latest+total) + costs
}

// Objective returns the part of a cost that is the objective.
func (s *Space) Objective(cost float64) float64 {
	if s.omissions.penalty == 0 || cost == infinity {
		return cost
	}
	return math.Mod(cost, s.omissions.penalty)
}
