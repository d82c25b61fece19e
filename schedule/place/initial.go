package place

import (
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/pattern"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// A construction makes the initial solutions of one call, and keeps the best.
type construction struct {
	model     *model.Model
	sequencer *waves.Sequencer
	clock     clock.Clock
	best      *state.State

	// reached reports whether a state is as good as any can be.
	reached func(*state.State) bool

	// reserve is the time to keep for the work after the search, and perRule about what one greedy rule takes.
	reserve, perRule time.Duration
}

// newPlacer returns a placer that gives up when stop says so.
func newPlacer(s *state.State, rule greedy.Rule, stop func() bool) *greedy.Placer {
	p := greedy.NewPlacer(s, rule)
	p.Poll.Stop = stop
	return p
}

// build returns the state that some way of filling gives, once overfull nodes have been relieved and others drained.
func (b *construction) build(rule greedy.Rule, stop func() bool, fill func(*greedy.Placer)) *state.State {
	s := state.New(b.model)
	p := newPlacer(s, rule, stop)
	p.Relieve(waves.NewGuard(s, b.sequencer))
	fill(p)
	s.Commit()
	s.Refresh()
	return s
}

func fillByUrgency(p *greedy.Placer) { p.Fill(greedy.Hint{}) }

func (b *construction) late() bool { return !b.clock.HasRoomFor(b.reserve) }

// offer keeps a state if it is better than the best.
func (b *construction) offer(s *state.State) { b.best = better(b.best, s) }

// better returns the state with the better score, and the incumbent in a tie.
func better(incumbent, candidate *state.State) *state.State {
	if candidate.Score().Compare(incumbent.Score()) < 0 {
		return candidate
	}
	return incumbent
}

// worthTrying reports whether there is time for another greedy rule, and anything to gain.
func (b *construction) worthTrying() bool {
	return b.clock.HasRoomFor(b.reserve+b.perRule) && !b.reached(b.best)
}

// try offers the state of another greedy rule, if that is worth trying.
func (b *construction) try(rule greedy.Rule, fill func(*greedy.Placer)) {
	if b.worthTrying() {
		b.offer(b.build(rule, b.late, fill))
	}
}

// follow offers the state that follows a hint, as far as the constraints allow.
func (b *construction) follow(hint greedy.Hint) {
	s := state.New(b.model)
	newPlacer(s, greedy.BestFit, whenCancelled(b.clock)).Follow(hint, b.sequencer)
	s.Commit()
	s.Refresh()
	b.offer(s)
}

// tryOtherRules tries the ways of placing the new tasks that suit the model.
func (b *construction) tryOtherRules() {
	m := b.model
	if len(m.Units) == 0 {
		return
	}
	if m.Levels > 1 {
		b.try(greedy.BestFit, (*greedy.Placer).FillBySize)
	}
	if !m.Balance {
		fill := fillByUrgency
		if b.best.Waiting.Len() == 0 {
			fill = (*greedy.Placer).FillBySize
		}
		b.try(greedy.Aligned, fill)
	}
	if !m.Balance && b.best.Waiting.Len() > 0 {
		b.try(greedy.AlignedAnywhere, fillByUrgency)
	}

	if b.best.Waiting.Len() > 0 && len(m.Rules) > 0 {
		b.try(greedy.Roomiest, fillByUrgency) // a spread needs room on every node
	}
	if b.best.Waiting.Len() > 0 && slices.ContainsFunc(m.Units, func(u model.Unit) bool { return u.Tied }) {
		b.try(greedy.BestFit, (*greedy.Placer).FillUntiedFirst)
	}
}

// mend levels the spreads of a state, and repairs what it can.
func (b *construction) mend(s *state.State) {
	newPlacer(s, greedy.BestFit, b.late).LevelSpreads()
	s.Commit()

	guard := waves.NewGuard(s, b.sequencer)
	mender := newPlacer(s, greedy.BestFit, afterGrace(b.late))
	mender.Relieve(guard) // a start may have left that undone
	mender.Mend(guard)
	s.Refresh()
}

// tryMoves tries two ways to make a running cluster cheaper: to move to the nodes of the best value, if that may be
// within the limit on moves, and to empty one node after another.
func (b *construction) tryMoves() {
	m := b.model
	if m.MaxMoves == 0 || b.reached(b.best) {
		return
	}
	unchanged := b.best
	if b.movesPlentiful() && !m.Balance && b.worthTrying() {
		s := state.New(m)
		s.Restore(unchanged.Snapshot())
		newPlacer(s, greedy.Aligned, b.late).Migrate(waves.NewLenientGuard(s, b.sequencer))
		s.Refresh()
		b.offer(s)
	}

	if b.best == unchanged || m.MovePrice > 0 || m.MoveSizePrice > 0 {
		b.consolidate(unchanged)
		b.offer(unchanged)
	}
}

func (b *construction) consolidate(s *state.State) {
	newPlacer(s, greedy.BestFit, b.late).Consolidate(waves.NewGuard(s, b.sequencer))
	s.Refresh()
}

// movesPlentiful reports whether at least half of the tasks that may move can.
func (b *construction) movesPlentiful() bool {
	residents := 0
	for j := range b.model.Nodes {
		residents += len(b.model.Nodes[j].Residents)
	}
	return b.model.MaxMoves >= residents/2
}

// tryPatterns offers a packing by patterns, which is for many tasks of few sizes.
func (b *construction) tryPatterns() {
	if b.model.Balance || !b.movesPlentiful() || !b.worthTrying() {
		return
	}
	s := pattern.Pack(b.model, b.sequencer, b.late)
	if s == nil {
		return
	}
	p := newPlacer(s, greedy.BestFit, afterGrace(b.late))
	p.CompleteGangs()
	if !s.Legal() {
		return
	}

	fillByUrgency(p)
	b.mend(s)
	if b.model.MaxMoves > 0 {
		b.consolidate(s)
	}
	b.offer(s)
}

// hintOf turns an assignment of the problem's tasks into a hint.
func (pl planner) hintOf(assignment []int) greedy.Hint {
	hint := greedy.Hint{Node: make([]int, len(pl.tasks))}
	for k, i := range pl.tasks {
		hint.Node[k] = assignment[i]
	}
	return hint
}
