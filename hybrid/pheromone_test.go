package hybrid_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/hybrid"
)

const positions, values = 50, 10

func all(v int) []int { return slices.Repeat([]int{v}, positions) }

// A watcher is a builder with no preferences, which notes every choice of the ants.
type watcher struct {
	choices *[]int
	next    int
}

func (w *watcher) Reset(*rand.Rand) { w.next = 0 }

func (w *watcher) Next(desirability []float64) int {
	for v := range desirability {
		desirability[v] = 1
	}
	return w.next
}

func (w *watcher) Choose(v int) {
	*w.choices = append(*w.choices, v)
	w.next++
}

// choicesOf returns what the ants choose on a problem whose best vector is all(0), and is a warm start.
func choicesOf(t *testing.T, solver hybrid.MAG) (choices []int) {
	t.Helper()
	problem := metasched.Problem{
		Sizes:      all(values),
		Cost:       func(x []int) float64 { return float64(min(slices.Max(x), 1)) },
		NewBuilder: func() metasched.Builder { return &watcher{choices: &choices} },
	}
	_, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: 500, Starts: [][]int{all(0)}})
	require.NoError(t, err)
	return choices
}

func shareOf(v int, choices []int) float64 {
	others := slices.DeleteFunc(slices.Clone(choices), func(choice int) bool { return choice == v })
	return 1 - float64(len(others))/float64(len(choices))
}

// By equation 5, one seeder's value weighs as much as all values did before, so it has 11 of 20 parts.
func TestMAGsGeneticPhaseSeedsThePheromone(t *testing.T) {
	const ants = 40
	choices := choicesOf(t, hybrid.MAG{Seeders: 1, ACO: aco.Solver{Ants: ants}})
	assert.InDelta(t, 11.0/20, shareOf(0, choices[:ants*positions]), 0.03)
}

// A loser is a mutation that always ends on one poor vector.
type loser struct{}

func (loser) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	o.Starts = [][]int{all(1)}
	return metasched.Search(ctx, p, o, func(*metasched.Run) error { return nil })
}

// By equation 11, a penalty of 0.75 leaves a value a quarter of the odds that the other poor ones have.
func TestMAGPenalisesAMutantThatGainsNothing(t *testing.T) {
	const ants = 200
	colony := aco.Solver{Ants: ants, Evaporation: 1e-9, Floor: 1e-9}
	choices := choicesOf(t, hybrid.MAG{Seeders: 1, ACO: colony, Mutation: loser{}, Reward: new(0.0), Penalty: new(0.75)})
	first, second := choices[:ants*positions], choices[ants*positions:][:ants*positions]
	assert.InDelta(t, 1, shareOf(1, first)/shareOf(2, first), 0.2)
	assert.InDelta(t, 0.25, shareOf(1, second)/shareOf(2, second), 0.07)
}

// Only the local update lies between the report that begins a round and the reports of its annealing.
func TestACOSAUpdatesThePheromoneBeforeItAnneals(t *testing.T) {
	problem := metasched.Problem{Sizes: all(values), Cost: func(x []int) float64 { return float64(x[0]) }}
	problem.Prior = func(_, v int) float64 { return 1 / float64(1+v) }
	var convergence []float64
	_, err := hybrid.ACOSA{Rounds: 1}.Solve(t.Context(), problem, metasched.Options{
		Evaluations: 100,
		Progress:    func(stats metasched.Stats) { convergence = append(convergence, stats.Convergence) },
	})
	require.NoError(t, err)
	assert.Less(t, convergence[1], convergence[0], "the ant has strengthened some weak trails")
	assert.Positive(t, convergence[1])
}

// An aimCounter is a walker on a problem whose cost is its first value. It counts the moves that it is told to try.
type aimCounter struct {
	x     []int
	value int
	aims  *int
}

func (w *aimCounter) Propose(rng *rand.Rand) (float64, bool) {
	w.value = rng.IntN(values)
	return float64(w.value - w.x[0]), true
}

func (w *aimCounter) Aim(_ *rand.Rand, i, v int) (float64, bool) {
	*w.aims++
	w.value = v
	return float64(v - w.x[0]), i == 0
}

func (w *aimCounter) Accept()         { w.x[0] = w.value }
func (w *aimCounter) Value(i int) int { return w.x[i] }
func (w *aimCounter) Cost() float64   { return float64(w.x[0]) }
func (w *aimCounter) CopyTo(x []int)  { copy(x, w.x) }

func TestTheHybridsAimMostOfTheirMoves(t *testing.T) {
	for _, solver := range []metasched.Solver{hybrid.MAG{}, hybrid.ACOSA{}} {
		aims := 0
		result, err := solver.Solve(t.Context(), metasched.Problem{
			Sizes:     all(values),
			Cost:      func(x []int) float64 { return float64(x[0]) },
			NewWalker: func(x []int) metasched.Walker { return &aimCounter{x: x, aims: &aims} },
		}, metasched.Options{Evaluations: 2000})
		require.NoError(t, err)
		assert.Greater(t, float64(aims), 0.8*float64(result.Moves), "%T", solver)
	}
}
