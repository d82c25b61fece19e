package main

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func runsOf(makespans ...float64) []answer {
	var runs []answer
	for _, makespan := range makespans {
		runs = append(runs, answer{makespan: makespan, bound: 90, elapsed: time.Second, moves: 500})
	}
	return runs
}

func TestSummaryOfKnownRuns(t *testing.T) {
	recorded := instance{record: record{lpBound: 100, bestKnown: 102}}
	s := group{results: []result{
		newResult(recorded, [][]answer{runsOf(102.0004, 104), {{makespan: math.Inf(1)}}}),
		newResult(instance{}, [][]answer{runsOf(200, 204), {{makespan: 200, bound: 200.0001, optimal: true}}}),
	}}

	ours := s.summarize(0)
	assert.InDelta(t, 2, ours.gap.Value, 1e-3, "the seeds' means are 1% and 3%")
	assert.InDelta(t, 12.706, ours.gap.Margin, 1e-2)
	assert.InDelta(t, 4, ours.worstGap, 1e-9)
	assert.InDelta(t, 500, ours.moveRate, 1e-9)
	assert.Equal(t, []share{{1, 2}, {1, 1}, {0, 1}, {0, 1}}, []share{ours.recordRuns, ours.recordBest, ours.recordMean, ours.recordBeaten})
	assert.Equal(t, share{1, 2}, ours.optimal)
	assert.InDelta(t, 4, ours.excess, 1e-9)
	assert.InDelta(t, (0+200.0/102+0+2)/4, ours.aboveBest.mean, 1e-3, "the first instance's best is its record")
	assert.InDelta(t, 2, ours.aboveBest.worst, 1e-9)
	assert.InDelta(t, 100*(204.0/90-1), ours.proven.worst, 1e-9)

	assert.Equal(t, share{1, 2}, s.summarize(1).solved)
}
