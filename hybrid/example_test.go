package hybrid_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/sa"
)

// Share ten files between three disks so that the fullest holds least.
func Example() {
	files := []float64{9, 8, 7, 7, 6, 5, 4, 4, 3, 1}
	problem := metasched.Problem{
		Sizes: slices.Repeat([]int{3}, len(files)),
		Cost: func(disk []int) float64 {
			var used [3]float64
			for file, d := range disk {
				used[d] += files[file]
			}
			return slices.Max(used[:])
		},
	}
	for _, solver := range []metasched.Solver{
		hybrid.Then(ga.Solver{}, sa.Solver{}).WithShares(1, 3),
		hybrid.MAG{},
		hybrid.ACOSA{},
	} {
		result, err := solver.Solve(context.Background(), problem, metasched.Options{Evaluations: 2000})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Cost, result.Stop)
	}
	// Output:
	// 18 evaluation limit
	// 18 evaluation limit
	// 18 evaluation limit
}
