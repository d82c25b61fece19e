package bitmap_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/place/internal/bitmap"
)

func TestRemoveLackingKeepsJustTheNodesWithEnough(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, nodes := range []int{0, 1, 63, 64, 65, 128, 1000} {
		free := make([]int64, nodes)
		for j := range free {
			free[j] = rng.Int64N(40) - 5
		}
		index := bitmap.NewIndex(nodes, func(j, _ int) int64 { return free[j] })

		for amount := range int64(40) {
			set := bitmap.New(nodes)
			var want []int
			for j := range nodes {
				if rng.IntN(4) == 0 {
					continue
				}
				set.Add(j)
				if free[j] >= amount {
					want = append(want, j)
				}
			}
			index.RemoveLacking(set, 0, amount)
			require.Equal(t, want, slices.Collect(set.All()))
			require.Equal(t, len(want), set.Len())
		}
	}
}
