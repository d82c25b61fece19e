// Gantt draws a plan as a picture, with a row for each slot and a bar for each task. It
// shows how to read where and when a task runs.
//
//	go run ./examples/gantt > plan.svg
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	problem := schedule.Problem{Nodes: []schedule.Node{
		{Name: "new", Speed: 3},
		{Name: "usual", Speed: 1.5, Slots: 2},
		{Name: "old", Speed: 1, FreeAt: []time.Duration{4 * time.Minute}},
	}}
	for i, minutes := range []time.Duration{14, 9, 31, 18, 12, 25, 8, 21, 11, 16, 27, 44} {
		problem.Tasks = append(problem.Tasks, schedule.Task{Name: fmt.Sprint("job ", i+1), Duration: minutes * time.Minute})
	}

	fifo, err := schedule.FIFO(ctx, problem)
	if err != nil {
		return err
	}
	plan, err := schedule.Solve(ctx, problem, nil, metasched.Options{})
	if err != nil {
		return err
	}

	c := chart{longest: fifo.Makespan}
	c.add(fmt.Sprint("First come, first served: ", fifo.Makespan.Round(time.Second)), problem, fifo)
	c.add(fmt.Sprintf("schedule.Solve: %v, proven within %.1f%% of the optimum", plan.Makespan.Round(time.Second), 100*plan.Gap()), problem, plan)
	_, err = io.WriteString(w, c.svg())
	return err
}
