package model

import (
	"fmt"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/timing"
)

// A PairError reports that the time or the cost of one pair is out of range.
type PairError struct {
	Task, Node int
	Cause      error
}

func (e *PairError) Error() string {
	return fmt.Sprintf("task %d on node %d: %v", e.Task, e.Node, e.Cause)
}

// Pair returns the time of task i on node j, and what the pair adds to the objective. The time
// is +Inf if the task may not run there even alone.
func (m *Model) Pair(i, j int) (time, cost float64) {
	time, cost, _ = m.pair(i, j) // New has seen every error
	return time, cost + m.moveCostOf(i, j)
}

func (m *Model) pair(i, j int) (time, cost float64, err error) {
	permitted := m.spec.Nodes[j].accepts(m.spec.Kind.At(i)) && m.spec.Pin.At(i).allows(j)
	if !permitted || !m.Resources.Room.Fits(j, m.Needs(i)) {
		return infinity, 0, nil
	}

	run, ok, err := m.runTime(i, j)
	if !ok {
		return infinity, 0, err
	}
	if m.plain {
		return float64(run), 0, nil
	}

	input := m.spec.Input.At(i)
	if slices.Contains(input.Holders, j) {
		input.Bytes = 0
	}
	return m.attempt(i, j, run, input.Bytes)
}

// attempt returns the time and the cost of a pair, given its run time and the bytes to fetch.
func (m *Model) attempt(i, j int, run time.Duration, bytes int64) (time, cost float64, err error) {
	attempt, ok, err := m.spec.Nodes[j].Timing.Attempt(run, bytes)
	if !ok {
		return infinity, 0, err
	}
	if m.spec.Cost != nil {
		cost = m.spec.Cost(i, j)
		inRange := cost >= 0 && cost <= timing.MaxCost // tested here to spare each pair a call
		if !inRange {
			return infinity, 0, timing.CheckCost(cost)
		}
	}
	return float64(attempt.Time), significant(m.RiskPrice*attempt.Risk+cost) * timing.Second, nil
}

// runTime returns the time of a pair without its transfer and recoveries, or false if it cannot run.
func (m *Model) runTime(i, j int) (time.Duration, bool, error) {
	if m.spec.Time != nil {
		run, ok := m.spec.Time(i, j)
		if ok && run < 0 {
			return 0, false, timing.CheckRun(run)
		}
		return run, ok, nil
	}
	if times := m.spec.Times.At(i); times != nil {
		return times[j], times[j] != Never, nil
	}
	run, err := m.spec.Nodes[j].Timing.Run(m.spec.Duration.At(i))
	return run, err == nil, err
}
