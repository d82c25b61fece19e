package serial

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Justify moves the tasks of a generated schedule as late as they can go, beginning with the last, and then as early
// as they can go, beginning with the first (Valls, Ballestín and Quintanilla). That closes gaps. The makespan does not
// rise, except through set-ups or where a long profile has given up gaps, but other terms of the objective may.
func (g *Generator) Justify(s *model.Schedule) {
	if s.Makespan >= model.Horizon {
		return
	}

	back := g.resetBackward(s, s.Makespan)
	g.sorter.Sort(back.List, s.Finish)
	slices.Reverse(back.List)

	if g.model.Weights.Due {
		for i := range g.backwardRelease {
			if t := &g.model.Tasks[i]; t.DueWeight > 0 {
				latestFinish := max(t.Due, s.Finish[i]) // its tardiness must not grow
				g.backwardRelease[i] = max(s.Makespan-latestFinish, 0)
			}
		}
	}
	if m := g.model; m.HasDeadlines() {
		for _, i := range m.Pending {
			latestFinish := max(m.Limit(m.Row(s, i), s.Node[i]), s.Finish[i]) // nor must its overrun
			g.backwardRelease[i] = max(g.backwardRelease[i], s.Makespan-latestFinish)
		}
	}
	g.backwardThenForward(s)
}

// generateReversed generates s from a list in which children come first. It chooses the machines in a backward pass,
// which does not know the dates of breaks or of running tasks, and then generates the result forward.
func (g *Generator) generateReversed(s *model.Schedule) {
	usual := g.TimeWeight
	g.TimeWeight = math.Inf(1)
	g.resetBackward(s, 0)
	g.backwardThenForward(s)
	g.TimeWeight = usual
}

// resetBackward prepares a backward pass whose time counts back from end. It returns the schedule of that pass, which
// has the list, the machines and the modes of s.
func (g *Generator) resetBackward(s *model.Schedule, end int64) *model.Schedule {
	if g.backwardSchedule == nil {
		g.backwardSchedule = g.model.NewSchedule()
		g.backwardRelease = make([]int64, len(g.model.Tasks))
	}

	g.backward = true
	g.backwardEnd = end
	g.resetBalance(s)
	clear(g.backwardRelease)
	clear(g.machines)
	g.resetProfiles(end)

	copy(g.backwardSchedule.List, s.List)
	copy(g.backwardSchedule.Machine, s.Machine)
	copy(g.backwardSchedule.Mode, s.Mode)
	return g.backwardSchedule
}

// backwardThenForward makes the backward pass, and generates s with the order and the machines that result.
func (g *Generator) backwardThenForward(s *model.Schedule) {
	back := g.backwardSchedule
	g.placeAll(back)
	if back.Makespan >= model.Horizon {
		copy(s.List, g.model.Pending)
		s.Makespan = model.Horizon
		g.model.Score(s, g.balance)
		return
	}

	g.sorter.Sort(back.List, back.Finish)
	copy(s.List, back.List)
	slices.Reverse(s.List)
	copy(s.Machine, back.Machine)
	copy(s.Mode, back.Mode)
	g.Generate(s)
}
