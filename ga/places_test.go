package ga

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/vector"
)

func TestUniformPlacesKeepsWhatParentsShareAndMixesTheRest(t *testing.T) {
	const n, shared = 100, 20
	rng := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		first := rng.Perm(n)
		second := slices.Concat(first[:shared], first[shared+1:], first[shared:shared+1]) // one long cycle
		child := slices.Clone(first)
		uniformPlaces(rng, child, second)
		assert.True(t, vector.IsPermutation(child))
		assert.Equal(t, first[:shared], child[:shared])
		for _, parent := range [][]int{first, second} {
			assert.InDelta(t, 45, distanceFor(metasched.ShapePosition)(child, parent), 25)
		}
	}
}
