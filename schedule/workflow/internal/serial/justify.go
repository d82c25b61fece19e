package serial

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Justify moves the tasks of a generated schedule as late as they can go, last first, and then as early as they
// can, first first (Valls, Ballestín and Quintanilla). That closes gaps. The makespan does not rise, except
// through set-ups or where a long profile has given up gaps, but other terms of the objective may.
func (g *Generator) Justify(s *model.Schedule) {
	if s.Makespan >= model.Horizon {
		return
	}
	back := g.beginBackward(s.Makespan)
	copy(back.Machine, s.Machine)
	copy(back.List, s.List)
	g.sorter.Sort(back.List, s.Finish)
	slices.Reverse(back.List)
	for i := range g.release {
		if t := &g.model.Tasks[i]; g.model.Weights.Due && t.DueWeight > 0 { // it must not become later than it is
			g.release[i] = max(s.Makespan-max(t.Due, s.Finish[i]), 0)
		}
	}
	g.endBackward(s)
}

// reverse chooses the machines in a backward pass over the list of s, in which children must come first, and
// generates the result. It knows nothing of calendars or of running tasks until then.
func (g *Generator) reverse(s *model.Schedule) {
	back, timeWeight := g.beginBackward(0), g.TimeWeight
	copy(back.Machine, s.Machine)
	copy(back.List, s.List)
	g.TimeWeight = math.Inf(1)
	g.endBackward(s)
	g.TimeWeight = timeWeight
}

func (g *Generator) beginBackward(end int64) *model.Schedule {
	if g.mirror == nil {
		g.mirror, g.release = g.model.NewSchedule(), make([]int64, len(g.model.Tasks))
	}
	clear(g.release)
	g.reset(true, end)
	return g.mirror
}

// endBackward makes the backward pass, and generates s in the order that it gives.
func (g *Generator) endBackward(s *model.Schedule) {
	back := g.mirror
	if g.pass(back); back.Makespan >= model.Horizon {
		copy(s.List, g.model.Pending)
		s.Makespan, s.Cost = model.Horizon, math.Inf(1)
		return
	}
	g.sorter.Sort(back.List, back.Finish)
	copy(s.Machine, back.Machine)
	copy(s.List, back.List)
	slices.Reverse(s.List)
	g.Generate(s)
}
