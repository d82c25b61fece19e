package serial

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheSorterAgreesWithAStableSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var sorter Sorter
	for range 500 {
		keys := make([]int64, rng.IntN(200))
		for i, bits := 0, 1+rng.IntN(61); i < len(keys); i++ {
			keys[i] = rng.Int64N(1<<rng.IntN(bits)) * int64(1-2*rng.IntN(2))
		}
		list := rng.Perm(len(keys))
		want := slices.Clone(list)
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
		sorter.Sort(list, keys)
		require.Equal(t, want, list)
	}
}
