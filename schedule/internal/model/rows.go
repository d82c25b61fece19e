package model

import (
	"math"
	"time"

	"github.com/metasched/metasched/schedule/internal/timing"
)

// maxExact is the time, of 104 days, up to which a float holds every nanosecond.
const maxExact = 1 << 53

// A Row holds what [Model.Pair] says of one task on every node.
type Row struct {
	Times, Costs []float64

	err *PairError // the first error of any task that the row was filled for
}

// NewRow returns a row for [Model.Fill].
func (m *Model) NewRow() *Row {
	return &Row{Times: make([]float64, m.Nodes), Costs: make([]float64, m.Nodes)}
}

// Fill makes r the row of task i.
func (m *Model) Fill(r *Row, i int) {
	if m.stay == nil {
		m.fill(r, i)
		return
	}
	clear(r.Costs) // fill leaves them alone if pairs have no other cost
	m.fill(r, i)
	for j := range r.Costs {
		r.Costs[j] += m.moveCostOf(i, j)
	}
}

// fill is Fill without the cost of moves. Large problems spend most of their time here, so it takes
// one short loop for each feature that the problem has, in place of a call for each pair.
func (m *Model) fill(r *Row, i int) {
	if m.table.times != nil {
		m.table.fill(r, i)
		return
	}

	clear(r.Times)
	m.ruleOut(r.Times, i)
	inRange := m.fillRunTimes(r.Times, i)
	if inRange && !m.plain {
		inRange = m.fillAttempts(r, i)
	}
	if !inRange {
		m.fillPairByPair(r, i)
	}
}

// fillPairByPair is the slow path of fill, which copes with values of any size and records errors.
func (m *Model) fillPairByPair(r *Row, i int) {
	for j := range m.Nodes {
		var err error
		r.Times[j], r.Costs[j], err = m.pair(i, j)
		if err != nil && r.err == nil {
			r.err = &PairError{Task: i, Node: j, Cause: err}
		}
	}
}

// ruleOut sets the time to +Inf on the nodes that are not open to task i.
func (m *Model) ruleOut(times []float64, i int) {
	pin := m.spec.Pin.At(i)
	if m.restricted || pin.Set {
		kind := m.spec.Kind.At(i)
		for j := range times {
			if !m.spec.Nodes[j].accepts(kind) || !pin.allows(j) {
				times[j] = infinity
			}
		}
	}

	left, stride := m.Resources.Room.Left, m.Resources.Count
	for _, need := range m.Needs(i) {
		for j := range times {
			if need.Amount > left[j*stride+need.Resource] {
				times[j] = infinity
			}
		}
	}
}

// fillRunTimes sets task i's run time on the nodes that are not ruled out, whose times are still 0.
// It returns false if a time needs the slow path.
func (m *Model) fillRunTimes(times []float64, i int) bool {
	if m.spec.Time != nil {
		return m.fillFromFunc(times, i)
	}
	if listed := m.spec.Times.At(i); listed != nil {
		return m.fillFromList(times, listed)
	}
	return m.fillFromSpeeds(times, float64(m.spec.Duration.At(i)))
}

func (m *Model) fillFromFunc(times []float64, i int) bool {
	timeOf := m.spec.Time
	limit := m.maxFastRun()
	for j, t := range times {
		if t != 0 {
			continue
		}
		run, ok := timeOf(i, j)
		switch {
		case !ok:
			times[j] = infinity
		case run < 0 || run > limit:
			return false
		default:
			times[j] = float64(run)
		}
	}
	return true
}

func (m *Model) fillFromList(times []float64, listed []time.Duration) bool {
	limit := m.maxFastRun()
	for j, run := range listed {
		times[j] += float64(run) // +Inf stays +Inf
		if run == Never {
			times[j] = infinity
		} else if run > limit {
			return false
		}
	}
	return true
}

func (m *Model) fillFromSpeeds(times []float64, duration float64) bool {
	for j, speed := range m.speeds {
		run := math.RoundToEven(duration / speed)
		times[j] += run // +Inf stays +Inf
		if run >= maxExact {
			return false
		}
	}
	return true
}

// maxFastRun returns the longest run time that does not need the slow path. Only fillAttempts, which a
// plain model skips, needs run times to be exact.
func (m *Model) maxFastRun() time.Duration {
	if m.plain {
		return Never
	}
	return maxExact
}

// fillAttempts adds transfers and recoveries to the run times, and sets the costs. It returns false
// if a value is out of range.
func (m *Model) fillAttempts(r *Row, i int) bool {
	input := m.spec.Input.At(i)
	nodes := m.spec.Nodes
	times, costs := r.Times[:len(nodes)], r.Costs[:len(nodes)]

	// Until a node's cost is known, its entry holds the bytes that the node has to fetch.
	for j := range costs {
		costs[j] = float64(input.Bytes)
	}
	for _, j := range input.Holders {
		costs[j] = 0
	}

	for j, run := range times {
		node := &nodes[j].Timing
		bytes := costs[j]
		costs[j] = 0
		if run == infinity {
			continue
		}

		if m.spec.Cost == nil && !node.Curved() {
			total, risk := node.Linear(run, bytes)
			if total < maxExact && risk <= timing.MaxCost {
				times[j] = total
				costs[j] = significant(m.RiskPrice*risk) * timing.Second
				continue
			}
		}

		var exactBytes int64 // a float may have rounded them
		if bytes > 0 {
			exactBytes = input.Bytes
		}
		var err error
		times[j], costs[j], err = m.attempt(i, j, time.Duration(run), exactBytes)
		if err != nil {
			return false
		}
	}
	return true
}
