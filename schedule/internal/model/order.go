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

// ByPriority returns the tasks from the highest priority down. Within a priority, those
// with the larger figure come first, and then they keep their own order. figures may be nil.
func (m *Model) ByPriority(figures Column[float64]) []int {
	order, priority := m.AllTasks(), m.spec.Priority
	if priority == nil && figures == nil {
		return order
	}
	slices.SortFunc(order, func(a, b int) int {
		if priority.At(a) != priority.At(b) {
			return cmp.Compare(priority[b], priority[a])
		}
		return cmp.Or(cmp.Compare(figures.At(b), figures.At(a)), a-b)
	})
	return order
}

// Levels splits an order of [Model.ByPriority] into the runs of one priority.
func (m *Model) Levels(order []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for start, end := 0, 1; start < len(order); end++ {
			if end == len(order) || m.Priority(order[end]) != m.Priority(order[start]) {
				if !yield(order[start:end]) {
					return
				}
				start = end
			}
		}
	}
}
