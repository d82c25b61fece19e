package model

import "slices"

// A Schedule gives each task a machine and times. Until it has been generated, only List and Machine count.
type Schedule struct {
	// List holds the pending tasks, each after its parents.
	List []int

	// These are indexed by task. A task whose Machine is None is unassigned: the generator chooses its machine.
	Machine, Node []int
	Start, Finish []int64

	Makespan int64
	Cost     float64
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
		List:     append(s.List[:0], other.List...),
		Machine:  append(s.Machine[:0], other.Machine...),
		Node:     append(s.Node[:0], other.Node...),
		Start:    append(s.Start[:0], other.Start...),
		Finish:   append(s.Finish[:0], other.Finish...),
		Makespan: other.Makespan,
		Cost:     other.Cost,
	}
	return s
}

// Clone returns a copy.
func (s *Schedule) Clone() *Schedule { return new(Schedule).CopyFrom(s) }
