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

	var small [1024]bool // spares most permutations an allocation
	seen := small[:]
	if len(x) > len(seen) {
		seen = make([]bool, len(x))
	}
	for i, v := range x {
		if seen[v] {
			return fmt.Errorf("has %d again at position %d, want a permutation, as Problem.Shape says", v, i)
		}
		seen[v] = true
	}
	return nil
}
