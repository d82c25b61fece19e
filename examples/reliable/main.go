// Reliable schedules a job on a cluster whose fastest nodes are flaky. It shows how the weight of risk trades time for
// the chance of success.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
)

// node returns a node that fails at random. To estimate the rates from your own records, see reliability.Observe.
func node(speed float64, betweenFailures time.Duration) schedule.Node {
	return schedule.Node{
		Speed: speed,
		Failures: reliability.Node{
			FailureRate: 1 / betweenFailures.Seconds(),
			Recoverable: 0.6, // the share of failures that a task outlives
			RepairTime:  30,  // the seconds that it then loses
		},
	}
}

func main() {
	problem := schedule.Problem{Nodes: []schedule.Node{
		node(2, 5*time.Minute),
		node(2, 20*time.Minute),
		node(1.5, time.Hour),
		node(1, 24*time.Hour),
		node(1, 24*time.Hour),
		node(1, 24*time.Hour),
	}}
	for i := range 40 {
		seconds := 60 + i*37%240
		problem.Tasks = append(problem.Tasks, schedule.Task{Duration: time.Duration(seconds) * time.Second})
	}

	// At a weight of 0, only time counts. At DefaultRisk, a 1% better chance is worth 1% more time, which is right for
	// a job that has to be run again if any task fails.
	fmt.Println("weight  minutes  all tasks succeed")
	for _, weight := range []float64{0, schedule.DefaultRisk, 5, 50} {
		problem.Objective.Risk = weight
		plan, err := schedule.Solve(context.Background(), problem, nil, metasched.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%6v %8.0f %17.0f%%\n", weight, plan.Makespan.Minutes(), 100*plan.Success)
	}
}
