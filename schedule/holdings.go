package schedule

import (
	"fmt"
	"maps"
	"slices"
)

// holdings is what the tasks of a plan hold of each node's resources. Nil holds nothing.
type holdings map[holding]int64

type holding struct {
	node     int
	resource string
}

// left returns what node j has left of a resource.
func (h holdings) left(node *Node, j int, resource string) int64 {
	return max(node.Capacity[resource]-node.Used[resource], 0) - h[holding{j, resource}]
}

func (h holdings) fit(task *Task, node *Node, j int) bool {
	for resource, amount := range task.Demand {
		if amount > h.left(node, j, resource) {
			return false
		}
	}
	return true
}

func (h holdings) add(task *Task, j int) {
	for resource, amount := range task.Demand {
		h[holding{j, resource}] += amount
	}
}

// shortage says what node j lacks for a task that does not fit.
func (h holdings) shortage(task *Task, node *Node, j int) string {
	resources := slices.Sorted(maps.Keys(task.Demand))
	short := resources[slices.IndexFunc(resources, func(r string) bool { return task.Demand[r] > h.left(node, j, r) })]
	return fmt.Sprintf("the task demands %d of %q, and %d of the node's capacity is left", task.Demand[short], short, h.left(node, j, short))
}
