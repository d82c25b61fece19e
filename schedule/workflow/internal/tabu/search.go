// Package tabu shortens the makespan of a schedule by tabu search on the order of the tasks in each slot.
//
// It knows of dependencies, transfers, releases, set-ups and calendars, and treats due times and deadlines as tails.
// It trades modes within the budgets. It does not know of resources or prices, so for a model with those it solves
// a relaxation.
package tabu

import (
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// These constants were chosen by measurement, on half of the public job shops and flexible job shops.
const (
	maxShift         = 64 // the most places by which a task moves in a sequence
	maxInnerShift    = 6  // the same limit for a move between the ends of a block
	idleMovesPerTask = 10 // a run ends after so many moves for each task without a new best

	// A move may not be undone for its tenure, plus a random number of iterations below its spread.
	shiftTenure    = 6
	shiftSpread    = 8
	reassignTenure = 4
	reassignSpread = 4
)

const (
	maxSlotsPerTask = 8      // in a model that suits the search
	workPerPoll     = 20_000 // moves times tasks, between two calls of stop
)

// Suits reports whether the model's tasks may compete for slots, and there are not far more slots than tasks.
func Suits(m *model.Model) bool {
	slots := 0.0
	for j := range m.Nodes {
		slots += float64(m.Nodes[j].Slots)
	}
	mayCompete := len(m.Nodes) > 1 || slots < float64(len(m.Pending))
	return mayCompete && slots <= maxSlotsPerTask*float64(len(m.Tasks))
}

// A Search makes runs, one after another, on one goroutine at a time.
type Search struct {
	graph  *graph
	rng    *rand.Rand
	target int64
	stop   func() bool

	// The state of the current run:
	tabu         tabuList
	best         model.Schedule // only its list, machines, modes and starts are kept up
	bestMakespan int64
	idleMoves    int // since the best was found

	// The state of the current iteration:
	choice   choice // the best move that is allowed
	fallback choice // a random move that is not allowed

	sorter serial.Sorter
}

// A choice is a move drawn at random from the offers that tie for the lowest estimate of the makespan.
type choice struct {
	move     move
	estimate int64
	ties     int // 0 until a move is offered
}

// New returns a search for a model that [Suits] it. A run ends when its makespan reaches the target, and pauses when
// stop returns true.
func New(m *model.Model, rng *rand.Rand, target int64, stop func() bool) *Search {
	return &Search{graph: newGraph(m), rng: rng, target: target, stop: stop}
}

// Begin begins a run from a generated schedule.
func (s *Search) Begin(from *model.Schedule) {
	s.graph.load(from)
	s.tabu = tabuList{}
	s.best.CopyFrom(from)
	s.bestMakespan = s.graph.makespan
	s.idleMoves = 0
}

// Advance makes up to quota moves. It returns their number, and whether the run has ended.
func (s *Search) Advance(quota int64) (moves int64, ended bool) {
	tasks := len(s.graph.order)
	movesPerPoll := int64(1 + workPerPoll/tasks)
	for ; moves < quota; moves++ {
		if moves%movesPerPoll == 0 && s.stop() {
			break
		}

		s.idleMoves++
		stagnant := s.idleMoves > idleMovesPerTask*tasks
		if stagnant || s.bestMakespan <= s.target {
			return moves, true
		}

		moved := s.step()
		if !moved || s.graph.makespan >= model.Horizon {
			return moves, true
		}
		if s.graph.makespan < s.bestMakespan {
			s.keepBest()
		}
	}
	return moves, false
}

// step makes one move, or now and then a trade of modes. It returns false if there is no move.
func (s *Search) step() bool {
	tradeIsDue := len(s.graph.modal) > 0 && s.rng.IntN(movesPerTrade) == 0
	if tradeIsDue {
		traded := s.tradeModes()
		if traded {
			return true
		}
	}

	mv, found := s.chooseMove()
	if found {
		s.forbidUndoing(mv)
		s.graph.apply(mv)
	}
	return found
}

// Best returns a new schedule with the list, the machines and the modes of the run's best.
func (s *Search) Best() *model.Schedule {
	best := s.best.Clone()
	s.sorter.Sort(best.List, best.Start)
	return best
}

// chooseMove begins an iteration, and returns the best move on a critical path that is allowed. If every move is tabu,
// it returns a random one.
func (s *Search) chooseMove() (mv move, found bool) {
	s.tabu.iteration++
	s.choice = choice{estimate: math.MaxInt64}
	s.fallback = choice{}

	g := s.graph
	path := g.criticalPath(s.rng)
	s.offerShifts(path)
	for _, v := range path {
		hasOtherSlots := g.model.Tasks[v].Choices > 1 || g.model.Nodes[g.ops[v].node].Slots > 1
		if hasOtherSlots {
			s.offerReassignments(v)
		}
	}

	if s.choice.ties > 0 {
		return s.choice.move, true
	}
	return s.fallback.move, s.fallback.ties > 0
}

// offer enters a move, whose estimate must be no higher than the choice's. A move that is tabu is still allowed if it
// promises a new best, which is the usual aspiration criterion.
func (s *Search) offer(mv move, estimate int64, tabu bool) {
	c := &s.choice
	switch {
	case tabu && estimate >= s.bestMakespan:
		c = &s.fallback // in which all moves tie
	case estimate < c.estimate:
		c.estimate = estimate
		c.ties = 0
	}

	c.ties++
	if c.ties == 1 || s.rng.IntN(c.ties) == 0 {
		c.move = mv
	}
}

// forbidUndoing makes it tabu to undo a move that is about to be made.
func (s *Search) forbidUndoing(mv move) {
	o := &s.graph.ops[mv.task]
	tenure := shiftTenure + s.rng.Int32N(shiftSpread) // seeded results depend on this draw, for either kind of move
	if mv.slot != int(o.slot) {
		tenure = reassignTenure + s.rng.Int32N(reassignSpread)
		s.tabu.addSlot(mv.task, int(o.slot), tenure)
		return
	}

	from := int(o.index)
	passed := s.graph.slots[mv.slot].passed(from, mv.index)
	s.tabu.addShift(mv.task, passed, from < mv.index, tenure)
}

// keepBest makes the graph's present state the best of the run.
func (s *Search) keepBest() {
	g := s.graph
	s.bestMakespan = g.makespan
	s.idleMoves = 0
	g.save(&s.best)
	switch {
	case g.limits != nil:
		g.aimWithinLimits()
		s.bestMakespan = g.makespan
	case g.calendars:
		g.aimBelow(s.bestMakespan)
	}
}
