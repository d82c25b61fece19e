// Package vector checks the vectors of a search.
package vector

import "fmt"

// Check returns an error unless x has the given sizes and, if that is asked for, is a permutation. The error's text
// follows the vector's name, as in "has 3 values, want 4".
func Check(x, sizes []int, permutation bool) error {
	if len(x) != len(sizes) {
		return fmt.Errorf("has %d values, want %d", len(x), len(sizes))
	}
	for i, size := range sizes {
		if uint(x[i]) >= uint(size) {
			return fmt.Errorf("has %d at position %d, want 0 to %d", x[i], i, size-1)
		}
	}
	if !permutation {
		return nil
	}
	if i := firstMisplaced(x); i >= 0 {
		return fmt.Errorf("has %d again at position %d, want a permutation, as Problem.Shape says", x[i], i)
	}
	return nil
}

// IsPermutation reports whether x has each of 0 to len(x)-1.
func IsPermutation(x []int) bool { return firstMisplaced(x) < 0 }

// firstMisplaced returns the first position whose value has come before or is out of a permutation's range, or -1.
func firstMisplaced(x []int) int {
	var small [1024]bool // spares most permutations an allocation
	seen := small[:]
	if len(x) > len(seen) {
		seen = make([]bool, len(x))
	}
	for i, v := range x {
		if uint(v) >= uint(len(x)) || seen[v] {
			return i
		}
		seen[v] = true
	}
	return -1
}

// Hash returns a number that is the same for equal vectors, and seldom for any others.
func Hash(x []int) (h uint64) {
	for _, v := range x {
		h = (h ^ uint64(v)) * 0x9e3779b97f4a7c15
		h += h>>29 + 1
	}
	return h
}
