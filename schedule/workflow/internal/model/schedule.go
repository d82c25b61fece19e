package model

import "slices"

// A Schedule gives each task a machine and times. Until it has been generated, only List, Machine and Mode
// count.
type Schedule struct {
	// List holds the pending tasks, each after its parents.
	List []int

	// These are indexed by task. A task whose Machine is None is unassigned: the generator chooses its machine.
	Machine, Node []int
	Start, Finish []int64

	// Mode is nil unless the model has modes. For a task with a choice, it holds an index into Task.Modes, or None to
	// let the generator choose. For other tasks it means nothing.
	Mode []int

	Makespan int64
	Cost     float64

	// Violation is 0 if the schedule keeps every limit and every budget. It is in nanoseconds, and Overrun is the part
	// of it that comes from the limits. Cost holds no penalty for it.
	Violation, Overrun float64
}

// NewSchedule returns a schedule in which the tasks that have begun are placed, and the others are unassigned.
func (m *Model) NewSchedule() *Schedule {
	n := len(m.Tasks)
	s := &Schedule{
		List:    slices.Clone(m.Pending),
		Machine: slices.Repeat([]int{None}, n),
		Node:    make([]int, n),
		Start:   make([]int64, n),
		Finish:  make([]int64, n),
	}
	if m.HasModes() {
		s.Mode = slices.Repeat([]int{None}, n)
	}
	for _, b := range m.Begun {
		s.Node[b.Task] = b.Node
		s.Start[b.Task] = b.Start
		s.Finish[b.Task] = b.Finish
	}
	return s
}

// CopyFrom makes s, which may be zero, a copy of another schedule, and returns s.
func (s *Schedule) CopyFrom(other *Schedule) *Schedule {
	*s = Schedule{
		List:      append(s.List[:0], other.List...),
		Machine:   append(s.Machine[:0], other.Machine...),
		Node:      append(s.Node[:0], other.Node...),
		Start:     append(s.Start[:0], other.Start...),
		Finish:    append(s.Finish[:0], other.Finish...),
		Mode:      append(s.Mode[:0], other.Mode...),
		Makespan:  other.Makespan,
		Cost:      other.Cost,
		Violation: other.Violation,
		Overrun:   other.Overrun,
	}
	return s
}

// Feasible reports whether a generated schedule breaks no constraint.
func (s *Schedule) Feasible() bool { return s.Violation == 0 && s.Makespan < Horizon }

// Clone returns a copy.
func (s *Schedule) Clone() *Schedule { return new(Schedule).CopyFrom(s) }
