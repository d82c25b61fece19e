package schedule_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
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

// A node leaves and a task arrives. Charging for each move keeps the others where they are.
func ExampleReplan() {
	ctx := context.Background()
	problem := schedule.Problem{
		Tasks: []schedule.Task{
			{Name: "build", Duration: 9 * time.Minute},
			{Name: "test", Duration: 6 * time.Minute},
			{Name: "lint", Duration: 2 * time.Minute},
		},
		Nodes: []schedule.Node{{Name: "a"}, {Name: "b"}, {Name: "c"}},
	}
	before, err := schedule.Solve(ctx, problem, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}

	problem.Nodes = problem.Nodes[:2]
	problem.Tasks = append(problem.Tasks, schedule.Task{Name: "docs", Duration: time.Minute})
	problem.Objective.Cost = func(task, node int) float64 {
		if task < len(before.Assignment) && before.Assignment[task] != node {
			return 30 // seconds of makespan that a move must save
		}
		return 0
	}
	after, err := schedule.Replan(ctx, problem, before, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(before.Assignment, after.Assignment, after.Makespan)
	// Output: [0 1 2] [0 1 1 1] 9m0s
}

// Run a solver with no help from the package, as a comparison of algorithms needs.
func ExampleEncodePlain() {
	ctx := context.Background()
	problem, err := schedule.FromMatrix([][]int{{3, 9}, {8, 4}, {2, 3}}, time.Second)
	if err != nil {
		log.Fatal(err)
	}
	encoding, err := schedule.EncodePlain(ctx, problem)
	if err != nil {
		log.Fatal(err)
	}
	result, err := ga.Solver{}.Solve(ctx, encoding.Problem, metasched.Options{Evaluations: 200})
	if err != nil {
		log.Fatal(err)
	}
	assignment, _, err := encoding.Decode(result.Best)
	fmt.Println(assignment, result.Cost, err)
	// Output: [0 1 0] 5 <nil>
}

func ExampleScorer() {
	problem, _ := schedule.FromMatrix([][]int{{4, 8}, {3, 5}, {2, 2}}, time.Minute)
	scorer, err := schedule.NewScorer(problem)
	if err != nil {
		log.Fatal(err)
	}
	for _, assignment := range [][]int{{0, 0, 1}, {1, 0, 0}} {
		plan, err := scorer.Score(assignment, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("makespan", plan.Makespan)
		for placed := range plan.OnNode(0) {
			fmt.Println("  node 0 starts task", placed.Task, "at", placed.Start)
		}
	}
	// Output:
	// makespan 7m0s
	//   node 0 starts task 1 at 0s
	//   node 0 starts task 0 at 3m0s
	// makespan 8m0s
	//   node 0 starts task 2 at 0s
	//   node 0 starts task 1 at 2m0s
}
