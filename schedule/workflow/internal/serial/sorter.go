package serial

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A Sorter sorts lists of tasks by time. Its zero value is ready, and it keeps its scratch space.
type Sorter struct {
	ends     []int // where each bucket ends in the list
	unsorted []int
}

// Sort is a stable bucket sort of tasks by their keys, which lie between -Horizon and Horizon. So a list stays
// topological if no child has a lower key than its parent.
func (s *Sorter) Sort(list []int, keys []int64) {
	lowest := int64(math.MaxInt64)
	highest := int64(math.MinInt64)
	for _, i := range list {
		lowest = min(lowest, keys[i])
		highest = max(highest, keys[i])
	}
	if lowest >= highest {
		return
	}

	// The shift leaves up to four buckets for each task.
	shift := max(bits.Len64(uint64(highest-lowest))-bits.Len(uint(len(list)))-1, 0)
	bucketOf := func(key int64) int { return int((key - lowest) >> shift) }
	buckets := bucketOf(highest) + 1

	// Count the tasks in each bucket, and add the counts up, so that ends holds where each bucket begins.
	s.ends = slices.Grow(s.ends[:0], buckets+1)[:buckets+1]
	clear(s.ends)
	for _, i := range list {
		s.ends[bucketOf(keys[i])+1]++
	}
	for b := range buckets {
		s.ends[b+1] += s.ends[b]
	}

	// Fill the buckets, which moves each entry of ends to the end of its bucket.
	s.unsorted = append(s.unsorted[:0], list...)
	for _, i := range s.unsorted {
		b := bucketOf(keys[i])
		list[s.ends[b]] = i
		s.ends[b]++
	}

	// Two neighbours that are still out of order are in the same bucket.
	for k := 1; k < len(list); k++ {
		if keys[list[k]] < keys[list[k-1]] {
			bucket := s.bucket(list, bucketOf(keys[list[k]]))
			slices.SortStableFunc(bucket, func(x, y int) int { return cmp.Compare(keys[x], keys[y]) })
		}
	}
}

// bucket returns the part of the list that bucket b fills.
func (s *Sorter) bucket(list []int, b int) []int {
	if b == 0 {
		return list[:s.ends[0]]
	}
	return list[s.ends[b-1]:s.ends[b]]
}
