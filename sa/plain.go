package sa

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// plainWalker is the walker of a problem that has none. A move changes one value,
// changes two, or exchanges two, and is priced by calling Cost.
type plainWalker struct {
	problem        metasched.Problem
	free           []int // the positions that have more than one value
	x, next        []int
	cost, nextCost float64
}

func plainWalkers(problem metasched.Problem) func(x []int) metasched.Walker {
	var free []int
	for i, size := range problem.Sizes {
		if size > 1 {
			free = append(free, i)
		}
	}
	return func(x []int) metasched.Walker {
		return &plainWalker{problem: problem, free: free, x: x, next: slices.Clone(x), cost: problem.Cost(x)}
	}
}

func (w *plainWalker) Propose(rng *rand.Rand) (float64, bool) {
	x, sizes := w.next, w.problem.Sizes
	copy(x, w.x)
	i, j := w.free[rng.IntN(len(w.free))], w.free[rng.IntN(len(w.free))]
	switch kind := rng.IntN(8); {
	case kind < 3 && x[i] != x[j] && x[i] < sizes[j] && x[j] < sizes[i]:
		x[i], x[j] = x[j], x[i]
	case kind == 3 && i != j:
		x[i], x[j] = other(rng, x[i], sizes[i]), other(rng, x[j], sizes[j])
	default:
		x[i] = other(rng, x[i], sizes[i])
	}
	if w.problem.Repair != nil {
		w.problem.Repair(rng, x)
	}
	w.nextCost = w.problem.Cost(x)
	return change(w.cost, w.nextCost), true
}

func (w *plainWalker) Accept()        { w.x, w.next, w.cost = w.next, w.x, w.nextCost }
func (w *plainWalker) Cost() float64  { return w.cost }
func (w *plainWalker) CopyTo(x []int) { copy(x, w.x) }

// other draws one of the values below size that differ from value.
func other(rng *rand.Rand, value, size int) int {
	v := rng.IntN(size - 1)
	if v >= value {
		v++
	}
	return v
}

// change is to − from, except that a step between infeasible states is level, so
// that a chain can wander until it finds a feasible one.
func change(from, to float64) float64 {
	if math.IsInf(from, 1) && math.IsInf(to, 1) {
		return 0
	}
	return to - from
}
