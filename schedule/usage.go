package schedule

import (
	"fmt"
	"maps"
	"slices"
)

// usage is what the tasks of a plan hold of each node's resources. Nil holds nothing.
type usage map[nodeResource]int64

type nodeResource struct {
	node     int
	resource string
}

// left returns what node j has left of a resource.
func (u usage) left(node *Node, j int, resource string) int64 {
	free := max(node.Capacity[resource]-node.Used[resource], 0)
	return free - u[nodeResource{node: j, resource: resource}]
}

func (u usage) fits(task *Task, node *Node, j int) bool {
	for resource, amount := range task.Demand {
		if amount > u.left(node, j, resource) {
			return false
		}
	}
	return true
}

func (u usage) add(task *Task, j int) {
	for resource, amount := range task.Demand {
		u[nodeResource{node: j, resource: resource}] += amount
	}
}

// shortage says what node j lacks for a task that does not fit.
func (u usage) shortage(task *Task, node *Node, j int) string {
	resources := slices.Sorted(maps.Keys(task.Demand))
	isShort := func(resource string) bool { return task.Demand[resource] > u.left(node, j, resource) }
	short := resources[slices.IndexFunc(resources, isShort)]
	return fmt.Sprintf("the task demands %d of %q, and %d of the node's capacity is left",
		task.Demand[short], short, u.left(node, j, short))
}
