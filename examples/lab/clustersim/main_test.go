package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/examples/lab/internal/clustersim"
)

func TestEveryMasterGetsARow(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, options{seeds: 2, jobs: 3, masters: everything + ",no-plans+no-pheromone"}))
	for name := range strings.SplitSeq(everything, ",") {
		assert.Regexp(t, `(?m)^`+name+` +\d+\.\d ± \d`, out.String())
	}
	assert.Contains(t, out.String(), "\nno-plans+no-pheromone ")
}

func TestTraceIsReplayed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "jobs.tsv")
	require.NoError(t, os.WriteFile(path, []byte("a\t0\t0\t9\t0\t1\nb\t5\t5\t9\t9\t9\nc\t6\t1\t9\t0\t99\n"), 0o600))
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, options{seeds: 2, jobs: 2, trace: path, masters: "fifo,fifo"}))
	assert.Contains(t, out.String(), "2 jobs, means of 2 seeds")
	assert.Contains(t, out.String(), "0.0 ± 0.0%", "a master saves nothing over itself")
	assert.NotContains(t, out.String(), "NaN")
}

// Student's t for 2 degrees of freedom is 4.303.
func TestReportPairsTheSeeds(t *testing.T) {
	runs := func(means ...time.Duration) (results []clustersim.Result) {
		for _, mean := range means {
			results = append(results, clustersim.Result{Jobs: []clustersim.JobResult{{Finish: mean * time.Second}}})
		}
		return results
	}
	var out strings.Builder
	require.NoError(t, report(&out, []master{{name: "x"}, {name: "y"}}, [][]clustersim.Result{runs(30, 60, 90), runs(40, 80, 120)}))
	assert.Regexp(t, `x +60\.0 ± 74\.5`, out.String())
	assert.Regexp(t, `y +80\.0 ± 99\.4 +25\.0 ± 0\.0%`, out.String())
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]options{
		"-seeds is 1":         {seeds: 1},
		"-jobs is -1":         {seeds: 2, jobs: -1},
		"-gap is -1ns":        {seeds: 2, gap: -1},
		"its own times":       {seeds: 2, gap: 1, trace: "x"},
		`-masters has "fair"`: {seeds: 2, masters: "fifo,fair"},
		"missing.tsv":         {seeds: 2, masters: "fifo", trace: filepath.Join(t.TempDir(), "missing.tsv")},
	} {
		assert.ErrorContains(t, run(t.Context(), io.Discard, o), want)
	}
}
