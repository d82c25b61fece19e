package ga_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/ga"
)

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestRates(t *testing.T) {
	pc, pm, original := ga.Adaptive(0.9, 0.6), ga.Adaptive(0.1, 0.001), ga.SrinivasPatnaik(0.8, 0.5)
	for _, c := range []struct{ f, mean, best, pc, pm, original float64 }{
		{f: 3, mean: 4, best: 8, pc: 0.9, pm: 0.1, original: 0.5},
		{f: 4, mean: 4, best: 8, pc: 0.9, pm: 0.1, original: 0.8},
		{f: 5, mean: 4, best: 8, pc: 0.825, pm: 0.07525, original: 0.6},
		{f: 8, mean: 4, best: 8, pc: 0.6, pm: 0.001, original: 0}, // the best is mutated least
		{f: 4, mean: 4, best: 4, pc: 0.9, pm: 0.1, original: 0.5},
		{f: -3, mean: -4, best: -2, pc: 0.75, pm: 0.0505, original: 0.4},
		{f: math.Inf(-1), mean: 0, best: 1, pc: 0.9, pm: 0.1, original: 0.5},
		{f: 0, mean: -math.MaxFloat64, best: math.MaxFloat64, pc: 0.75, pm: 0.0505, original: 0.4},
	} {
		got := []float64{pc(c.f, c.mean, c.best), pm(c.f, c.mean, c.best), original(c.f, c.mean, c.best)}
		assert.InDeltaSlice(t, []float64{c.pc, c.pm, c.original}, got, 1e-12, "%+v", c)
	}
}

func TestSelectionOdds(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string]struct {
		selection   ga.Selection
		costs, want []float64
	}{
		"tournament":              {ga.Tournament(2), []float64{1, 2, 3, 4}, []float64{7. / 16, 5. / 16, 3. / 16, 1. / 16}},
		"tournament of none":      {ga.Tournament(0), []float64{1, 2}, []float64{0.5, 0.5}},
		"rank":                    {ga.Rank, []float64{1, 2, 3, 400}, []float64{0.4, 0.3, 0.2, 0.1}},
		"roulette minimises":      {ga.Roulette, []float64{1, 3}, []float64{0.75, 0.25}},
		"roulette, negative":      {ga.Roulette, []float64{-9, -7}, []float64{0.75, 0.25}},
		"roulette, nearly equal":  {ga.Roulette, []float64{1 - 1e-12, 1, 1, 1, 1}, []float64{0.4, 0.15, 0.15, 0.15, 0.15}},
		"roulette, equal":         {ga.Roulette, []float64{5, 5}, []float64{0.5, 0.5}},
		"roulette, huge":          {ga.Roulette, []float64{-math.MaxFloat64, 0, math.MaxFloat64}, []float64{(1 + math.Sqrt(3./8)) / 3, 1. / 3, (1 - math.Sqrt(3./8)) / 3}},
		"roulette, infeasible":    {ga.Roulette, []float64{5, 5, inf}, []float64{0.5, 0.5, 0}},
		"roulette, none feasible": {ga.Roulette, []float64{inf, inf}, []float64{0.5, 0.5}},
	} {
		chosen, got := make([]int, 40_000), make([]float64, len(c.costs))
		c.selection(newRand(), c.costs, chosen)
		for _, k := range chosen {
			got[k] += 1 / float64(len(chosen))
		}
		assert.InDeltaSlice(t, c.want, got, 0.01, name)
	}
}

func TestCrossovers(t *testing.T) {
	// With a mate of ones, a child of zeros shows which genes it took.
	children := func(cross ga.Crossover) []string {
		rng, mate := newRand(), []int{1, 1, 1}
		var seen []string
		for range 500 {
			child := []int{0, 0, 0}
			cross(rng, child, mate)
			seen = append(seen, fmt.Sprintf("%d%d%d", child[0], child[1], child[2]))
		}
		assert.Equal(t, []int{1, 1, 1}, mate)
		slices.Sort(seen)
		return slices.Compact(seen)
	}
	assert.Equal(t, []string{"001", "011"}, children(ga.OnePoint))
	assert.Equal(t, []string{"000", "001", "010", "011", "100", "110", "111"}, children(ga.TwoPoint))
	assert.Len(t, children(ga.Uniform), 8)

	child := make([]int, 10_000)
	ga.Uniform(newRand(), child, slices.Repeat([]int{5}, len(child)))
	assert.InDelta(t, 5000, len(slices.DeleteFunc(child, func(gene int) bool { return gene != 5 })), 200)
}

func TestMutations(t *testing.T) {
	rng, counts := newRand(), make([]float64, 4)
	for range 30_000 {
		x := []int{0, 2}
		ga.Reset(rng, x, []int{1, 4}, 1)
		counts[x[1]]++
	}
	assert.InDeltaSlice(t, []float64{10_000, 10_000, 0, 10_000}, counts, 300)

	x := []int{0, 1}
	ga.Swap(rng, x, []int{2, 2}, 0)
	assert.Equal(t, []int{1, 0}, x)
	x = []int{4, 1}
	ga.Swap(rng, x, []int{5, 2}, 0)
	assert.Equal(t, []int{4, 1}, x, "4 is out of the other gene's range")
}
