package indexset_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/indexset"
)

func TestASetAgreesWithAMap(t *testing.T) {
	const limit = 8
	rng := rand.New(rand.NewPCG(1, 1))
	set := indexset.New(limit)
	want := map[int]bool{}
	for range 1000 {
		if i := rng.IntN(limit); rng.IntN(2) == 0 {
			set.Add(i)
			want[i] = true
		} else {
			set.Remove(i)
			delete(want, i)
		}

		require.Equal(t, len(want), set.Len())
		require.ElementsMatch(t, slices.Collect(maps.Keys(want)), set.Items())
		for i := range limit {
			require.Equal(t, want[i], set.Has(i))
		}
	}
}

func TestTheLastItemTakesThePlaceOfARemovedOne(t *testing.T) {
	var set indexset.Set
	set.Fill(5)
	set.Remove(1)
	assert.Equal(t, []int{0, 4, 2, 3}, set.Items())
	set.Add(1)
	assert.Equal(t, []int{0, 4, 2, 3, 1}, set.Items())
}

func TestFillStartsAfreshInTheSameMemory(t *testing.T) {
	var set indexset.Set
	for _, n := range []int{3, 5, 0, 4} {
		set.Fill(n)
		require.Equal(t, []int{0, 1, 2, 3, 4}[:n], set.Items())
		for i := range n {
			require.True(t, set.Has(i))
			set.Remove(i)
		}
		require.Zero(t, set.Len())
	}
	assert.Zero(t, testing.AllocsPerRun(10, func() { set.Fill(5) }))
}
