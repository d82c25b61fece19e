package model

import (
	"math"
	"slices"
)

// A Schedule gives each task a machine and times. Before it is generated, only List and Machine count.
type Schedule struct {
	// List holds the pending tasks, each after its parents.
	List []int

	// By task. A Machine of None leaves the choice to the generator.
	Machine, Node []int
	Start, Finish []int64

	Makespan int64
	Cost     float64
}

// NewSchedule returns one that has the tasks that have begun, and leaves the machines of the others open.
func (m *Model) NewSchedule() *Schedule {
	n := len(m.Tasks)
	s := &Schedule{
		List: slices.Clone(m.Pending), Machine: slices.Repeat([]int{None}, n), Node: make([]int, n),
		Start: make([]int64, n), Finish: make([]int64, n),
	}
	for _, b := range m.Begun {
		s.Node[b.Task], s.Start[b.Task], s.Finish[b.Task] = b.Node, b.Start, b.Finish
	}
	return s
}

// CopyFrom makes s, which may be zero, a copy of another, and returns it.
func (s *Schedule) CopyFrom(other *Schedule) *Schedule {
	*s = Schedule{
		append(s.List[:0], other.List...), append(s.Machine[:0], other.Machine...), append(s.Node[:0], other.Node...),
		append(s.Start[:0], other.Start...), append(s.Finish[:0], other.Finish...), other.Makespan, other.Cost,
	}
	return s
}

// Clone returns a copy.
func (s *Schedule) Clone() *Schedule { return new(Schedule).CopyFrom(s) }

// Weights are those of the objective's terms.
type Weights struct {
	Makespan, Response float64
	Risk               float64 // the price of a unit

	// Whether any task is ever due, and whether any pair or transfer has a price.
	Due, Priced bool
}

// MakespanAlone reports whether the objective has no other term.
func (w Weights) MakespanAlone() bool { return w.Response == 0 && !w.Due && !w.Priced }

// Price returns what a pair adds to the objective.
func (w *Weights) Price(p Pair) float64 { return w.Risk*p.Risk + p.Cost }

// Objective returns that of a generated schedule, or +Inf if it reaches the horizon.
func (m *Model) Objective(s *Schedule) float64 {
	if s.Makespan >= Horizon {
		return math.Inf(1)
	}
	w := &m.Weights
	sum := w.Makespan * float64(s.Makespan)
	if w.Due || w.Response > 0 {
		for i, finish := range s.Finish {
			sum += w.Response*float64(finish) + m.Tasks[i].DueWeight*float64(max(finish-m.Tasks[i].Due, 0))
		}
	}
	if w.Priced {
		for _, i := range m.Pending {
			sum += w.Price(m.Pair(i, s.Node[i])) + m.TransferPrice(s, i, s.Node[i])
		}
	}
	return sum
}

// TransferPrice returns what the risk of bringing a task's data to a node adds to the objective.
func (m *Model) TransferPrice(s *Schedule, task, node int) float64 {
	if !m.Transfers || m.Weights.Risk == 0 {
		return 0
	}
	sum := 0.0
	for _, e := range m.Tasks[task].Parents {
		if s.Node[e.Task] != node {
			_, risk := m.Nodes[node].Timing.Transfer(e.Bytes)
			sum += risk
		}
	}
	return m.Weights.Risk * sum
}
