package pricing

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// mostProfit tries every subset of the items.
func mostProfit(items []item, room float64) float64 {
	if len(items) == 0 {
		return 0
	}
	most := mostProfit(items[1:], room)
	if it := items[0]; it.time <= room {
		most = max(most, it.ratio*it.time+mostProfit(items[1:], room-it.time))
	}
	return most
}

func TestAKnapsackBracketsTheOptimumHoweverLittleItSees(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		items, room := make([]item, rng.IntN(11)), float64(rng.IntN(60))
		for i := range items {
			items[i] = item{task: i, time: float64(1 + rng.IntN(25)), ratio: 1 + rng.Float64()}
		}
		want := mostProfit(items, room)

		whole := knapsack{items: slices.Clone(items), restTime: infinity}
		whole.trim(infinity, 0)
		require.InDelta(t, want, whole.solve(room, 1<<20), want*knapsackTolerance+1e-9)

		k := knapsack{items: slices.Clone(items), restTime: infinity}
		k.trim(room*rng.Float64(), rng.IntN(4))
		require.GreaterOrEqual(t, k.solve(room, rng.IntN(12)), want-1e-9)
		var time, profit float64
		for _, i := range k.chosen {
			time, profit = time+items[i].time, profit+items[i].ratio*items[i].time
		}
		require.LessOrEqual(t, time, room)
		require.InDelta(t, k.best, profit, 1e-9)
	}
}
