package metasched_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule"
)

// A search for a problem of your own: share six parcels between three vans, so that the heaviest load is least.
func Example_search() {
	ctx := context.Background()

	weights := []float64{31, 27, 22, 18, 13, 9}
	problem := metasched.Problem{
		Sizes: slices.Repeat([]int{3}, len(weights)), // x[i] is the van, 0 to 2, that takes parcel i
		Cost: func(x []int) float64 {
			loads := make([]float64, 3)
			for i, van := range x {
				loads[van] += weights[i]
			}
			return slices.Max(loads)
		},
	}
	result, err := sa.Solver{}.Solve(ctx, problem, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Cost)
	// Output: 40
}

// A planner needs no cost func. This one shares tasks between unequal nodes.
func Example_schedule() {
	ctx := context.Background()

	problem := schedule.Problem{
		Tasks: []schedule.Task{{Name: "index", Duration: time.Hour}, {Name: "bill", Duration: 20 * time.Minute}},
		Nodes: []schedule.Node{{Name: "new", Speed: 3}, {Name: "old", Speed: 1}},
	}
	plan, err := schedule.Solve(ctx, problem, nil, metasched.Options{Time: 100 * time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Assignment, plan.Makespan, plan.Gap())
	// Output: [0 1] 20m0s 0
}
