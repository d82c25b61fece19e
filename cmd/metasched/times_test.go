package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/etc"
)

func solve(ctx context.Context, input string, args ...string) (out, progress string, err error) {
	var stdout, stderr bytes.Buffer
	err = run(ctx, args, streams{strings.NewReader(input), &stdout, &stderr, true})
	return stdout.String(), stderr.String(), err
}

func solveJSON(ctx context.Context, t *testing.T, input string, args ...string) (r report) {
	t.Helper()
	out, _, err := solve(ctx, input, append([]string{"-json"}, args...)...)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(out), &r))
	return r
}

func TestEverySolverReportsAPlanThatAddsUp(t *testing.T) {
	matrix, err := etc.ReadFile("testdata/render.csv", etc.ReadOptions{})
	require.NoError(t, err)
	for _, solver := range slices.AppendSeq(slices.Collect(maps.Keys(solvers)), maps.Keys(heuristics)) {
		r := solveJSON(t.Context(), t, "", "-solver", solver, "-time", "0", "testdata/render.csv")
		loads := make([]float64, 3)
		for i, j := range r.Assignment {
			loads[j] += matrix.Times[i][j]
		}
		assert.Equal(t, slices.Max(loads), r.Makespan, solver)
		assert.Positive(t, r.Bound, solver)
		assert.LessOrEqual(t, r.Bound, r.Makespan, solver)
	}
}

func TestTimesOfAnySizeKeepTheirUnit(t *testing.T) {
	for exponent, unit := range map[string]float64{"e-12": 1e-12, "": 1, "e25": 1e25} {
		input := strings.ReplaceAll("3 2\n3#\n1e99\n5#\n4#\n2#\n9#\n", "#", exponent)
		r := solveJSON(t.Context(), t, input, "-time", "0", "-")
		assert.Equal(t, []int{0, 1, 0}, r.Assignment)
		assert.InEpsilon(t, 5*unit, r.Makespan, 1e-12)
		assert.InEpsilon(t, 5*unit, r.Bound, 1e-12)
	}
}

func TestExtremeTimes(t *testing.T) {
	for input, want := range map[string]float64{
		"1e308,1e308\n1e308,1e308\n": 1e308,
		"1e308,1\n2,1e308\n":         2,
		"1e308,-\n3,5e-324\n":        1e308,
		"5e-324,1\n5e-324,1e308\n":   1e-323,
		"0,0\n0,1e308\n":             0,
	} {
		for _, solver := range []string{"default", "minmin"} {
			r := solveJSON(t.Context(), t, input, "-solver", solver, "-time", "0", "-")
			assert.Equal(t, want, r.Makespan, input)
			assert.LessOrEqual(t, r.Bound, want, input)
			_, _, err := solve(t.Context(), input, "-solver", solver, "-time", "0", "-")
			assert.NoError(t, err, input)
		}
	}
	_, _, err := solve(t.Context(), "2 1\n1e308\n1e308\n", "-time", "0", "-")
	assert.ErrorContains(t, err, "the times on node 0 add up to more than")
}

func TestTransposeTakesRowsAsNodes(t *testing.T) {
	r := solveJSON(t.Context(), t, "machine,x,y,z\na,4,9,3\nb,9,6,8\n", "-transpose", "-time", "0", "-")
	assert.Equal(t, []int{0, 1, 0}, r.Assignment)
	assert.Equal(t, []float64{7, 6}, r.Loads)
	assert.Equal(t, []string{"x", "y", "z"}, r.Tasks)
	assert.Equal(t, []string{"a", "b"}, r.Nodes)
}

func TestNothingIsAllocatedPerTask(t *testing.T) {
	const tasks = 10_000
	times := slices.Repeat([][]float64{{3}}, tasks)
	r := report{Assignment: make([]int, tasks), Loads: []float64{3 * tasks}, Makespan: 3 * tasks}
	assert.Less(t, testing.AllocsPerRun(1, func() {
		scaleOf(times).problem(times)
		require.NoError(t, r.writeText(io.Discard))
	}), 100.0)
}

func TestTheTextShowsBarsNamesAndProgress(t *testing.T) {
	out, _, err := solve(t.Context(), "task,a,b\nx,4,9\ny,9,2\nz,-,-\n", "-")
	require.NoError(t, err)
	assert.Contains(t, out, strings.Repeat("█", 40)+"  4  x")
	assert.Contains(t, out, "b  "+strings.Repeat("█", 20)+"·")
	assert.Contains(t, out, "left out: z can run nowhere")
	assert.Contains(t, out, "makespan 4, lower bound 4, gap 0.000%")

	_, progress, err := solve(t.Context(), "", "-time", "0", "testdata/render.csv")
	require.NoError(t, err)
	assert.Contains(t, progress, "best makespan")
}

func TestAnInterruptionPrintsTheBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := solveJSON(ctx, t, "", "-time", "1h", "testdata/render.csv")
	assert.Len(t, r.Assignment, 8)
	assert.Equal(t, "context ended", r.Stop)
}

func TestErrors(t *testing.T) {
	for want, args := range map[string][]string{
		"want one FILE":      {"a.csv", "-json"},
		`-solver is "magic"`: {"-solver", "magic", "-"},
		"not defined: -fast": {"-fast", "-"},
		"Time is -1s":        {"-time", "-1s", "-"},
		"want one character": {"-separator", "ab", "-"},
		"missing.csv":        {"missing.csv"},
		"-nodes":             {"-"},
	} {
		out, _, err := solve(t.Context(), "1.5\n2.5\n3.5\n4.5\n", args...)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, out)
	}
	_, err := parseFlags([]string{"-h"}, io.Discard)
	assert.ErrorIs(t, err, flag.ErrHelp)
}
