package model

import (
	"math"
	"time"

	"github.com/metasched/metasched/schedule/internal/timing"
)

// A Row holds what [Model.Pair] says of one task on every node.
type Row struct {
	Times, Costs []float64

	err *PairError // the first of all that the row has held
}

// NewRow returns a row for [Model.Fill].
func (m *Model) NewRow() *Row {
	return &Row{Times: make([]float64, m.Nodes), Costs: make([]float64, m.Nodes)}
}

// Fill makes r the row of task i. Large problems spend most of their time here, so it takes
// one short loop for each feature that the problem has, in place of a call for each pair.
func (m *Model) Fill(r *Row, i int) {
	if m.table.times != nil {
		m.table.fill(r, i)
		return
	}
	clear(r.Times)
	m.ruleOut(r.Times, i)
	ordinary := m.fillRunTimes(r.Times, i)
	if ordinary && !m.plain {
		ordinary = m.fillAttempts(r, i)
	}
	for j := 0; !ordinary && j < m.Nodes; j++ {
		var err error
		if r.Times[j], r.Costs[j], err = m.pair(i, j); err != nil && r.err == nil {
			r.err = &PairError{i, j, err}
		}
	}
}

// ruleOut sets the time to +Inf on the nodes that are not open to task i.
func (m *Model) ruleOut(times []float64, i int) {
	if pin, kind := m.spec.Pin.At(i), m.spec.Kind.At(i); m.selective || pin.Set {
		for j := range times {
			if !m.spec.Nodes[j].accepts(kind) || pin.Set && pin.Node != j {
				times[j] = infinity
			}
		}
	}
	for _, need := range m.Needs(i) {
		left, stride := m.Resources.Room.Left, m.Resources.Count
		for j := range times {
			if need.Amount > left[j*stride+need.Resource] {
				times[j] = infinity
			}
		}
	}
}

// fillRunTimes sets the times that are 0. It returns false if one is out of range.
func (m *Model) fillRunTimes(times []float64, i int) bool {
	switch listed, direct := m.spec.Times.At(i), m.spec.Time; {
	case direct != nil:
		for j, t := range times {
			if t != 0 {
				continue
			}
			run, ok := direct(i, j)
			if times[j] = float64(run); !ok {
				times[j] = infinity
			} else if run < 0 || run > exact && !m.plain {
				return false
			}
		}
	case listed != nil:
		for j, run := range listed {
			if times[j] += float64(run); run == Never {
				times[j] = infinity
			} else if run > exact && !m.plain {
				return false
			}
		}
	default:
		duration := float64(m.spec.Duration.At(i))
		for j, speed := range m.speeds {
			run := math.RoundToEven(duration / speed)
			if times[j] += run; run >= exact {
				return false
			}
		}
	}
	return true
}

// exact is the time, of 104 days, up to which a float holds every nanosecond.
const exact = 1 << 53

// fillAttempts turns run times into whole times, and sets the costs. It returns false if a
// figure is out of range.
func (m *Model) fillAttempts(r *Row, i int) bool {
	input, nodes := m.spec.Input.At(i), m.spec.Nodes
	times, costs := r.Times[:len(nodes)], r.Costs[:len(nodes)]
	for j := range costs { // each holds the bytes to fetch, until its cost is known
		costs[j] = float64(input.Bytes)
	}
	for _, j := range input.Holders {
		costs[j] = 0
	}
	for j, run := range times {
		node, bytes := &nodes[j].Timing, costs[j]
		if costs[j] = 0; run == infinity {
			continue
		}
		if m.spec.Cost == nil && !node.Curved() {
			if time, risk := node.Linear(run, bytes); time < exact && risk <= timing.MaxCost {
				times[j], costs[j] = time, significant(m.RiskPrice*risk)*timing.Second
				continue
			}
		}
		var err error
		if times[j], costs[j], err = m.attempt(i, j, time.Duration(run), int64(min(bytes, 1))*input.Bytes); err != nil {
			return false
		}
	}
	return true
}
