package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func output(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, run(t.Context(), args, &out))
	return out.String()
}

func traceFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "load.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestDay(t *testing.T) {
	text := output(t)
	assert.Regexp(t, `(?m)^   3 +15% .* #{4}\.{12} `, text)
	assert.Regexp(t, `(?m)^  15 +65% .* #{13}\.{3} `, text)
	assert.Regexp(t, `controller .* saving 1[23]\.\d%`, text)
	assert.NotEqual(t, text, output(t, "-seed", "1"))
}

func TestTrace(t *testing.T) {
	// For three days, 16 nodes at 50 W and 8 nodes' worth of work at 250 W.
	text := output(t, "-trace", traceFile(t, "cpu_percent\n25\n50\n75\n"), "-interval", "24h")
	assert.Contains(t, text, " day  demand")
	assert.Contains(t, text, "always on     201.6 kWh")
}

func TestMistakesAreExplained(t *testing.T) {
	good := traceFile(t, "cpu\n0.5\n")
	for want, args := range map[string][]string{
		"goes after -trace":   {good},
		"-nodes is 0":         {"-nodes", "0"},
		"needs -trace":        {"-interval", "1m"},
		"-interval is 0s":     {"-trace", good, "-interval", "0"},
		"more than 366 days":  {"-trace", good, "-interval", "9000h"},
		"load.csv: line 2":    {"-trace", traceFile(t, "cpu\n50\n")},
		"load.csv.missing":    {"-trace", good + ".missing"},
		"takes no other flag": {"-live", "1s", "-seed", "1"},
		"want at least 1s":    {"-live", "0"},
	} {
		assert.ErrorContains(t, run(t.Context(), args, t.Output()), want)
	}
}

// script yields one load per call.
type script []float64

func (s *script) Sample(context.Context, []string) ([]loadmodel.Sample, error) {
	load := (*s)[0]
	*s = (*s)[1:]
	return []loadmodel.Sample{{Usage: loadmodel.Usage{CPU: load, Memory: load}}}, nil
}

func TestWatchShowsBothFilters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		require.NoError(t, watch(t.Context(), &out, &script{0.2, 0.8}, time.Second))
		assert.Contains(t, out.String(), "1  0.800   0.800  0.800     0.314       1.043\n")
	})
}

func TestLive(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's /proc")
	}
	assert.Regexp(t, `\n +1( +[01]\.\d{3}){5}\n$`, output(t, "-live", "1s"))
}
