// Quickstart schedules a night's batch jobs on three unequal machines.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

func main() {
	// A task's duration is at speed 1. A node of speed 2 takes half as long.
	problem := schedule.Problem{
		Tasks: []schedule.Task{
			{Name: "rotate-logs", Duration: 7 * time.Minute},
			{Name: "send-digests", Duration: 11 * time.Minute},
			{Name: "back-up", Duration: 47 * time.Minute},
			{Name: "thumbnails", Duration: 23 * time.Minute},
			{Name: "bill", Duration: 19 * time.Minute},
			{Name: "reindex", Duration: 38 * time.Minute},
			{Name: "report", Duration: 29 * time.Minute},
			{Name: "train-model", Duration: 80 * time.Minute},
		},
		Nodes: []schedule.Node{{Name: "new", Speed: 4}, {Name: "usual", Speed: 2}, {Name: "old", Speed: 1}},
	}

	// A nil solver is the default one. With zero options it picks its own budget, and
	// gives the same plan on every run.
	ctx := context.Background()
	plan, err := schedule.Solve(ctx, problem, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}
	// No plan can beat the lower bound, so the gap is the most that a better one could gain.
	fmt.Println(plan)

	fifo, err := schedule.FIFO(ctx, problem)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("first come, first served would take", fifo.Makespan)
}
