package search

import (
	"math"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// A walker anneals a plan. It is a [metasched.GuidedWalker]: its moves are priced by an energy
// (energy.go), and they are ejection chains (chain.go).
type walker struct {
	candidates *Candidates
	state      state

	startMakespan float64 // of the plan that the walker began on
	weights       penaltyWeights

	// What Begin sets for a stage.
	penalties   []penalty // of each slot
	moves       neighbourhood
	temperature float64

	chain  chain
	window int // the most moves of a slot that a link chooses from

	_ [padding]byte
}

// padding keeps what walkers on different cores write off one cache line.
const padding = 128

// padded returns a slice with unused room behind it.
func padded[T any](n int) []T { return make([]T, n, n+padding) }

func (k *Candidates) newWalker(x []int) metasched.Walker {
	slots := len(k.space.slots)
	w := &walker{
		candidates: k, state: newState(k.space, x, k.guidance.typical), moves: newNeighbourhood(k),
		penalties: padded[penalty](slots), weights: newPenaltyWeights(slots), chain: chain{visited: padded[bool](slots)},
	}
	if w.window = scanWindow; w.state.tracks() {
		w.window = trackedWindow
	}
	w.startMakespan = w.state.loads.makespan()
	return w
}

// Cost implements [metasched.Walker].
func (w *walker) Cost() float64 { return w.state.cost() }

// CopyTo implements [metasched.Walker].
func (w *walker) CopyTo(x []int) { w.state.loads.copyTo(x) }

// Accept implements [metasched.Walker].
func (w *walker) Accept() {
	for _, link := range w.chain.links[:w.chain.length] {
		from := w.state.takenBy(link.option)
		w.moves.remove(from)
		w.moves.add(link.option)
		w.penalties[w.candidates.space.options[from].slot].add(-link.out)
		w.penalties[link.to].add(link.in)
		w.state.loads.move(link.option)
		w.state.track(from, link.option)
	}
}

// Temperatures implements [metasched.GuidedWalker].
func (w *walker) Temperatures() (start, end float64) {
	coarseness := w.candidates.guidance.breadth.Coarseness
	return hotTemperature * coarseness, coldTemperature * coarseness
}

// Begin implements [metasched.GuidedWalker].
func (w *walker) Begin(stage metasched.Stage) {
	k, g := w.candidates, &w.candidates.guidance
	between := func(hot, cold float64) float64 { return hot * math.Pow(cold/hot, stage.Cooled) }
	w.temperature = stage.Temperature
	w.state.recount()
	w.weights.adapt()
	w.moves.reset(w.state.loads.taken, between(hotReach, coldReach)*g.breadth.Reach)

	target := w.target(between(hotEase, coldEase), k.space.Objective(stage.Best)*timing.Second)
	slope, curve := g.makespanShare*between(hotSlope, coldSlope)/2, g.makespanShare*between(hotCurve, coldCurve)
	for l := range w.penalties {
		p := &w.penalties[l]
		*p = penalty{slope: slope * w.weights.weight[l], curve: curve * k.worth[l] * k.worth[l]}
		p.add(k.rate[l] * (k.space.slots[l].ready + w.state.loads.work[l] - target))
	}
}

// target returns the makespan to aim at: a share of the way from what the relaxation
// promises to what the best plan so far has.
func (w *walker) target(ease, best float64) float64 {
	m, g := w.candidates.space.model, &w.candidates.guidance
	if m.Makespan == 0 {
		return g.aim
	}
	room := max(best-g.bound, 0) / m.Makespan
	if m.HasCosts || m.Response > 0 || g.crowded {
		// Part of the gap lies in other terms, which the start's makespan leaves out.
		return g.aim + min(ease, 1)*min(room, max(w.startMakespan-g.aim, 0)+room*leastRoom)
	}
	return min(g.aim+ease*room, best/m.Makespan-m.Survey.Unit)
}
