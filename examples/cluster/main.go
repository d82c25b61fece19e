// Cluster schedules on nodes as a real scheduler sees them: busy, limited and far from the data. It shows how to read
// a plan, what becomes of tasks that do not fit, and how to draw the plan, which it saves as cluster.svg.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/chart"
)

const gigabyte = 1_000_000_000

var nodes = []schedule.Node{
	{
		// Two slots run two tasks at once. One of them is busy for another 50 s.
		Name:      "store",
		Slots:     2,
		FreeAt:    []time.Duration{50 * time.Second},
		Bandwidth: 0.1 * gigabyte,
		Capacity:  map[string]int64{"disk": 100},
		Used:      map[string]int64{"disk": 60},
	},
	{
		Name:      "gpu",
		Speed:     2,
		Bandwidth: 0.1 * gigabyte,
		Capacity:  map[string]int64{"disk": 30, "gpu": 1},
	},
	{Name: "leaving", Speed: 10, Closed: true},
}

// A demand is held for the whole plan, even after its task has finished. Here that is the disk space of each task's
// output.
var tasks = []schedule.Task{
	{
		// Fetching this input would take 80 s, so the task had better run where the data is.
		Name:     "scan",
		Duration: 70 * time.Second,
		Demand:   map[string]int64{"disk": 20},
		Input:    schedule.Data{Size: 8 * gigabyte, Nodes: []string{"store"}},
	},
	{Name: "train", Duration: 100 * time.Second, Demand: map[string]int64{"disk": 10, "gpu": 1}},
	{Name: "compact", Duration: 25 * time.Second, Pin: "store"},
	{Name: "export", Duration: 40 * time.Second, Demand: map[string]int64{"disk": 20}},

	// There is not room for everything, and the lowest priority yields.
	{Name: "preview", Duration: 10 * time.Second, Demand: map[string]int64{"disk": 25}, Priority: -1},

	// No node lists this resource, so none has any.
	{Name: "transcode", Duration: 10 * time.Second, Demand: map[string]int64{"fpga": 1}},
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	problem := schedule.Problem{Tasks: tasks, Nodes: nodes}
	plan, err := schedule.Solve(ctx, problem, nil, metasched.Options{})
	if err != nil {
		return err
	}

	// A plan refers to tasks and nodes by their indices in the problem.
	fmt.Fprintln(out, "all is done after", plan.Makespan)
	for at := range plan.Placements() {
		fmt.Fprintf(out, "%-9s on %-5s slot %d, from %v to %v\n",
			tasks[at.Task].Name, nodes[at.Node].Name, at.Slot, at.Start, at.Finish)
	}
	for _, unplaced := range plan.Unplaced {
		fmt.Fprintf(out, "%-9s is left out: %v\n", tasks[unplaced.Task].Name, unplaced.Reason)
	}

	fmt.Fprintln(out, "open cluster.svg in a browser")
	return draw(problem, plan)
}

// draw saves a Gantt chart. Package chart draws workflows and placements in the same way.
func draw(problem schedule.Problem, plan schedule.Plan) error {
	timeline, err := chart.FromSchedule(problem, plan)
	if err != nil {
		return err
	}
	var svg bytes.Buffer
	if err := timeline.WriteSVG(&svg); err != nil {
		return err
	}
	return os.WriteFile("cluster.svg", svg.Bytes(), 0o644)
}
