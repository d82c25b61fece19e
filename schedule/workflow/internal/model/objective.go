package model

import "math"

// unending is the violation of a schedule that reaches the horizon. It is above any other.
const unending = 1e60

// Weights holds the weights of the objective's terms.
type Weights struct {
	Makespan, Response float64
	Risk               float64 // the price of a unit of risk

	Due    bool // whether any task is ever due
	Priced bool // whether any pair or transfer has a price
}

// MakespanAlone reports whether the objective has no other term.
func (w Weights) MakespanAlone() bool { return w.Response == 0 && !w.Due && !w.Priced }

// Price returns what a pair adds to the objective.
func (w *Weights) Price(p Pair) float64 { return w.Risk*p.Risk + p.Cost }

// Tardiness returns what the task adds to the objective by being late, if it finishes at the given time.
func (t *Task) Tardiness(finish int64) float64 { return t.DueWeight * float64(max(finish-t.Due, 0)) }

// IsLate reports whether the task is late if it finishes at the given time.
func (t *Task) IsLate(finish int64) bool { return t.DueWeight > 0 && finish > t.Due }

// Objective returns the objective of a generated schedule, or +Inf if the schedule reaches the horizon.
func (m *Model) Objective(s *Schedule) float64 {
	if s.Makespan >= Horizon {
		return math.Inf(1)
	}

	w := &m.Weights
	sum := w.Makespan * float64(s.Makespan)
	if w.Due || w.Response > 0 {
		for i, finish := range s.Finish {
			sum += w.Response*float64(finish) + m.Tasks[i].Tardiness(finish)
		}
	}
	if w.Priced {
		for _, i := range m.Pending {
			sum += w.Price(m.Pair(m.Row(s, i), s.Node[i])) + m.TransferPrice(s, i, s.Node[i])
		}
	}
	return sum
}

// Score sets the cost and the violation of a generated schedule, whose modes leave the given balance.
func (m *Model) Score(s *Schedule, balance Balance) {
	s.Cost = m.Objective(s)
	s.Overrun = 0
	if s.Makespan >= Horizon {
		s.Violation = unending
		return
	}

	// The worst overrun alone would hide progress on the others. Their sum alone would lead away from a short makespan
	// when all tasks have the same limit.
	if m.deadlines {
		worst := 0.0
		sum := 0.0
		for _, i := range m.Pending {
			overrun := float64(m.Overrun(s, i))
			worst = max(worst, overrun)
			sum += overrun
		}
		s.Overrun = worst + sum/float64(len(m.Pending))
	}
	s.Violation = s.Overrun + m.Overspend(balance)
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
