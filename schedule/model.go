package schedule

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"time"
)

// Inside the package, times and costs are float64 nanoseconds. Sums of whole
// nanoseconds are exact up to 104 days, so equal loads compare as equal.
const second = float64(time.Second)

// none is the node of a task that is left out.
const none = -1

var infinity = math.Inf(1)

// A model is a valid Problem with its names resolved. It answers what a task costs
// on a node and keeps no table of the answers, which for a large problem would not
// fit in memory.
type model struct {
	Problem
	makespanWeight float64
	riskPrice      float64 // Risk·τ in seconds; the survey sets it

	all     []int   // every task
	pin     []int   // of each task, or none
	holders [][]int // of each task's input
	slots   []slotOrder
	traits  []traits
	demands

	risky bool                  // whether risk counts, and some pair can fail
	bare  bool                  // a pair depends on nothing but its run time, and has no cost
	fault atomic.Pointer[error] // the first bad answer of a user's func
}

func newModel(p Problem) (*model, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	m := &model{
		Problem:        p,
		makespanWeight: *cmp.Or(p.Objective.Makespan, new(1.0)),
		all:            make([]int, len(p.Tasks)),
		pin:            make([]int, len(p.Tasks)),
		holders:        make([][]int, len(p.Tasks)),
		demands:        newDemands(p),
	}
	m.bare = m.resources == 0 && p.Objective.Cost == nil
	index := make(map[string]int, len(p.Nodes))
	for j := range p.Nodes {
		node := &p.Nodes[j]
		if node.Name != "" {
			index[node.Name] = j
		}
		m.slots, m.traits = append(m.slots, newSlotOrder(node, len(p.Tasks))), append(m.traits, traitsOf(node))
		m.risky = m.risky || p.Objective.Risk > 0 && (node.Failures.FailureRate > 0 || node.Bandwidth > 0 && node.Link.FailureRate > 0)
		m.bare = m.bare && !node.Closed && len(node.Kinds) == 0 && node.Bandwidth == 0 && node.Failures.FailureRate == 0
	}
	for i := range p.Tasks {
		task := &p.Tasks[i]
		m.all[i], m.pin[i] = i, none
		if task.Pin != "" {
			m.pin[i], m.bare = index[task.Pin], false
		}
		for _, name := range task.Input.Nodes {
			if j, ok := index[name]; ok {
				m.holders[i] = append(m.holders[i], j)
			}
		}
	}
	return m, nil
}

// hasPairCosts reports whether the objective has terms that belong to pairs.
func (m *model) hasPairCosts() bool { return m.risky || m.Objective.Cost != nil }

// byPriority returns the tasks from the highest priority down. Within a priority
// they are in the order that tie gives, and then in their own.
func (m *model) byPriority(tie func(a, b int) int) []int {
	order := slices.Clone(m.all)
	priority := make([]int, len(m.Tasks)) // a Task is too large to sort by
	for i := range order {
		priority[i] = m.Tasks[i].Priority
	}
	slices.SortFunc(order, func(a, b int) int {
		if priority[a] != priority[b] {
			return cmp.Compare(priority[b], priority[a])
		}
		return cmp.Or(tie(a, b), a-b)
	})
	return order
}

// asGiven is the tie-break that keeps tasks in their own order.
func asGiven(_, _ int) int { return 0 }

// descending is the tie-break that puts the task with the larger figure first.
func descending(figures []float64) func(a, b int) int {
	return func(a, b int) int { return cmp.Compare(figures[b], figures[a]) }
}
