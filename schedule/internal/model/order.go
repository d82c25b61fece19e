package model

import (
	"cmp"
	"iter"
	"slices"
)

// AllTasks returns the tasks in their own order.
func (m *Model) AllTasks() []int {
	all := make([]int, m.Tasks)
	for i := range all {
		all[i] = i
	}
	return all
}

// ByPriority returns the tasks from the highest priority down. Within a priority, tasks with
// a larger key come first, and tasks with equal keys keep their own order. keys may be nil.
func (m *Model) ByPriority(keys Column[float64]) []int {
	order := m.AllTasks()
	priority := m.spec.Priority
	if priority == nil && keys == nil {
		return order
	}
	slices.SortFunc(order, func(a, b int) int {
		if priority.At(a) != priority.At(b) {
			return cmp.Compare(priority[b], priority[a])
		}
		return cmp.Or(cmp.Compare(keys.At(b), keys.At(a)), a-b)
	})
	return order
}

// Levels splits an order from [Model.ByPriority] into runs of tasks with the same priority.
func (m *Model) Levels(order []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		start := 0
		for end := 1; end <= len(order); end++ {
			levelGoesOn := end < len(order) && m.Priority(order[end]) == m.Priority(order[start])
			if levelGoesOn {
				continue
			}
			if !yield(order[start:end]) {
				return
			}
			start = end
		}
	}
}
