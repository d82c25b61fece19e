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

	// The true state. The last two are nil unless the problem needs them.
	loads    loads
	capacity *capacity
	response *responseTime

	startMakespan float64 // of the plan that the walker began on
	weights       penaltyWeights

	// What Begin sets for a stage.
	penalties   []penalty // of each slot
	moves       neighbourhood
	temperature float64

	chain chain

	_ [padding]byte
}

// padding keeps what walkers on different cores write off one cache line.
const padding = 128

// padded returns a slice with unused room behind it.
func padded[T any](n int) []T { return make([]T, n, n+padding) }

func (k *Candidates) newWalker(x []int) metasched.Walker {
	s, slots := k.space, len(k.space.slots)
	w := &walker{
		candidates: k, loads: newLoads(s, x), moves: newNeighbourhood(k),
		penalties: padded[penalty](slots), weights: newPenaltyWeights(slots), chain: chain{visited: padded[bool](slots)},
	}
	if s.model.Resources.Count > 0 {
		w.capacity = &capacity{s, s.model.Resources.Room.Clone()}
	}
	if s.model.Response > 0 {
		w.response = newResponseTime(s, k.guidance.typical)
	}
	w.recount()
	w.startMakespan = w.loads.makespan()
	return w
}

func (w *walker) recount() {
	w.loads.recount()
	if w.capacity != nil {
		w.capacity.reset(w.loads.taken)
	}
	if w.response != nil {
		w.response.reset(w.loads.taken)
	}
}

// Cost implements [metasched.Walker].
func (w *walker) Cost() float64 {
	response := 0.0
	if w.response != nil {
		response = w.response.sum
	}
	return w.candidates.space.total(w.loads.makespan(), response, w.loads.costs, w.loads.points)
}

// CopyTo implements [metasched.Walker].
func (w *walker) CopyTo(x []int) {
	first := w.candidates.space.first
	for i, at := range w.loads.taken {
		x[i] = int(at - first[i])
	}
}

// Accept implements [metasched.Walker].
func (w *walker) Accept() {
	for _, link := range w.chain.links[:w.chain.length] {
		from := w.takenBy(link.option)
		w.moves.remove(from)
		w.moves.add(link.option)
		w.penalties[w.candidates.space.options[from].slot].add(-link.out)
		w.penalties[link.to].add(link.in)
		w.loads.move(link.option)
		w.track(from, link.option)
	}
}

// takenBy returns the option that an option's task has now.
func (w *walker) takenBy(option int32) int32 {
	return w.loads.taken[w.candidates.space.options[option].task]
}

// track follows a move in the capacity and the response time, and returns the energy of the latter.
func (w *walker) track(from, to int32) float64 {
	if w.capacity != nil {
		w.capacity.move(from, to)
	}
	if w.response != nil {
		return w.response.move(from, to)
	}
	return 0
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
	w.recount()
	w.weights.adapt()
	w.moves.reset(w.loads.taken, between(hotReach, coldReach)*g.breadth.Reach)

	target := w.target(between(hotEase, coldEase), k.space.Objective(stage.Best)*timing.Second)
	slope, curve := g.makespanShare*between(hotSlope, coldSlope)/2, g.makespanShare*between(hotCurve, coldCurve)
	for l := range w.penalties {
		p := &w.penalties[l]
		*p = penalty{slope: slope * w.weights.weight[l], curve: curve * k.worth[l] * k.worth[l]}
		p.add(k.rate[l] * (k.space.slots[l].ready + w.loads.work[l] - target))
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
