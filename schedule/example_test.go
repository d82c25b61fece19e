package schedule_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

func Example() {
	problem := schedule.Problem{
		Tasks: []schedule.Task{
			{Name: "build", Duration: 8 * time.Minute},
			{Name: "test", Duration: 6 * time.Minute},
			{Name: "lint", Duration: 4 * time.Minute},
			{Name: "train", Duration: time.Minute, Demand: map[string]int64{"gpu": 1}},
		},
		Nodes: []schedule.Node{{Name: "fast", Speed: 2}, {Name: "slow"}},
	}
	plan, err := schedule.Solve(context.Background(), problem, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan)
	// Output:
	// makespan 6m0s, lower bound 6m0s, gap 0.00%
	//   fast      6m0s  lint, build
	//   slow      6m0s  test
	//   left out: train (fits nowhere)
}

func ExampleFromMatrix() {
	never := math.Inf(1)
	problem, err := schedule.FromMatrix([][]float64{{3, 9}, {never, 4}, {2, 2.5}}, time.Second)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := schedule.MinMin(context.Background(), problem)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Assignment, plan.Makespan)
	// Output: [0 1 0] 5s
}

func ExampleEvaluate() {
	problem := schedule.Problem{
		Tasks: []schedule.Task{{Duration: 3 * time.Second}, {Duration: 2 * time.Second}, {Duration: time.Second}},
		Nodes: make([]schedule.Node, 2),
	}
	plan, err := schedule.Evaluate(context.Background(), problem, []int{0, 1, 0}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v, at most %.0f%% above the optimum\n", plan.Makespan, 100*plan.Gap())
	// Output: 4s, at most 33% above the optimum
}
