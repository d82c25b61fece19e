package search

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// A PreviousPlan is where and when an earlier plan had the tasks.
type PreviousPlan struct {
	// By task. Machine is None for a task that is new, or whose node is gone.
	Machine []int
	Start   []int64

	// Price is charged for each task that changes its node, and for each that now comes just before
	// one of its node that it used to start after.
	Price float64
}

// Repairs returns schedules that keep each task's machine, if it still can, and the earlier order. A task that has no earlier
// start takes that of the given schedule. If tasks are then late, further schedules put the new ones of those first, or all.
func (h *PreviousPlan) Repairs(m *model.Model, layout *serial.Layout, fallback *model.Schedule) []*model.Schedule {
	w := (&Space{model: m, layout: layout}).newWorker()
	repair := func(first func(i int) bool) *model.Schedule {
		s, ahead := m.NewSchedule(), make([]bool, len(m.Tasks))
		for _, i := range slices.Backward(m.Pending) {
			if w.keys[i], s.Machine[i] = h.Start[i], h.Machine[i]; h.Start[i] == model.None {
				w.keys[i] = fallback.Start[i]
			}
			if ahead[i] = first(i) || slices.ContainsFunc(m.Tasks[i].Children, func(e model.Edge) bool { return ahead[e.Task] }); ahead[i] {
				w.keys[i] -= model.Horizon
			}
		}
		w.listByKeys(s)
		w.generator.Generate(s)
		return s
	}
	repairs := []*model.Schedule{repair(func(int) bool { return false })}
	late := func(i int) bool { return m.Tasks[i].DueWeight > 0 && repairs[0].Finish[i] > m.Tasks[i].Due }
	for _, first := range []func(int) bool{func(i int) bool { return late(i) && h.Start[i] == model.None }, late} {
		if slices.ContainsFunc(m.Pending, first) {
			repairs = append(repairs, repair(first))
		}
	}
	return repairs
}

// price returns that of a generated schedule's moves. A nil previous charges nothing.
func (h *PreviousPlan) price(m *model.Model, s *model.Schedule) float64 {
	if h == nil || s.Makespan >= model.Horizon {
		return 0
	}
	moves, last := 0, slices.Repeat([]int{model.None}, len(m.Nodes))
	for _, i := range s.List {
		switch j := s.Node[i]; {
		case h.Machine[i] == model.None:
		case m.Machines[h.Machine[i]].Node != j:
			moves++
		case s.Finish[i] > s.Start[i]:
			if before := last[j]; before != model.None && h.Start[before] > h.Start[i] && s.Start[before] < s.Start[i] {
				moves++
			}
			last[j] = i
		}
	}
	return h.Price * float64(moves)
}
