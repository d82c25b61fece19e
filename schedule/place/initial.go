package place

import (
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/search"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// bestInitial returns the best of the initial solutions: a first state, the user's starts, and the other greedy rules
// that there is time for. It keeps reserve of the time for the work after the search.
func (pl planner) bestInitial(c clock.Clock, reserve time.Duration, first *state.State, starts [][]int) *state.State {
	m := pl.model
	ruleAndReserve := c.Elapsed() // another rule and the reserve take about as long as all the work so far
	timeForRule := func() bool { return c.HasRoomFor(ruleAndReserve) }
	late := func() bool { return !c.HasRoomFor(reserve) }

	best := first
	for _, assignment := range starts {
		best = better(best, pl.fromAssignment(assignment))
	}

	packsNewTasks := !m.Balance && len(m.Units) > 0
	if packsNewTasks && timeForRule() && pl.mayImprove(best) {
		best = better(best, pl.greedy(greedy.Aligned, late))
		if best.Waiting.Len() > 0 && timeForRule() {
			best = better(best, pl.greedy(greedy.AlignedAnywhere, late))
		}
	}
	if best.Waiting.Len() > 0 && len(m.Rules) > 0 && timeForRule() {
		best = better(best, pl.greedy(greedy.Roomiest, late)) // a spread needs room on every node
		best = better(best, pl.untiedFirst(late))
	}

	if !m.Balance && m.MaxMoves > 0 {
		greedy.NewPlacer(best, greedy.BestFit).Consolidate(late)
		best.Commit()
		best.Refresh()
	}
	return best
}

// better returns the state with the better score, and the incumbent in a tie.
func better(incumbent, candidate *state.State) *state.State {
	if candidate.Score().Compare(incumbent.Score()) < 0 {
		return candidate
	}
	return incumbent
}

// mayImprove reports whether a state leaves out a task that fits a node, or falls short of the bound.
func (pl planner) mayImprove(s *state.State) bool {
	return s.Waiting.Len() > 0 || s.Score().Objective > pl.goal()
}

// greedy returns the state that a rule gives, unless stop, which may be nil, cuts it short.
func (pl planner) greedy(rule greedy.Rule, stop func() bool) *state.State {
	s := state.New(pl.model)
	greedy.NewPlacer(s, rule).Fill(greedy.Hint{}, stop)
	s.Commit()
	s.Refresh()
	return s
}

// untiedFirst returns the state that best fit gives if the tasks that no rule ties go first.
func (pl planner) untiedFirst(stop func() bool) *state.State {
	s := state.New(pl.model)
	greedy.NewPlacer(s, greedy.BestFit).FillUntiedFirst(stop)
	s.Commit()
	return s
}

// fromAssignment returns a state that follows an assignment of the problem's tasks, as far as the constraints allow.
func (pl planner) fromAssignment(assignment []int) *state.State {
	x := make([]int, len(pl.tasks))
	for k, i := range pl.tasks {
		x[k] = assignment[i] + 1 // a vector counts the nodes from 1
	}
	return search.NewSpace(pl.model).Decode(x)
}
