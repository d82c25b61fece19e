package main

import (
	"math"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

func smallMIP(t *testing.T, unit time.Duration) mip {
	t.Helper()
	p, err := schedule.FromMatrix([][]float64{{3, 4}, {4, math.Inf(1)}}, unit)
	require.NoError(t, err)
	return newMIP(p)
}

func TestModelText(t *testing.T) {
	assert.Equal(t, "minimize makespan: c subject to task0: + x0_0 + x0_1 = 1 task1: + x1_0 = 1 "+
		"node0: + 3 x0_0 + 4 x1_0 - c <= 0 node1: + 4 x0_1 - c <= 0 binary x0_0 x0_1 x1_0 general c end",
		strings.Join(strings.Fields(string(smallMIP(t, time.Second).text())), " "))
	assert.NotContains(t, string(smallMIP(t, time.Millisecond).text()), "general")
}

func TestAnAnswerIsRescored(t *testing.T) {
	m := smallMIP(t, time.Second)
	a, err := m.readAnswer(t.Context(), "Time limit reached\nFeasible\nObjective 1\nc 1\nx0_0 0.9999999\nx0_1 1e-07\nx1_0 1\n", "")
	require.NoError(t, err)
	assert.InDelta(t, 7, a.makespan, 0)
	assert.False(t, a.optimal)

	a, err = m.readAnswer(t.Context(), "Time limit reached\nNone\n", "  Dual bound  3.5\n")
	require.NoError(t, err)
	assert.Equal(t, answer{makespan: math.Inf(1), bound: 3.5}, a)

	_, err = m.readAnswer(t.Context(), "Optimal\nFeasible\nx0_0 1\n", "")
	assert.ErrorContains(t, err, "leaves out task 1")
}

func TestHighsProvesTheOptimum(t *testing.T) {
	if _, err := exec.LookPath(highsName); err != nil {
		t.Skip("highs is not on the PATH")
	}
	for _, unit := range []time.Duration{time.Second, time.Microsecond} {
		a, err := solveWithHighs(t.Context(), smallMIP(t, unit).Problem, metasched.Options{Time: time.Minute, Workers: 2})
		require.NoError(t, err)
		assert.Equal(t, []int{1, 0}, a.assignment)
		assert.InEpsilon(t, 4*unit.Seconds(), a.bound, 1e-6)
		assert.True(t, a.optimal)
	}
}
