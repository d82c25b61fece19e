// Pack places a shop's services on the cheapest nodes that will hold them. It shows rules for groups of tasks, shared
// GPUs, and how a plan explains the tasks that it leaves out.
package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

func size(cores, gigabytes int64) map[string]int64 {
	return map[string]int64{"cpu": cores, "memory": gigabytes}
}

// nodes returns two plain nodes in each of three zones, and one with GPUs that costs as much as three of them.
func nodes() []place.Node {
	var nodes []place.Node
	for _, zone := range []string{"a", "b", "c"} {
		labels := map[string]string{"zone": zone}
		nodes = append(nodes,
			place.Node{Name: zone + "1", Capacity: size(16, 64), Labels: labels},
			place.Node{Name: zone + "2", Capacity: size(16, 64), Labels: labels},
		)
	}
	return append(nodes, place.Node{
		Name:     "gpu",
		Capacity: size(32, 256),
		Labels:   map[string]string{"zone": "a"},
		Devices:  []place.Device{{Model: "T4"}, {Model: "T4"}},
		Cost:     new(3.0),
	})
}

// replicas returns copies of a task, with the label by which the rules find them.
func replicas(app string, count int, task place.Task) []place.Task {
	task.Labels = map[string]string{"app": app}
	var tasks []place.Task
	for k := range count {
		task.Name = fmt.Sprint(app, "-", k)
		tasks = append(tasks, task)
	}
	return tasks
}

func tasks() []place.Task {
	wholeCard := place.DeviceDemand{Count: 1}
	thirdOfACard := place.DeviceDemand{Count: 1, Share: 330} // in thousandths
	return slices.Concat(
		// A task that is already on a node stays there, unless the objective allows moves.
		replicas("legacy", 1, place.Task{Demand: size(4, 8), Current: "b2"}),
		replicas("db", 3, place.Task{Demand: size(6, 40), Priority: 1}),
		replicas("web", 6, place.Task{Demand: size(3, 4)}),
		replicas("cache", 1, place.Task{Demand: size(1, 16)}),
		replicas("ranker", 3, place.Task{Demand: size(1, 8), Devices: thirdOfACard}),
		replicas("trainer", 2, place.Task{Demand: size(2, 16), Devices: wholeCard, Priority: -1}),
	)
}

var rules = []place.Rule{
	// The Key is the label that groups nodes. Without one, each node stands alone.
	{Name: "one db a zone", Kind: place.Apart, Tasks: place.Match("app", "db"), Key: "zone"},
	{Name: "web in all zones", Kind: place.Spread, Tasks: place.Match("app", "web"), Key: "zone"},
	{Name: "cache by a db", Kind: place.Together, Tasks: place.Match("app", "cache"), Others: place.Match("app", "db")},

	// The rankers leave only one card, and one trainer is of no use without the other.
	{Name: "the training gang", Kind: place.AllOrNothing, Tasks: place.Match("app", "trainer")},
}

func main() {
	problem := place.Problem{Tasks: tasks(), Nodes: nodes(), Rules: rules}
	plan, err := place.Solve(context.Background(), problem, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}

	for j, node := range problem.Nodes {
		var names []string
		for i := range plan.OnNode(j) {
			names = append(names, problem.Tasks[i].Name)
		}
		fmt.Printf("%-3s %v\n", node.Name, names)
	}

	// The summary has the cost, its lower bound, and the reason for each task that is left out.
	fmt.Println(plan)
}
