package solvertest

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// budget is the evaluations of most checks.
const budget = 1500

// term is what value v at position i adds to the cost of the test problem. Its values
// are no binary fractions, so a cost that is summed from deltas drifts.
func term(i, v int) float64 { return 0.1 * float64((i*7+v*v*3+v)%11+1) }

// plain returns a problem with no accelerators, too large to be solved by chance.
func plain() metasched.Problem {
	sizes := make([]int, 24)
	for i := range sizes {
		sizes[i] = 1 + (i+1)%7
	}
	return metasched.Problem{Sizes: sizes, Cost: func(x []int) float64 {
		sum := 0.0
		for i, v := range x {
			sum += term(i, v)
		}
		return sum
	}}
}

// withCost returns the plain problem with its cost passed through change.
func withCost(change func(x []int, cost float64) float64) metasched.Problem {
	p := plain()
	cost := p.Cost
	p.Cost = func(x []int) float64 { return change(x, cost(x)) }
	return p
}

// accelerated returns the plain problem with every accelerator but a local search.
func accelerated() metasched.Problem {
	p := plain()
	sizes, cost := slices.Clone(p.Sizes), p.Cost
	p.Init = func(rng *rand.Rand, x []int) {
		for i := range x {
			x[i] = rng.IntN(sizes[i])
		}
	}
	p.Repair = func(rng *rand.Rand, x []int) {
		if x[1] == 2 {
			x[1] = rng.IntN(2)
		}
	}
	p.NewWalker = func(x []int) metasched.Walker { return &walker{sizes: sizes, x: slices.Clone(x), cost: cost(x)} }
	p.NewBuilder = func() metasched.Builder { return &builder{sizes: sizes} }
	p.Labels = func(i, v int) int { return (i + v) % 5 }
	p.Prior = func(_, v int) float64 { return float64(1 + v) }
	return p
}

func problems() []metasched.Problem { return []metasched.Problem{plain(), accelerated()} }

type walker struct {
	sizes, x    []int
	i, v        int
	cost, delta float64
}

func (w *walker) Propose(rng *rand.Rand) (float64, bool) {
	w.i = rng.IntN(len(w.x))
	w.v = rng.IntN(w.sizes[w.i])
	w.delta = term(w.i, w.v) - term(w.i, w.x[w.i])
	return w.delta, w.v != w.x[w.i]
}

func (w *walker) Accept() {
	w.x[w.i] = w.v
	w.cost += w.delta
}

func (w *walker) Cost() float64  { return w.cost }
func (w *walker) CopyTo(x []int) { copy(x, w.x) }

// builder fills the positions from the last to the first.
type builder struct {
	sizes []int
	next  int
}

func (b *builder) Reset(*rand.Rand) { b.next = len(b.sizes) - 1 }
func (b *builder) Choose(int)       { b.next-- }

func (b *builder) Next(desirability []float64) int {
	for v := range b.sizes[b.next] {
		desirability[v] = 1 / term(b.next, v)
	}
	return b.next
}
