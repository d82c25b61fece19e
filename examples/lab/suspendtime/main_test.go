package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/examples/lab/internal/slurmsim"
)

func TestLeastWaitIsOnTheLowerConvexHull(t *testing.T) {
	var outcomes []outcome
	for energy, wait := range map[float64]time.Duration{10: 100, 20: 90, 30: 20} {
		outcomes = append(outcomes, outcome{Result: slurmsim.Result{KilowattHours: energy, MeanWait: wait * time.Second}})
	}
	assert.Equal(t, math.Inf(1), leastWait(outcomes, 9))
	assert.InDelta(t, 60, leastWait(outcomes, 20), 1e-9)
	assert.InDelta(t, 20, leastWait(outcomes, 50), 1e-9)
}

func TestASmallTrace(t *testing.T) {
	o := options{trace: filepath.Join(t.TempDir(), "jobs.tsv"), from: time.Minute, until: time.Hour}
	require.NoError(t, os.WriteFile(o.trace, []byte("a 1 1 5 5 5\nb 90 89 64000000000 0 0\nc 70 0 0 0 0\n"), 0o600))
	var out strings.Builder
	require.NoError(t, run(&out, o))
	assert.Equal(t, 1+len(scenarios), strings.Count(out.String(), "\n"))

	o.from = 2 * time.Minute
	assert.ErrorContains(t, run(&out, o), "has no job from 2m0s until 1h0m0s")
}
