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

	target     target
	weights    penaltyWeights
	overloaded slotSet // the slots that have tasks and end after the target

	// What Begin sets for a stage.
	penalties   []penalty // by slot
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
		candidates: k,
		state:      newState(k.space, x, k.guidance.typical),
		weights:    newPenaltyWeights(slots),
		overloaded: newSlotSet(slots),
		penalties:  padded[penalty](slots),
		chain:      chain{visited: padded[bool](slots)},
		window:     scanWindow,
	}
	w.moves = newNeighbourhood(k, w.state.loads.taken)
	w.target = newTarget(k, w.state.loads.makespan())
	if w.state.tracks() {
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
		w.addExcess(source, -link.out)
		w.addExcess(link.to, link.in)
	}
}

// addExcess adds a size to the excess of slot l.
func (w *walker) addExcess(l int32, size float64) {
	w.penalties[l].add(size)
	w.overloaded.set(l, w.penalties[l].excess > 0 && w.state.loads.count[l] > 0)
}

// Temperatures implements [metasched.GuidedWalker].
func (w *walker) Temperatures() (start, end float64) {
	scale := w.candidates.guidance.breadth.TemperatureScale
	return hotTemperature * scale, coldTemperature * scale
}

// Begin implements [metasched.GuidedWalker].
func (w *walker) Begin(stage metasched.Stage) {
	k := w.candidates
	loads := &w.state.loads
	between := func(hot, cold float64) float64 { return hot * math.Pow(cold/hot, stage.Cooled) }
	w.temperature = stage.Temperature
	w.state.recount()
	w.weights.adapt()

	best := k.space.Objective(stage.Best) * timing.Second
	maxReducedCost := between(hotReducedCost, coldReducedCost) * k.guidance.breadth.ReducedCostScale
	w.moves.restrict(loads.taken, maxReducedCost, w.target.limit(best))

	metLastTarget := len(w.overloaded.slots) == 0
	target := w.target.next(between(hotSlack, coldSlack), best, metLastTarget)
	slope := k.guidance.makespanShare * between(hotSlope, coldSlope) / 2
	for l := range w.penalties {
		w.penalties[l] = penalty{slope: slope * w.weights.weight[l]}
		w.addExcess(int32(l), k.rate[l]*(k.space.slots[l].ready+loads.work[l]-target))
	}
}
