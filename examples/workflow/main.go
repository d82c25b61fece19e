// Workflow plans a night's data pipeline, whose tasks wait for each other. It shows dependencies, resources, a break, a
// set-up and a due time, and how to read the critical path and each task's slack. docs/workflow.svg is its plan.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

const gigabyte = 1_000_000_000

// after lists a task's parents, each of which passes it a gigabyte. That takes time only between two nodes.
func after(parents ...string) []workflow.Dependency {
	var dependencies []workflow.Dependency
	for _, parent := range parents {
		dependencies = append(dependencies, workflow.Dependency{Task: parent, Bytes: gigabyte})
	}
	return dependencies
}

func pipeline() workflow.Problem {
	nodes := []workflow.Node{
		{
			Name:      "gpu",
			Speed:     1.5,
			Bandwidth: gigabyte / 60.0,
			Capacity:  map[string]int64{"gpu": 1},
			// It takes a while to change over from tasks of no kind to training.
			Setups: []workflow.Setup{{From: "", To: "training", Duration: 5 * time.Minute}},
		},
		{Name: "new", Speed: 1.5, Bandwidth: gigabyte / 60.0},
		{
			Name:      "old",
			Bandwidth: gigabyte / 120.0,
			// No task here is Pausable, so each has to fit before or after this backup.
			Unavailable: []workflow.Period{{Start: 20 * time.Minute, End: 32 * time.Minute}},
		},
	}

	// A task holds its demand only while it runs.
	database := map[string]int64{"database": 1}
	gpu := map[string]int64{"gpu": 1}
	cleaned := after("clean east", "clean west")
	tasks := []workflow.Task{
		{Name: "fetch east", Duration: 18 * time.Minute, Demand: database},
		{Name: "fetch west", Duration: 24 * time.Minute, Demand: database},
		{Name: "fetch orders", Duration: 15 * time.Minute, Demand: database},
		{Name: "clean east", Duration: 27 * time.Minute, After: after("fetch east")},
		{Name: "clean west", Duration: 24 * time.Minute, After: after("fetch west")},
		{Name: "train", Duration: 42 * time.Minute, After: cleaned, Kind: "training", Demand: gpu},
		{Name: "index", Duration: 36 * time.Minute, After: cleaned},
		{Name: "archive", Duration: 26 * time.Minute, After: after("clean west", "fetch orders")},
		{Name: "report", Duration: 15 * time.Minute, After: after("train", "index")},

		// A due time is soft: to be late adds to the objective. A Deadline would be hard.
		{Name: "bill", Duration: 14 * time.Minute, After: after("fetch orders"), Due: new(50 * time.Minute)},
	}

	// A shared resource belongs to no node. The database serves two tasks at once.
	return workflow.Problem{Tasks: tasks, Nodes: nodes, Shared: map[string]int64{"database": 2}}
}

func main() {
	problem := pipeline()
	plan, err := workflow.Solve(context.Background(), problem, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}

	// The summary has the critical path: the chain of tasks in which any delay makes the whole plan longer.
	fmt.Println(plan)

	// Slack is how much later a task could start without that effect.
	for j, node := range problem.Nodes {
		fmt.Println(node.Name)
		for at := range plan.OnNode(j) {
			fmt.Printf("  %-12s from minute %2.0f to %2.0f, slack %v\n",
				problem.Tasks[at.Task].Name, at.Start.Minutes(), at.Finish.Minutes(), plan.Slack[at.Task])
		}
	}
}
