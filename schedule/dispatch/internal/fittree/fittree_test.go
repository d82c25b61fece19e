package fittree

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type item struct {
	entry   Entry[*item]
	amounts []int64
}

func TestNextAgreesWithASortedList(t *testing.T) {
	for _, dimensions := range []int{0, 1, 2, 5, 20} {
		rng := rand.New(rand.NewPCG(uint64(dimensions), 1))
		draw := func(least int64) (amounts []int64) {
			for range dimensions {
				amounts = append(amounts, least+rng.Int64N(100-least))
			}
			return amounts
		}
		var tree Tree[*item]
		var list []*item
		for serial := range uint64(1000) {
			it := &item{amounts: draw(0)}
			it.entry.Init(it, it.amounts)
			it.entry.Key = Key{rng.IntN(2), float64(rng.IntN(20)), float64(rng.IntN(2)), serial}
			tree.Insert(&it.entry)
			list = append(list, it)
			if at := rng.IntN(len(list)); rng.IntN(3) == 0 {
				tree.Delete(&list[at].entry)
				list = slices.Delete(list, at, at+1)
			}
			slices.SortFunc(list, func(a, b *item) int { return a.entry.Key.Compare(b.entry.Key) })

			limits := draw(4 * int64(dimensions))
			var excluded [][]int64
			for range rng.IntN(3) {
				excluded = append(excluded, draw(0))
			}
			var got []*item
			for it := tree.Next(nil, limits, excluded...); it != nil; it = tree.Next(&it.entry.Key, limits, excluded...) {
				got = append(got, it)
			}
			want := slices.DeleteFunc(slices.Clone(list), func(it *item) bool {
				isExcluded := slices.ContainsFunc(excluded, func(least []int64) bool { return within(least, it.amounts) })
				return isExcluded || !within(it.amounts, limits)
			})
			require.True(t, slices.Equal(want, got))
			require.True(t, slices.Equal(list, slices.Collect(tree.All())))
			require.Equal(t, len(list) == 0, tree.Empty())
			require.True(t, tree.Empty() || tree.First() == list[0])
		}
	}
}
