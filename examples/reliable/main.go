// Reliable schedules a job on a cluster whose fastest nodes are flaky, with ACOSA. It
// shows how the weight of risk trades time for the chance of success.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
)

func job() schedule.Problem {
	var p schedule.Problem
	for i := range 40 {
		p.Tasks = append(p.Tasks, schedule.Task{Duration: time.Duration(60+i*37%240) * time.Second})
	}
	// Rates are per second. A task outlives 60% of failures, after 30 s of repair.
	node := func(speed float64, betweenFailures time.Duration) schedule.Node {
		return schedule.Node{Speed: speed, Failures: reliability.Node{
			FailureRate: 1 / betweenFailures.Seconds(), Recoverable: 0.6, RepairTime: 30,
		}}
	}
	p.Nodes = []schedule.Node{
		node(2, 5*time.Minute), node(2, 20*time.Minute), node(1.5, time.Hour),
		node(1, 24*time.Hour), node(1, 24*time.Hour), node(1, 24*time.Hour),
	}
	return p
}

// weights are the values of Objective.Risk to try. 0 cares for makespan alone.
var weights = []float64{0, schedule.DefaultRisk, 5, 50}

// plans returns the plan of first come, first served, and then one for each weight.
func plans(ctx context.Context) ([]schedule.Plan, error) {
	p := job()
	first, err := schedule.FIFO(ctx, p)
	if err != nil {
		return nil, err
	}
	all := []schedule.Plan{first}
	for _, p.Objective.Risk = range weights {
		plan, err := schedule.Solve(ctx, p, hybrid.ACOSA{}, metasched.Options{})
		if err != nil {
			return nil, err
		}
		all = append(all, plan)
	}
	return all, nil
}

func main() {
	all, err := plans(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%-26s %9s %13s %14s\n", "", "makespan", "job succeeds", "tasks succeed")
	for k, plan := range all {
		name := "first come, first served"
		if k > 0 {
			name = fmt.Sprint("ACOSA, Risk ", weights[k-1])
		}
		fmt.Printf("%-26s %9v %12.1f%% %13.1f%%\n", name, plan.Makespan.Round(time.Second), 100*plan.Success, 100*plan.SuccessShare)
	}
}
