package tabu

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// These constants were chosen by measurement, on shops in which a budget can speed up some of the tasks.
const (
	movesPerTrade = 3  // one step in so many tries to trade modes
	donorSample   = 16 // the tasks among which a trade looks for one to slow down
)

// A modeSwitch gives a task another mode, in its place.
type modeSwitch struct {
	task int32
	mode int
}

// tradeModes speeds up a critical task, as in the crashing of a project. If the budgets cannot pay for that, it first
// slows down a task that has the slack for it. It reports whether it has changed the graph.
func (s *Search) tradeModes() bool {
	g := s.graph
	faster, found := s.bestSpeedUp(g.criticalPath(s.rng))
	if !found {
		return false
	}

	if !g.affords(faster) {
		slower, found := s.bestSaving(faster.task)
		if !found {
			return false
		}
		g.switchMode(slower)
	}
	if g.affords(faster) {
		g.switchMode(faster)
	}
	return true
}

// bestSpeedUp returns the switch on a path that saves most time for its price, give or take some noise.
func (s *Search) bestSpeedUp(path []int32) (best modeSwitch, found bool) {
	g := s.graph
	lowestRate := math.Inf(1)
	for _, v := range path {
		for k := range g.model.Tasks[v].Modes {
			candidate := modeSwitch{task: v, mode: k}
			longer, dearer, possible := g.effect(candidate)
			if !possible || longer >= 0 {
				continue
			}
			if rate := dearer / float64(-longer) * (1 + s.rng.Float64()); rate < lowestRate {
				best = candidate
				lowestRate = rate
			}
		}
	}
	return best, lowestRate < math.Inf(1)
}

// bestSaving returns the switch, in a sample of the tasks but one, that saves most of the budgets for the time that it
// adds, and leaves its task off the critical paths.
func (s *Search) bestSaving(spared int32) (best modeSwitch, found bool) {
	g := s.graph
	highestRate := 0.0
	for range donorSample {
		v := g.modal[s.rng.IntN(len(g.modal))]
		o := &g.ops[v]
		slack := g.makespan - (o.start() + o.tail)
		for k := range g.model.Tasks[v].Modes {
			candidate := modeSwitch{task: v, mode: k}
			longer, dearer, possible := g.effect(candidate)
			if !possible || v == spared || longer >= slack || !g.affords(candidate) {
				continue
			}
			if rate := -dearer / float64(max(longer, 1)); rate > highestRate {
				best = candidate
				highestRate = rate
			}
		}
	}
	return best, highestRate > 0
}

// modeOf returns the present mode of a task that has a choice.
func (g *graph) modeOf(v int32) *model.Mode { return g.model.Tasks[v].Modes[g.modes[v]] }

// effect returns the time and the priced spending that a switch adds. A switch is not possible if it makes or unmakes
// a milestone, or asks for more of a resource, which the graph cannot judge.
func (g *graph) effect(sw modeSwitch) (longer int64, dearer float64, possible bool) {
	m := g.model
	o := &g.ops[sw.task]
	from := g.modeOf(sw.task)
	to := m.Tasks[sw.task].Modes[sw.mode]
	if from == to {
		return 0, 0, false
	}

	time := m.Pair(to.Row, int(o.node)).Time
	hasNodeToItself := m.Nodes[o.node].Slots == 1
	asksNoMore := covers(from.Shared, to.Shared) && (hasNodeToItself || covers(from.Own, to.Own))
	return time - o.time, m.Spending(to) - m.Spending(from), time > 0 && o.time > 0 && asksNoMore
}

// covers reports whether some needs include all of some others.
func covers(needs, others []model.Need) bool {
	for _, other := range others {
		if other.Amount > model.AmountOf(needs, other.Resource) {
			return false
		}
	}
	return true
}

// affords reports whether the budgets allow a switch.
func (g *graph) affords(sw modeSwitch) bool {
	return g.balance.Affords(g.modeOf(sw.task), g.model.Tasks[sw.task].Modes[sw.mode])
}

// switchMode makes a switch that is possible.
func (g *graph) switchMode(sw modeSwitch) {
	to := g.model.Tasks[sw.task].Modes[sw.mode]
	g.balance.Switch(g.modeOf(sw.task), to)
	g.modes[sw.task] = sw.mode
	g.rows[sw.task] = to.Row

	o := &g.ops[sw.task]
	g.apply(move{task: sw.task, slot: int(o.slot), index: int(o.index)})
}
