// Testsplit splits a test suite over identical CI machines. Each machine works out the plan
// by itself and runs its own part, so all of them must arrive at the same plan.
package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

// timings is how long each package's tests took last time, in seconds.
var timings = map[string]int{
	"api": 312, "auth": 95, "billing": 247, "cache": 41, "cli": 128, "db": 305, "email": 33,
	"export": 176, "import": 181, "queue": 89, "search": 263, "storage": 204, "ui": 298, "webhooks": 60,
}

// part returns the packages that a shard, from 0, has to test, and how long they take.
//
// Three things make the plan the same everywhere. The tasks are sorted, since a map's order
// is random. The budget is a count, since a time limit buys more on a faster machine. And
// all shards run the same build on the same architecture. The workers may differ.
func part(ctx context.Context, shard, shards, workers int) ([]string, time.Duration, error) {
	problem := schedule.Problem{Nodes: make([]schedule.Node, shards)}
	for _, name := range slices.Sorted(maps.Keys(timings)) {
		duration := time.Duration(timings[name]) * time.Second
		problem.Tasks = append(problem.Tasks, schedule.Task{Name: name, Duration: duration})
	}
	plan, err := schedule.Solve(ctx, problem, nil, metasched.Options{Seed: 1, Evaluations: 5000, Workers: workers})
	if err != nil {
		return nil, 0, err
	}
	var own []string
	for placed := range plan.OnNode(shard) {
		own = append(own, problem.Tasks[placed.Task].Name)
	}
	return own, plan.Loads[shard], nil
}

func main() {
	const shards = 4
	for shard := range shards { // in CI, each machine makes one of these calls
		packages, load, err := part(context.Background(), shard, shards, 1+shard)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("shard %d: %v %v\n", shard, load, packages)
	}
}
