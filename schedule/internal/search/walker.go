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

	target  target
	weights penaltyWeights
	over    slotSet // the slots that have tasks and end after the target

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
		candidates: k, state: newState(k.space, x, k.guidance.typical), over: slotSet{padded[int32](slots)[:0], padded[int32](slots)},
		penalties: padded[penalty](slots), weights: newPenaltyWeights(slots), chain: chain{visited: padded[bool](slots)},
	}
	w.moves, w.target = newNeighbourhood(k, w.state.loads.taken), newTarget(k, w.state.loads.makespan())
	if w.window = scanWindow; w.state.tracks() {
		w.window = trackedWindow
	}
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
		source := w.candidates.space.options[from].slot
		w.moves.remove(from)
		w.moves.add(link.option)
		w.state.loads.move(link.option)
		w.state.track(from, link.option)
		w.load(source, -link.out)
		w.load(link.to, link.in)
	}
}

// load adds a size to the excess of slot l.
func (w *walker) load(l int32, size float64) {
	w.penalties[l].add(size)
	w.over.set(l, w.penalties[l].excess > 0 && w.state.loads.count[l] > 0)
}

// Temperatures implements [metasched.GuidedWalker].
func (w *walker) Temperatures() (start, end float64) {
	coarseness := w.candidates.guidance.breadth.TemperatureScale
	return hotTemperature * coarseness, coldTemperature * coarseness
}

// Begin implements [metasched.GuidedWalker].
func (w *walker) Begin(stage metasched.Stage) {
	k, g := w.candidates, &w.candidates.guidance
	between := func(hot, cold float64) float64 { return hot * math.Pow(cold/hot, stage.Cooled) }
	w.temperature = stage.Temperature
	w.state.recount()
	w.weights.adapt()

	best := k.space.Objective(stage.Best) * timing.Second
	w.moves.restrict(w.state.loads.taken, between(hotReach, coldReach)*g.breadth.ReducedCostScale, w.target.limit(best))
	target := w.target.next(between(hotEase, coldEase), best, len(w.over.slots) == 0)
	slope := g.makespanShare * between(hotSlope, coldSlope) / 2
	for l := range w.penalties {
		w.penalties[l] = penalty{slope: slope * w.weights.weight[l]}
		w.load(int32(l), k.rate[l]*(k.space.slots[l].ready+w.state.loads.work[l]-target))
	}
}
