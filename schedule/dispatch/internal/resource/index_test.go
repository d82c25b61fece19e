package resource

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIndexAgreesWithAScan(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(least int64) Vector {
		return Vector{{Slots(""), least + rng.Int64N(3)}, {Named("ram"), least + rng.Int64N(9)}}
	}
	for _, count := range []int{1, 2, 7, 64, 100} {
		index, vectors := NewIndex(draw(1), count), make([]Vector, count)
		for range 500 {
			changed := rng.IntN(count)
			vectors[changed] = draw(0)
			index.Set(changed, vectors[changed])

			demand := draw(1)
			var want []int
			for k, v := range vectors {
				if v.Holds(demand) > 0 {
					want = append(want, k)
				}
			}
			require.Equal(t, want, slices.Collect(index.Holding(demand)))
		}
	}
}
