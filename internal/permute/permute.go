// Package permute holds the steps on permutations that several searches share.
package permute

// Move takes out the value at one position and puts it in so that it stands at another.
func Move(x []int, from, to int) {
	value := x[from]
	if from < to {
		copy(x[from:to], x[from+1:])
	} else {
		copy(x[to+1:from+1], x[to:])
	}
	x[to] = value
}

// Invert sets where[v] to the position of each value v of x, and returns it.
func Invert(where, x []int) []int {
	for i, v := range x {
		where[v] = i
	}
	return where
}

// Adjacent reports whether two positions are neighbours in a tour of n.
func Adjacent(i, j, n int) bool {
	gap := max(i-j, j-i)
	return gap == 1 || gap == n-1
}
