package metasched

import "fmt"

// A Shape says which vectors are valid, and what makes two of them alike.
type Shape int

// With any shape but ShapeFree, a vector of n positions is a permutation of 0 to n-1, and every
// one of [Problem.Sizes] is n. Later releases may add shapes.
const (
	ShapeFree      Shape = iota // each position takes any of its values
	ShapePosition               // it matters where each value stands, as in assigning facilities to sites
	ShapeOrder                  // it matters which values come before which, as in sequencing jobs
	ShapeAdjacency              // it matters which values are neighbours, the last and the first included, as in a tour
)

// String returns the name of the shape's constant.
func (s Shape) String() string {
	names := [...]string{"ShapeFree", "ShapePosition", "ShapeOrder", "ShapeAdjacency"}
	if s < 0 || int(s) >= len(names) {
		return fmt.Sprintf("Shape(%d)", int(s))
	}
	return names[s]
}
