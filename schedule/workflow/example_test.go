package workflow_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

func build() workflow.Problem {
	return workflow.Problem{
		Nodes: []workflow.Node{{Name: "fast", Speed: 2}, {Name: "slow"}},
		Tasks: []workflow.Task{
			{Name: "compile", Duration: 8 * time.Minute},
			{Name: "test", Duration: 12 * time.Minute, After: []workflow.Dependency{{Task: "compile"}}},
			{Name: "docs", Duration: 5 * time.Minute, After: []workflow.Dependency{{Task: "compile"}}},
			{Name: "ship", Duration: 2 * time.Minute, After: []workflow.Dependency{{Task: "test"}, {Task: "docs"}}},
		},
	}
}

func ExampleSolve() {
	plan, err := workflow.Solve(context.Background(), build(), nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan)
	node := plan.NodeNames[plan.Assignment[2]]
	fmt.Println("docs starts on", node, "at", plan.Start[2], "and may slip by", plan.Slack[2])
	// Output:
	// makespan 11m0s, lower bound 11m0s, gap 0.00%
	// critical path: compile → test → ship
	// docs starts on slow at 4m0s and may slip by 1m0s
}

func ExampleReplan() {
	ctx, problem := context.Background(), build()
	plan, err := workflow.Solve(ctx, problem, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}

	// Six minutes on, compile has finished late, test is running, and the slow node has left.
	problem.Now = 6 * time.Minute
	problem.Tasks[0].Begun = &workflow.Attempt{Node: "fast", Start: 0, Finish: new(5 * time.Minute)}
	problem.Tasks[1].Begun = &workflow.Attempt{Node: "fast", Start: 5 * time.Minute}
	problem.Nodes[1].Closed = true

	if plan, err = workflow.Replan(ctx, problem, plan, nil, metasched.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Start, plan.Makespan)
	// Output: [0s 5m0s 11m0s 13m30s] 14m30s
}

func ExampleMode() {
	problem := workflow.Problem{
		Nodes:   []workflow.Node{{Slots: 2, Capacity: map[string]int64{"cores": 8}}},
		Budgets: map[string]int64{"dollars": 25},
	}
	for _, name := range []string{"train", "index"} {
		problem.Tasks = append(problem.Tasks, workflow.Task{Name: name, Modes: []workflow.Mode{
			{Duration: 4 * time.Hour, Demand: map[string]int64{"cores": 2, "dollars": 10}},
			{Duration: 90 * time.Minute, Demand: map[string]int64{"cores": 6, "dollars": 15}},
		}})
	}
	problem.Tasks[1].Deadline = new(2 * time.Hour)
	plan, err := workflow.Solve(context.Background(), problem, nil, metasched.Options{})
	fmt.Println(plan.Modes, plan.Finish, err)

	problem.Budgets["dollars"] = 15
	_, err = workflow.Solve(context.Background(), problem, nil, metasched.Options{})
	if failure, ok := errors.AsType[*workflow.InfeasibleError](err); ok {
		fmt.Println(failure.Budgets, failure.Proven)
	}
	// Output:
	// [0 1] [4h0m0s 1h30m0s] <nil>
	// [dollars] true
}

func ExampleRun() {
	problem := build()
	happened, err := workflow.Run(context.Background(), problem, func(_ context.Context, job workflow.Job) error {
		if problem.Tasks[job.Task].Name == "test" {
			return fmt.Errorf("3 tests are red: %w", workflow.ErrPermanent)
		}
		return nil
	}, workflow.RunOptions{})
	fmt.Println(err)
	fmt.Println("unfinished:", happened.Unplaced)
	// Output:
	// workflow: task 1 ("test") failed: 3 tests are red: permanent failure; skipped: ship
	// unfinished: [1 3]
}

func ExampleRunner() {
	runner, err := workflow.NewRunner(context.Background(), build(), workflow.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}

	// On this clock every job takes five minutes, whatever its estimate.
	for now := time.Duration(0); !runner.Done(); now += 5 * time.Minute {
		jobs, _ := runner.Next(now)
		for _, job := range jobs {
			if err := runner.Report(now+5*time.Minute, job, nil); err != nil {
				log.Fatal(err)
			}
		}
	}
	happened, err := runner.Result()
	fmt.Println(happened.Assignment, happened.Start, err)
	// Output: [0 0 1 0] [0s 5m0s 5m0s 10m0s] <nil>
}

func ExampleSimulate() {
	problem := build()
	problem.Tasks[3].Due = new(12 * time.Minute)
	forecast, err := workflow.Simulate(context.Background(), problem,
		workflow.Simulation{Noise: 0.3, Runs: 1000}, workflow.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("median", forecast.Median.Round(time.Minute), "and 95th percentile", forecast.P95.Round(time.Minute))
	fmt.Printf("ship is on time in %.1f of the runs, and docs critical in %.1f\n",
		forecast.OnTime[3], forecast.Critical[2])
	// Output:
	// median 11m0s and 95th percentile 15m0s
	// ship is on time in 0.6 of the runs, and docs critical in 0.3
}
