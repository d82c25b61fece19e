package search

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// A PreviousPlan is where and when an earlier plan had the tasks.
type PreviousPlan struct {
	// These are indexed by task. Both are None for a new task, and Machine is None if the task's node is gone.
	Machine []int
	Start   []int64

	// Mode is as in a schedule. It is None for a new task, and if the task's mode is gone.
	Mode []int

	// MovePrice is charged for each task that changes its node or its mode, and for each task that now comes just
	// before a task of its node that it used to start after.
	MovePrice float64
}

// Repairs returns schedules that keep the previous order, and each task's machine if it still can run there. A new task
// takes its turn from its start in the fallback schedule. If tasks are then late, further schedules put the new late
// tasks first, or all the late tasks.
func (p *PreviousPlan) Repairs(m *model.Model, layout *serial.Layout, fallback *model.Schedule) []*model.Schedule {
	space := &Space{model: m, layout: layout}
	w := space.newWorker()
	inOrder := p.repair(w, fallback, nil)

	var late, newAndLate []int
	for _, i := range m.Pending {
		if !m.IsLate(inOrder, i) {
			continue
		}
		late = append(late, i)
		if p.Start[i] == model.None {
			newAndLate = append(newAndLate, i)
		}
	}

	repairs := []*model.Schedule{inOrder}
	if len(newAndLate) > 0 {
		repairs = append(repairs, p.repair(w, fallback, newAndLate))
	}
	if len(late) > 0 {
		repairs = append(repairs, p.repair(w, fallback, late))
	}
	return repairs
}

// TakeOrderFrom makes the order of a repaired schedule the one to keep. A repair may start a task ahead of one that
// has been delayed. If that counted as a move, a search would move other tasks only to undo it.
func (p *PreviousPlan) TakeOrderFrom(repaired *model.Schedule) {
	if repaired.Makespan < model.Horizon {
		p.Start = slices.Clone(repaired.Start)
	}
}

// repair generates the previous plan again, with the urgent tasks and their ancestors ahead of all others.
func (p *PreviousPlan) repair(w *worker, fallback *model.Schedule, urgent []int) *model.Schedule {
	m := w.model
	ahead := make([]bool, len(m.Tasks))
	for _, i := range urgent {
		ahead[i] = true
	}

	s := m.NewSchedule()
	copy(s.Mode, p.Mode)
	for _, i := range slices.Backward(m.Pending) {
		s.Machine[i] = p.Machine[i]
		w.keys[i] = p.Start[i]
		if p.Start[i] == model.None {
			w.keys[i] = fallback.Start[i]
		}
		if ahead[i] {
			w.keys[i] -= model.Horizon
			for _, e := range m.Tasks[i].Parents {
				ahead[e.Task] = true
			}
		}
	}

	w.listByKeys(s)
	w.generator.Generate(s)
	return s
}

// priceOfMoves returns the price of all the moves that lead to a generated schedule. A nil plan charges nothing.
func (p *PreviousPlan) priceOfMoves(m *model.Model, s *model.Schedule) float64 {
	if p == nil || s.Makespan >= model.Horizon {
		return 0
	}

	moved := 0
	lastKept := slices.Repeat([]int{model.None}, len(m.Nodes)) // by node: the latest task that has stayed on it
	for _, i := range s.List {
		j := s.Node[i]
		switch {
		case p.Mode != nil && p.Mode[i] != model.None && p.Mode[i] != s.Mode[i]:
			moved++
		case p.Machine[i] == model.None: // it had no node to keep
		case m.Machines[p.Machine[i]].Node != j:
			moved++
		case s.Finish[i] > s.Start[i]:
			before := lastKept[j]
			overtaken := before != model.None && p.Start[before] > p.Start[i] && s.Start[before] < s.Start[i]
			if overtaken {
				moved++
			}
			lastKept[j] = i
		}
	}
	return p.MovePrice * float64(moved)
}
