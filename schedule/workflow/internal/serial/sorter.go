package serial

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A Sorter sorts lists of tasks by time. Its zero value is ready, and it keeps its scratch space.
type Sorter struct{ ends, unsorted []int }

// Sort is a stable bucket sort of tasks by their keys, which lie within the horizon of 0. So a list stays
// topological if no child has a lower key than its parent.
func (s *Sorter) Sort(list []int, keys []int64) {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, i := range list {
		least, most = min(least, keys[i]), max(most, keys[i])
	}
	if least >= most {
		return
	}
	shift := max(bits.Len64(uint64(most-least))-bits.Len(uint(len(list)))-1, 0)
	buckets := int((most-least)>>shift) + 1
	s.ends, s.unsorted = slices.Grow(s.ends[:0], buckets+1)[:buckets+1], append(s.unsorted[:0], list...)
	clear(s.ends)
	for _, i := range list {
		s.ends[(keys[i]-least)>>shift+1]++
	}
	for b := range buckets {
		s.ends[b+1] += s.ends[b]
	}
	for _, i := range s.unsorted {
		b := (keys[i] - least) >> shift
		list[s.ends[b]] = i
		s.ends[b]++
	}
	for k := 1; k < len(list); k++ {
		if keys[list[k]] < keys[list[k-1]] { // both are in one bucket
			b, begin := (keys[list[k]]-least)>>shift, 0
			if b > 0 {
				begin = s.ends[b-1]
			}
			slices.SortStableFunc(list[begin:s.ends[b]], func(x, y int) int { return cmp.Compare(keys[x], keys[y]) })
		}
	}
}
