package kubernetes

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/metasched/metasched/schedule/place"
)

// reserveRoom takes the pods that are no tasks off their nodes' capacities, and adds the nominal sizes.
func (c *converter) reserveRoom(pods podGroups) {
	isTask := map[*corev1.Pod]bool{}
	for i, pod := range c.Pods {
		if c.Problem.Tasks[i].Daemon {
			isTask[pod] = true
		}
	}
	for _, pod := range pods.daemons {
		if !isTask[pod] {
			capacity := c.Problem.Nodes[c.nodes.index[pod.Spec.NodeName]].Capacity
			for name, amount := range requests(pod) {
				capacity[name] = max(capacity[name]-amount, 0)
			}
		}
	}

	tasksOn := make([][]*place.Task, len(c.Nodes))
	for i := range c.Problem.Tasks {
		if t := &c.Problem.Tasks[i]; t.Current != "" {
			j := c.nodes.index[t.Current]
			tasksOn[j] = append(tasksOn[j], t)
		}
	}
	coming := c.comingDaemons(pods)
	c.addNominees(coming, pods.foreign)
	for j, demands := range coming {
		for _, demand := range demands {
			reserve(&c.Problem.Nodes[j], tasksOn[j], demand)
		}
	}

	for _, size := range nominalSizes {
		c.addNominalSize(size, tasksOn)
	}
}

// addNominees adds to coming the requests of the nominated pods that no free pod outranks. Where only some do, the
// others keep off the nominated pod's node.
func (c *converter) addNominees(coming [][]map[string]int64, foreign []*corev1.Pod) {
	highest := int32(math.MinInt32)
	for i, pod := range c.Pods {
		if isFree(&c.Problem.Tasks[i]) {
			highest = max(highest, helpers.PodPriority(pod))
		}
	}
	for _, pod := range foreign {
		j, known := c.nodes.index[pod.Status.NominatedNodeName]
		switch priority := helpers.PodPriority(pod); {
		case !known || daemonSetOf(pod) != "": // a daemon has its room already
		case priority >= highest:
			coming[j] = append(coming[j], requests(pod))
		default:
			c.filters.promise(j, priority)
		}
	}
}

// reserve takes a demand off a node's capacity as far as that is free, so that it does not make the node overfull.
func reserve(node *place.Node, tasks []*place.Task, demand map[string]int64) {
	for name, amount := range demand {
		free := max(node.Capacity[name]-load(tasks, name), 0)
		node.Capacity[name] -= min(amount, free)
	}
}

// load returns how much of a resource some tasks hold, up to mostAmount.
func load(tasks []*place.Task, resource string) (sum int64) {
	for _, t := range tasks {
		sum = min(sum+t.Demand[resource], mostAmount)
	}
	return sum
}

// A nominalSize is what a pod counts as if it does not request a resource. The amounts are kube-scheduler's.
type nominalSize struct {
	resource, name string
	amount         int64
}

var nominalSizes = [...]nominalSize{{"cpu", "nominal cpu", 100}, {"memory", "nominal memory", 200 << 20}}

// addNominalSize adds a second resource beside the real one, if a task does not request that. Nominal sizes only steer,
// so they make no node overfull, and a new task that they would leave no node for is exempt.
func (c *converter) addNominalSize(size nominalSize, tasksOn [][]*place.Task) {
	tasks, nodes := c.Problem.Tasks, c.Problem.Nodes
	unrequested := func(t place.Task) bool {
		_, has := t.Demand[size.resource]
		return !has
	}
	offered := func(n place.Node) bool { return n.Capacity[size.resource] > 0 }
	if !slices.ContainsFunc(tasks, unrequested) || !slices.ContainsFunc(nodes, offered) {
		return
	}

	for _, t := range tasks {
		t.Demand[size.name] = t.Demand[size.resource]
		if unrequested(t) {
			t.Demand[size.name] = size.amount
		}
	}
	free := make([]int64, len(nodes))
	for j, n := range nodes {
		held := load(tasksOn[j], size.name)
		n.Capacity[size.name] = max(n.Capacity[size.resource], held)
		free[j] = n.Capacity[size.name] - held
	}
	for i, t := range tasks {
		if t.Current == "" && !c.hasRoom(i, t.Demand[size.name], free) {
			delete(t.Demand, size.name)
		}
	}
}

// hasRoom reports whether a node that accepts a task has an amount free.
func (c *converter) hasRoom(task int, amount int64, free []int64) bool {
	for j := range free {
		if free[j] >= amount && c.filters.refuse(task, j) == "" {
			return true
		}
	}
	return false
}
