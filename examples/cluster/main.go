// Cluster schedules on nodes as a real scheduler sees them: busy, limited and far from
// the data. It also shows what becomes of tasks that do not fit.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

const gigabyte = 1_000_000_000

func main() {
	nodes := []schedule.Node{
		// Two slots run two tasks at once. One of them is busy for another 50 s.
		{Name: "store", Slots: 2, FreeAt: []time.Duration{50 * time.Second}, Bandwidth: 0.1 * gigabyte,
			Capacity: map[string]int64{"disk": 100}, Used: map[string]int64{"disk": 60}},
		{Name: "gpu", Speed: 2, Bandwidth: 0.1 * gigabyte, Capacity: map[string]int64{"disk": 30, "gpu": 1}},
		{Name: "leaving", Speed: 10, Closed: true},
	}

	// A demand is held for the whole plan, even after its task has finished. Here that is
	// the disk space of each task's output.
	disk := func(amount int64) map[string]int64 { return map[string]int64{"disk": amount} }
	tasks := []schedule.Task{
		// Fetching this input would take 80 s, so it had better run where the data is.
		{Name: "scan", Duration: 70 * time.Second, Demand: disk(20), Input: schedule.Data{Size: 8 * gigabyte, Nodes: []string{"store"}}},
		{Name: "train", Duration: 100 * time.Second, Demand: map[string]int64{"disk": 10, "gpu": 1}},
		{Name: "compact", Duration: 25 * time.Second, Pin: "store"},
		{Name: "export", Duration: 40 * time.Second, Demand: disk(20)},
		// There is not room for everything, and the lowest priority yields.
		{Name: "preview", Duration: 10 * time.Second, Demand: disk(25), Priority: -1},
		// No node lists this resource, so none has any.
		{Name: "transcode", Duration: 10 * time.Second, Demand: map[string]int64{"fpga": 1}},
	}

	plan, err := schedule.Solve(context.Background(), schedule.Problem{Tasks: tasks, Nodes: nodes}, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("all is done after", plan.Makespan)
	for at := range plan.Placements() {
		fmt.Printf("%-9s on %-5s slot %d, from %v to %v\n", tasks[at.Task].Name, nodes[at.Node].Name, at.Slot, at.Start, at.Finish)
	}
	for _, out := range plan.Unplaced {
		fmt.Printf("%-9s is left out: %v\n", tasks[out.Task].Name, out.Reason)
	}
}
