package tour

import (
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched/internal/indexset"
)

// skipOneIn is how seldom the greedy rule overlooks a candidate, which makes its tours differ.
const skipOneIn = 10

// Greedy fills x with a tour that begins at a random value, and mostly goes on to the nearest that is left.
func (m *Model) Greedy(rng *rand.Rand, x []int) {
	var left indexset.Set
	left.Fill(m.values)
	x[0] = rng.IntN(m.values)
	left.Remove(x[0])
	for i := 1; i < len(x); i++ {
		x[i] = m.greedyStep(rng, x[i-1], &left)
		left.Remove(x[i])
	}
}

func (m *Model) greedyStep(rng *rand.Rand, from int, left *indexset.Set) int {
	for _, c := range m.nearest[from] {
		to := int(c.vertex) % m.values
		if left.Has(to) && rng.IntN(skipOneIn) > 0 {
			return to
		}
	}
	return m.Nearest(from, left.Items())
}

// Nearest returns the one of some values, at least one, that is cheapest to go to.
func (m *Model) Nearest(from int, values []int) int {
	nearest, least := values[0], math.Inf(1)
	for _, to := range values {
		if cost := m.link(from, to); cost < least {
			nearest = to
			least = cost
		}
	}
	return nearest
}
