package ga

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// Pm applies to every gene of a chromosome up to this length. A mutation of a permutation changes several
// genes, so it has fewer. A child that local search improves needs few, and more only spoil what it inherits.
const mutableGenes, mutablePermuted, mutableImproved = 20, 3, 1

// operators make a child of two parents, in every algorithm of this package. Goroutines may share them.
type operators struct {
	settings Solver // with the defaults filled in
	problem  metasched.Problem
	free     []int   // the genes that have more than one value
	mutable  float64 // a child gets so many times Pm mutations on average, if it has so many genes
}

func newOperators(settings Solver, problem metasched.Problem) *operators {
	o := &operators{settings: settings, problem: problem, mutable: mutableGenes}
	if problem.Shape != metasched.ShapeFree {
		o.mutable = mutablePermuted
	}
	for i, values := range problem.Sizes {
		if values > 1 {
			o.free = append(o.free, i)
		}
	}
	return o
}

// rates are a child's probabilities of crossover and of mutation.
type rates struct{ pc, pm float64 }

// fitness is what a [Rate] is told of a population.
type fitness struct{ mean, best float64 }

// fitnessOf takes a population's costs in rising order, and looks at the feasible ones.
func fitnessOf(costs []float64) fitness {
	costs = feasible(costs)
	if len(costs) == 0 {
		return fitness{}
	}
	// Summing shares of the distance from the best cannot overflow, and makes the
	// mean of equal costs exactly that cost.
	n := float64(len(costs))
	mean := -costs[0]
	for _, cost := range costs {
		mean -= cost/n - costs[0]/n
	}
	return fitness{mean: mean, best: -costs[0]}
}

// feasible returns the finite ones among costs in rising order.
func feasible(costs []float64) []float64 {
	n, _ := slices.BinarySearch(costs, math.Inf(1))
	return costs[:n]
}

// ratesFor returns the rates for a child of parents with the given costs.
func (o *operators) ratesFor(first, second float64, population fitness) (rates, error) {
	r := rates{
		pc: o.settings.CrossoverRate(-min(first, second), population.mean, population.best),
		pm: o.settings.MutationRate(-first, population.mean, population.best),
	}
	if !(r.pc >= 0 && r.pc <= 1) {
		return r, metasched.Invalidf("ga: CrossoverRate gave %v, want 0 to 1", r.pc)
	}
	if !(r.pm >= 0 && r.pm <= 1) {
		return r, metasched.Invalidf("ga: MutationRate gave %v, want 0 to 1", r.pm)
	}
	return r, nil
}

// A mating says how one child of a generation is made.
type mating struct {
	rng           *rand.Rand
	first, second int // its parents, by rank
	rates
}

// pair selects the parents of each child and works out their rates. It takes the population's costs in rising
// order, and scratch space for two parents a child.
func (o *operators) pair(rng *rand.Rand, costs []float64, matings []mating, chosen []int) error {
	o.settings.Select(rng, costs, chosen)
	for _, parent := range chosen {
		if parent < 0 || parent >= len(costs) {
			return metasched.Invalidf("ga: Select chose individual %d, want 0 to %d", parent, len(costs)-1)
		}
	}
	population := fitnessOf(costs)
	for k := range matings {
		m := &matings[k]
		m.first = chosen[2*k]
		m.second = chosen[2*k+1]
		var err error
		m.rates, err = o.ratesFor(costs[m.first], costs[m.second], population)
		if err != nil {
			return err
		}
	}
	return nil
}

// breed fills child by crossover, mutation and repair.
func (o *operators) breed(rng *rand.Rand, r rates, child, first, second []int) {
	copy(child, first)
	crossed := rng.Float64() < r.pc
	if crossed {
		o.settings.Crossover(rng, child, second)
	}
	if r.pm > 0 {
		mutated := o.mutate(rng, r.pm, child)
		clone := !mutated && (!crossed || equal(child, first) || equal(child, second))
		if clone { // it would waste an evaluation, and soon fill the population
			o.mutateOnce(rng, child)
		}
	}
	o.repair(rng, child)
}

// vary changes a child that a costly search has seen before.
func (o *operators) vary(rng *rand.Rand, child []int) {
	o.mutateOnce(rng, child)
	o.repair(rng, child)
}

// mutate applies Pm to every gene, and reports whether it hit any. The gaps between hits
// are geometric, so one draw finds the next.
func (o *operators) mutate(rng *rand.Rand, pm float64, child []int) (hit bool) {
	n := float64(len(o.free))
	intensity := -math.Log1p(-pm * min(1, o.mutable/n))
	at := rng.ExpFloat64() / intensity
	for at < n {
		o.settings.Mutate(rng, child, o.problem.Sizes, o.free[int(at)])
		hit = true
		at = math.Floor(at) + 1 + rng.ExpFloat64()/intensity
	}
	return hit
}

func (o *operators) mutateOnce(rng *rand.Rand, child []int) {
	if len(o.free) == 0 {
		return
	}
	o.settings.Mutate(rng, child, o.problem.Sizes, o.free[rng.IntN(len(o.free))])
}

func (o *operators) repair(rng *rand.Rand, child []int) {
	if o.problem.Repair != nil {
		o.problem.Repair(rng, child)
	}
}

// equal is slices.Equal for chromosomes of one length. Arrays are compared many bytes at a
// time, which makes it several times as fast on long ones.
func equal(a, b []int) bool {
	const chunk = 64
	for len(a) >= chunk {
		if *(*[chunk]int)(a) != *(*[chunk]int)(b) {
			return false
		}
		a = a[chunk:]
		b = b[chunk:]
	}
	return slices.Equal(a, b)
}
