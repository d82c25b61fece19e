// Package tabu shortens the makespan of a schedule by tabu search on the order of the tasks in each slot.
//
// It knows of dependencies, transfers, releases, set-ups and calendars, and treats a due time as a tail. It does not
// know of resources or prices, so for a model with those it solves a relaxation.
package tabu

import (
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// These constants were chosen by measurement, on half of the public job shops and flexible job shops.
const (
	reach      = 64 // the most places by which a task moves in a sequence
	setupReach = 6  // the same inside a block
	patience   = 10 // a run ends after so many moves for each task without a record

	// A move may not be undone for the least tenure, plus a random number below the spread.
	shiftTenure, shiftSpread = 6, 8
	slotTenure, slotSpread   = 4, 4
)

// Suits reports whether the model's tasks may compete for slots, and there are not far more slots than tasks.
func Suits(m *model.Model) bool {
	slots := 0.0
	for j := range m.Nodes {
		slots += float64(m.Nodes[j].Slots)
	}
	return (len(m.Nodes) > 1 || slots < float64(len(m.Pending))) && slots <= 8*float64(len(m.Tasks))
}

// A Search makes runs, one after another, on one goroutine at a time.
type Search struct {
	graph  *graph
	rng    *rand.Rand
	target int64
	stop   func() bool

	// Of the current run:
	memory       memory
	best         model.Schedule // has only a list, machines and starts
	bestMakespan int64          // the makespan of that
	idle         int            // moves since

	// The best move of this iteration that is allowed, and a random one of those that are not.
	choice, fallback choice

	sorter serial.Sorter
}

type choice struct {
	move     move
	estimate int64
	ties     int
}

// New returns a search for a model that [Suits] it. A run ends at a target for the makespan, and pauses when stop says so.
func New(m *model.Model, rng *rand.Rand, target int64, stop func() bool) *Search {
	return &Search{graph: newGraph(m), rng: rng, target: target, stop: stop}
}

// Begin begins a run from a generated schedule.
func (s *Search) Begin(from *model.Schedule) {
	s.graph.load(from)
	s.best.CopyFrom(from)
	s.memory, s.bestMakespan, s.idle = memory{}, s.graph.makespan, 0
}

// Advance makes up to so many moves. It returns their number, and whether the run has ended.
func (s *Search) Advance(quota int64) (moves int64, ended bool) {
	const workPerLook = 20_000
	g := s.graph
	for look := int64(1 + workPerLook/len(g.order)); moves < quota && (moves%look != 0 || !s.stop()); moves++ {
		if s.idle++; s.idle > patience*len(g.order) || s.bestMakespan <= s.target || !s.step() {
			return moves, true
		}
		if g.makespan < s.bestMakespan {
			s.bestMakespan, s.idle = g.makespan, 0
			if g.save(&s.best); g.calendars {
				g.aimBelow(s.bestMakespan)
			}
		}
	}
	return moves, false
}

// Best returns a new schedule with the list and the machines of the run's best.
func (s *Search) Best() *model.Schedule {
	best := s.best.Clone()
	s.sorter.Sort(best.List, best.Start)
	return best
}

// step makes the best move that is allowed, and reports whether there was any move.
func (s *Search) step() bool {
	g := s.graph
	s.memory.now++
	s.choice, s.fallback = choice{estimate: math.MaxInt64}, choice{}
	path := g.criticalPath(s.rng)
	s.reorderBlocks(path)
	for _, v := range path {
		if g.model.Tasks[v].Choices > 1 || g.model.Nodes[g.ops[v].node].Slots > 1 {
			s.reassign(v)
		}
	}
	if s.choice.ties == 0 {
		if s.choice = s.fallback; s.choice.ties == 0 {
			return false
		}
	}

	mv, o := s.choice.move, &g.ops[s.choice.move.task]
	tenure := shiftTenure + s.rng.Int32N(shiftSpread)
	switch from, sequence := int(o.index), g.slots[mv.slot].sequence; {
	case mv.slot != int(o.slot):
		s.memory.noteSlot(mv.task, int(o.slot), slotTenure+s.rng.Int32N(slotSpread))
	case from < mv.index:
		s.memory.noteShift(mv.task, sequence[from+1:mv.index+1], true, tenure)
	default:
		s.memory.noteShift(mv.task, sequence[mv.index:from], false, tenure)
	}
	g.apply(mv)
	return g.makespan < model.Horizon
}

// offer takes a move whose estimate is no higher than that of the choice. One that is tabu is still allowed if it
// promises a record.
func (s *Search) offer(mv move, estimate int64, tabu bool) {
	c := &s.choice
	if tabu && estimate >= s.bestMakespan {
		c, estimate = &s.fallback, 0
	}
	if estimate < c.estimate {
		c.estimate, c.ties = estimate, 0
	}
	if c.ties++; c.ties == 1 || s.rng.IntN(c.ties) == 0 {
		c.move = mv
	}
}
