package bound

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// mostClasses is how many classes of task, with the fewest nodes, are each a condition of their own.
const mostClasses = 32

// payForRestrictions pays for the nodes that tasks need because they can use only some: by their selectors and cards,
// or by their size. It reports whether it paid anything.
func (c *covering) payForRestrictions() bool {
	m := c.model
	before := c.paid

	var classes []*model.Class
	tasksOf := map[*model.Class][]int{}
	for _, i := range c.tasks {
		if class := m.Tasks[i].Class; class.Len() < len(m.Nodes) {
			if tasksOf[class] == nil {
				classes = append(classes, class)
			}
			tasksOf[class] = append(tasksOf[class], i)
		}
	}
	slices.SortStableFunc(classes, func(a, b *model.Class) int { return a.Len() - b.Len() })
	for _, class := range classes[:min(len(classes), mostClasses)] {
		c.payForTasks(tasksOf[class], class.Has)
	}

	for _, i := range c.largestTasks() {
		c.payForTasks([]int{i}, func(j int) bool { return m.CouldHold(i, j) })
	}
	return c.paid > before
}

// largestTasks returns the task that needs most of each resource, for at most mostClasses resources.
func (c *covering) largestTasks() (tasks []int) {
	largest := slices.Repeat([]int{model.None}, c.model.Resources)
	amounts := make([]int64, c.model.Resources)
	for _, i := range c.tasks {
		for _, n := range c.model.Tasks[i].Needs {
			if n.Amount > amounts[n.Resource] {
				amounts[n.Resource] = n.Amount
				largest[n.Resource] = i
			}
		}
	}
	tasks = slices.DeleteFunc(largest, func(i int) bool { return i == model.None })
	return tasks[:min(len(tasks), mostClasses)]
}

// payForTasks pays for the optional nodes that some tasks need, among those that take them and those that they are on.
// Each of those nodes has the cost of the cheapest taken off its own.
func (c *covering) payForTasks(tasks []int, takes func(node int) bool) {
	usable := make([]bool, len(c.model.Nodes))
	for _, i := range tasks {
		if t := &c.model.Tasks[i]; !t.IsNew() && !c.mustLeave(t) {
			usable[t.Current] = true
		}
	}
	needed := 1
	for j := range usable {
		usable[j] = usable[j] || takes(j)
		if usable[j] && c.certain[j] {
			needed = 0
		}
	}

	nodes := slices.DeleteFunc(slices.Clone(c.optional), func(j int) bool { return !usable[j] })
	cheapest := math.Inf(1)
	for _, j := range nodes {
		cheapest = min(cheapest, c.costs[j])
	}
	if len(nodes) == 0 || cheapest == 0 {
		return
	}
	needed = max(needed, c.nodesByVolume(nodes, c.unmetDemand(tasks, usable)))
	if needed == 0 {
		return
	}

	c.paid += cheapest * float64(needed)
	for _, j := range nodes {
		c.costs[j] -= cheapest
	}
}
