package main

import (
	"fmt"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// pipeline is a night's work: clean the logs of four regions, train two models on them, and report.
func pipeline() workflow.Problem {
	const gigabyte = 1e9
	p := workflow.Problem{
		Nodes: []workflow.Node{
			// A task holds its demand only while it runs.
			{Name: "gpu", Speed: 2, Slots: 2, Bandwidth: 50e6, Capacity: map[string]int64{"gpu": 1}},
			{Name: "plain", Speed: 1.5, Bandwidth: 50e6},
			// No task is interrupted, so each has to fit before or after the backup.
			{Name: "old", Bandwidth: 20e6, Unavailable: []workflow.Period{{Start: 20 * time.Minute, End: 30 * time.Minute}}},
		},
		// A shared resource belongs to no node.
		Shared: map[string]int64{"database": 2},
	}

	var cleaned []workflow.Dependency
	for k, region := range []string{"east", "west", "north", "south"} {
		size := int64(2 + k)
		fetch := workflow.Task{Name: "fetch " + region, Duration: time.Duration(4*size) * time.Minute, Demand: map[string]int64{"database": 1}}
		// A task names its parents. Their data takes time only if it has to go to another node.
		clean := workflow.Task{
			Name: "clean " + region, Duration: time.Duration(7*size) * time.Minute,
			After: []workflow.Dependency{{Task: fetch.Name, Bytes: 2 * size * gigabyte}},
		}
		p.Tasks, cleaned = append(p.Tasks, fetch, clean), append(cleaned, workflow.Dependency{Task: clean.Name, Bytes: size * gigabyte})
	}

	var tested []workflow.Dependency
	for k, inputs := range [][]workflow.Dependency{cleaned[:2], cleaned} {
		train := workflow.Task{Name: fmt.Sprint("train ", k+1), Duration: 40 * time.Minute, After: inputs, Demand: map[string]int64{"gpu": 1}}
		test := workflow.Task{Name: fmt.Sprint("test ", k+1), Duration: 18 * time.Minute, After: []workflow.Dependency{{Task: train.Name, Bytes: gigabyte}}}
		p.Tasks, tested = append(p.Tasks, train, test), append(tested, workflow.Dependency{Task: test.Name})
	}

	p.Tasks = append(p.Tasks,
		workflow.Task{Name: "report", Duration: 12 * time.Minute, After: tested},
		// A due time is soft: to be late adds to the objective.
		workflow.Task{Name: "bill", Duration: 15 * time.Minute, After: cleaned[2:3], Due: new(50 * time.Minute)},
		workflow.Task{Name: "archive", Duration: 25 * time.Minute, After: cleaned},
	)
	return p
}
