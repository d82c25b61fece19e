package sa_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
)

// sumWalker walks on the sum of a vector's digits, with the given fault.
type sumWalker struct {
	fault     string
	x         []int
	i, v, sum int
}

func digitSum(size int, fault string) metasched.Problem {
	sum := func(x []int) (sum int) {
		for _, v := range x {
			sum += v
		}
		return sum
	}
	return metasched.Problem{
		Sizes:     slices.Repeat([]int{10}, size),
		Cost:      func(x []int) float64 { return float64(sum(x)) },
		NewWalker: func(x []int) metasched.Walker { return &sumWalker{fault: fault, x: x, sum: sum(x)} },
	}
}

func (w *sumWalker) Propose(rng *rand.Rand) (float64, bool) {
	w.i, w.v = rng.IntN(len(w.x)), rng.IntN(10)
	delta := w.v - w.x[w.i]
	switch w.fault {
	case "delta is": // the whole energy
		delta += w.sum
	case "Propose changed the vector":
		w.Accept()
	case "want 0 to 9":
		w.v, delta = w.v+1, delta+1
	}
	return float64(delta), true
}

func (w *sumWalker) Accept() {
	if w.fault != "its Cost is" {
		w.sum += w.v - w.x[w.i]
	}
	w.x[w.i] = w.v
}

func (w *sumWalker) Cost() float64  { return float64(w.sum) }
func (w *sumWalker) CopyTo(x []int) { copy(x, w.x) }

func TestCheckWalker(t *testing.T) {
	assert.NoError(t, sa.CheckWalker(digitSum(8, ""), 1, 500))
	for _, fault := range []string{"delta is", "Propose changed the vector", "want 0 to 9", "its Cost is"} {
		err := sa.CheckWalker(digitSum(8, fault), 1, 500)
		assert.ErrorIs(t, err, sa.ErrWalker)
		assert.ErrorContains(t, err, fault)
	}
}

func TestALongDescentLosesNothingToSkippedCopies(t *testing.T) {
	result, err := sa.Solver{}.Solve(t.Context(), digitSum(2000, ""), metasched.Options{Evaluations: 500})
	require.NoError(t, err)
	assert.Zero(t, result.Cost)
	assert.Greater(t, result.Moves, int64(2000*400))
}

// BenchmarkMove is the annealing loop around a walker that does next to nothing.
func BenchmarkMove(b *testing.B) {
	b.ReportAllocs()
	_, err := sa.Solver{Reheats: new(0)}.Solve(b.Context(), digitSum(100, ""), metasched.Options{Evaluations: int64(b.N/100 + 1)})
	require.NoError(b, err)
}
