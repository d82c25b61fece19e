package aco

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/indexset"
)

// An ant holds what one construction needs, so that ants can work in parallel.
type ant struct {
	rng          *rand.Rand
	builder      metasched.Builder // nil if the problem has none
	desirability []float64
	built        bool // its vector, in this iteration
	err          error

	// While it varies its vector, it has that vector's choices to repeat, and a step at which to depart from them.
	earlier []int
	depart  int

	// For permutations.
	unused          indexset.Set
	near            []int
	weights, appeal []float64
}

const unset = -1

// build has ant k fill its vector.
func (c *Colony) build(k int) {
	a := &c.ants[k]
	a.built = true
	x := c.vectorOf(k)
	switch {
	case c.links != nil:
		c.followLinks(a, x)
	case a.builder != nil:
		a.err = c.follow(a, x)
	default:
		c.followTrails(a, x)
	}
	if a.err != nil { // Repair and Cost still need a valid vector
		metasched.Problem{Sizes: c.problem.Sizes, Shape: c.problem.Shape}.Draw(a.rng, x)
	}
	if c.problem.Repair != nil {
		c.problem.Repair(a.rng, x)
	}
}

// vectorOf returns the vector of ant k. An ant gets its memory on first use, so that a
// colony with little time spends none on ants that never leave.
func (c *Colony) vectorOf(k int) []int {
	if c.vectors[k] == nil {
		c.vectors[k] = make([]int, len(c.problem.Sizes))
		c.ants[k].equip(c.problem)
	}
	return c.vectors[k]
}

// buildScreened has each ant build many vectors, and keep the most promising.
func (c *Colony) buildScreened() {
	c.guide.Learn()
	for k := range c.ants {
		c.guide.Screen(c.vectorOf(k), func() {
			if c.ants[k].err == nil {
				c.build(k)
			}
		})
	}
}

// followTrails fills x by the pheromone alone.
func (c *Colony) followTrails(a *ant, x []int) {
	for i := range x {
		x[i] = spin(a.rng, c.row(c.appeal, i))
		if hasRanges(&c.problem, i) {
			x[i] = c.valueInRange(a.rng, i, x[i])
		}
	}
}

// equip gives an ant its builder and its scratch space.
func (a *ant) equip(problem metasched.Problem) {
	n := len(problem.Sizes)
	permuted := problem.Shape != metasched.ShapeFree
	if problem.NewBuilder != nil {
		a.builder = problem.NewBuilder()
		a.desirability = make([]float64, slices.Max(problem.Sizes))
	} else if permuted {
		a.builder = &inOrder{}
		a.desirability = slices.Repeat([]float64{1}, n)
	}
	if permuted {
		a.weights = make([]float64, n)
		a.appeal = make([]float64, n)
	}
}

// inOrder is the builder of a permutation that has none. It leaves all values equally desirable.
type inOrder struct{ next int }

func (b *inOrder) Reset(*rand.Rand)   { b.next = 0 }
func (b *inOrder) Next([]float64) int { return b.next }
func (b *inOrder) Choose(int)         { b.next++ }

// follow fills x in the order, and with the desirabilities, of the ant's builder.
func (c *Colony) follow(a *ant, x []int) (err error) {
	shape := c.problem.Shape
	for i := range x {
		x[i] = unset
	}
	if shape != metasched.ShapeFree {
		a.unused.Fill(len(x))
	}
	a.builder.Reset(a.rng)
	for step := range x {
		i := a.builder.Next(a.desirability)
		if err := checkPosition(shape, x, step, i); err != nil {
			return err
		}
		repeated := len(a.earlier) > 0 && c.repeat(a, x, step, i)
		switch {
		case repeated:
		case shape == metasched.ShapeFree:
			x[i], err = c.choose(a, i)
		default:
			x[i], err = c.chooseUnused(a, x, i)
		}
		if err != nil {
			return err
		}
		a.builder.Choose(x[i])
	}
	return nil
}

// checkPosition checks the position that a builder has returned at a step.
func checkPosition(shape metasched.Shape, x []int, step, i int) error {
	const prefix = "aco: Builder.Next returned position"
	switch {
	case i < 0 || i >= len(x) || x[i] != unset:
		return metasched.Invalidf("%s %d, want one of 0 to %d that has no value yet", prefix, i, len(x)-1)
	case i != step && (shape == metasched.ShapeOrder || shape == metasched.ShapeAdjacency):
		return metasched.Invalidf("%s %d, want %d, since the shape is %v", prefix, i, step, shape)
	}
	return nil
}

// choose draws any value of position i.
func (c *Colony) choose(a *ant, i int) (int, error) {
	appeal := c.row(c.appeal, i)
	weights := a.desirability[:len(appeal)]
	if err := weigh(weights, appeal, *c.settings.Beta); err != nil {
		return 0, err
	}
	return spin(a.rng, weights), nil
}

// weigh turns desirabilities η into the odds τ^α·η^β of MAG's equation 8, given
// τ^α. It scales η so that the largest is 1, and no power overflows or leaves only
// zeros. If all values are forbidden, the pheromone alone decides.
func weigh(weights, appeal []float64, beta float64) error {
	top := 0.0
	for _, desirability := range weights {
		if !(desirability >= 0 && desirability <= math.MaxFloat64) {
			const text = "aco: Builder.Next gave a desirability of %v, want a finite number of at least 0"
			return metasched.Invalidf(text, desirability)
		}
		if desirability > top {
			top = desirability
		}
	}
	if top == 0 {
		copy(weights, appeal)
		return nil
	}
	for v, desirability := range weights {
		if desirability > 0 {
			weights[v] = appeal[v] * power(desirability/top, beta)
		}
	}
	return nil
}

// raise turns pheromone τ into τ^α, kept above 0 so that no value is lost to
// underflow.
func raise(pheromone []float64, alpha float64) {
	const tiny = 1e-200
	for pair, level := range pheromone {
		pheromone[pair] = max(power(level, alpha), tiny)
	}
}

// power is math.Pow, which is slow, with the usual exponents taken out.
func power(x, exponent float64) float64 {
	switch exponent {
	case 1:
		return x
	case 2:
		return x * x
	}
	return math.Pow(x, exponent)
}

// spin draws an index with odds in proportion to the weights, of which at least
// one is above 0. It never draws one of weight 0, even by rounding.
func spin(rng *rand.Rand, weights []float64) int {
	if len(weights) == 1 {
		return 0
	}
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	left, last := rng.Float64()*total, 0
	for v, weight := range weights {
		if weight > 0 {
			last = v
			left -= weight
			if left < 0 {
				break
			}
		}
	}
	return last
}
