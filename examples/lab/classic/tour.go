package main

import (
	"slices"

	"github.com/metasched/metasched"
)

// parseTour reads a travelling salesman problem of TSPLIB. A vector lists the cities in the order of their visits.
// The solvers get only its cost and its links.
func parseTour(text string) (metasched.Problem, error) {
	distances, err := parseTSPLIB(text).distances()
	if err != nil {
		return metasched.Problem{}, err
	}
	n := len(distances)
	return metasched.Problem{
		Sizes: slices.Repeat([]int{n}, n),
		Shape: metasched.ShapeAdjacency,
		Link:  func(a, b int) float64 { return float64(distances[a][b]) },
		Cost: func(x []int) float64 {
			length, from := 0, x[n-1]
			for _, to := range x {
				length += int(distances[from][to])
				from = to
			}
			return float64(length)
		},
	}, nil
}
