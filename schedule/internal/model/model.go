// Package model is a scheduling problem in the form that the solver works on: indices and
// numbers, with no names. A [Model] is read-only, so goroutines may share it.
//
// Times and costs are float64 nanoseconds. Sums of whole nanoseconds are exact up to
// 104 days, so equal loads compare as equal.
package model

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// None stands for no index, such as the node of a task that is left out.
const None = -1

var infinity = math.Inf(1)

// A Model gives the time and the cost of any task on any node. It keeps a table of them only
// for a small problem, since a large problem's table would not fit in memory.
type Model struct {
	Tasks, Nodes int
	Slots        []Slots // by node
	Resources    Resources
	Summary      Summary
	Thresholds   Thresholds

	// The objective is Makespan·makespan + Response·(sum of finish times) + the costs of the
	// pairs. RiskPrice, in seconds, is what a unit of risk adds to a pair's cost.
	Makespan, Response, RiskPrice float64

	// HasCosts tells whether any pair may have a cost.
	HasCosts bool

	spec       Spec
	speeds     []float64 // by node
	plain      bool      // every pair takes just its run time, and has no cost
	restricted bool      // some node is closed or lists kinds
	table      table

	// See [Model.WithMoveCost].
	stay     []int
	moveCost float64
}

// New looks at every pair once, whatever the clock says. The error, if any, is a [*PairError].
func New(spec Spec, c clock.Clock) (*Model, error) {
	m := &Model{
		Tasks:      spec.Tasks,
		Nodes:      len(spec.Nodes),
		Slots:      spec.Slots,
		Resources:  spec.Resources,
		Thresholds: spec.Thresholds,
		Makespan:   significant(spec.Makespan),
		Response:   significant(spec.Response),
		HasCosts:   spec.Cost != nil,
		spec:       spec,
		speeds:     make([]float64, len(spec.Nodes)),
		plain:      spec.Cost == nil,
	}
	for j := range spec.Nodes {
		node := &spec.Nodes[j]
		m.speeds[j] = node.Timing.Speed()
		if !node.Timing.Plain() {
			m.plain = false
		}
		if node.Closed || node.Kinds != nil {
			m.restricted = true
		}
		if spec.Risk > 0 && node.Timing.Fails() {
			m.HasCosts = true
		}
	}

	summary, err := summarize(m, c.Unstoppable())
	if err != nil {
		return nil, err
	}
	m.Summary = summary
	m.RiskPrice = spec.Risk * m.timeScale()
	m.table = tabulate(m, c)
	return m, nil
}

// significant returns 0 for a weight or a cost below 1e-100. The others are at most about
// 1e100, so no ratio of two overflows. Leaving a term out keeps every bound true.
func significant(value float64) float64 {
	const smallest = 1e-100
	if value < smallest {
		return 0
	}
	return value
}

// MakespanOnly reports whether the objective is the makespan, and nothing but time is scarce.
func (m *Model) MakespanOnly() bool { return m.Resources.Count == 0 && !m.HasCosts && m.Response == 0 }

// Priority returns task i's priority.
func (m *Model) Priority(i int) int { return m.spec.Priority.At(i) }

// Placeable reports whether some node could take task i, if it were the only task.
func (m *Model) Placeable(i int) bool { return m.Summary.Fastest[i] < infinity }

// Usable reports whether node j could take some task.
func (m *Model) Usable(j int) bool { return m.Summary.Slowness[j] > 0 }

// timeScale returns τ, in seconds: the value that the objective's two time terms would have
// if every task ran at its fastest and all slots were equally full, or 1 if that is 0.
func (m *Model) timeScale() float64 {
	var work, longest, tasks float64
	for _, t := range m.Summary.Fastest {
		if t < infinity {
			work += t
			longest = max(longest, t)
			tasks++
		}
	}
	if work == 0 {
		return 1
	}

	slots := 0.0
	for j := range m.Nodes {
		if m.Usable(j) {
			slots += float64(m.Slots[j].Count)
		}
	}
	makespan := max(work/slots, longest)
	response := work * (max(tasks/slots, 1) + 1) / 2
	if scale := m.spec.Makespan*makespan + m.spec.Response*response; scale > 0 {
		return scale / timing.Second
	}
	return 1
}
