package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func save(t *testing.T, text string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trace.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return []string{path}
}

// faults writes events given as "server day start|end" as a trace.
func faults(events ...string) string {
	for i, e := range events {
		f := strings.Fields(e)
		events[i] = fmt.Sprintf(`{"node_id": %q, "event_time": %s, "event_type": "fault_%s"}`, f[0], f[1], f[2])
	}
	return "[" + strings.Join(events, ",\r\n") + "]"
}

// numberAfter returns the number that follows a label in a report.
func numberAfter(t *testing.T, report, label string) (number float64) {
	t.Helper()
	_, rest, _ := strings.Cut(report, label)
	_, err := fmt.Sscan(rest, &number)
	require.NoError(t, err, label)
	return number
}

func TestSyntheticFleetIsRecovered(t *testing.T) {
	var out, again strings.Builder
	require.NoError(t, run(&out, 4000, nil))
	require.NoError(t, run(&again, 4000, nil))
	report := out.String()
	assert.Equal(t, report, again.String())
	assert.InEpsilon(t, 0.01, numberAfter(t, report, "failures, "), 0.1)
	assert.InEpsilon(t, 2, numberAfter(t, report, "mean repair"), 0.1)
	assert.InEpsilon(t, 1, numberAfter(t, report, "prior:"), 0.2)
	assert.Greater(t, numberAfter(t, report, "own + prior"), numberAfter(t, report, "pooled"))
}

func TestSmallTrace(t *testing.T) {
	trace := faults(
		"b 12 end", "b 12 start", // out of order, and of no length
		"a 1 start", "a 2 start", "a 3 end", "a 6 end", // overlapping
		"b 12.5 start", "b 16.5 end",
		"a 20 start", // never repaired
	)
	var out strings.Builder
	require.NoError(t, run(&out, 3, save(t, "\uFEFF"+trace)))
	report := out.String()

	// With the server that never failed, the halves have 25 and 26 days of up time.
	assert.Contains(t, report, "half 1: 1 failures, 0.04000 a day")
	assert.Contains(t, report, "half 2: 2 failures, 0.07692 a day")
	assert.Equal(t, -7.5, numberAfter(t, report, "pooled"), "2·ln 0.04 − 0.04·26")
	assert.Contains(t, report, "within a day of a repair: 1,")
}

func TestBadInput(t *testing.T) {
	for message, trace := range map[string]string{
		"not a JSON list":      "node,time",
		"no events":            "[]",
		"event 1: want":        `[{"node_id": "a", "event_type": "fault_start"}]`,
		"event 2: want":        faults("a 1 start", "a 2 over"),
		"never started":        faults("a 1 end"),
		"names 2 servers":      faults("a 1 start", "b 2 start"),
		"at least one failure": faults("a 8 start", "a 9 end"),
	} {
		assert.ErrorContains(t, run(io.Discard, 1, save(t, trace)), message)
	}
	assert.ErrorIs(t, run(io.Discard, 1, []string{filepath.Join(t.TempDir(), "absent")}), os.ErrNotExist)
	assert.ErrorContains(t, run(io.Discard, 0, nil), "-servers is 0")
	assert.ErrorContains(t, run(io.Discard, 1, []string{"a", "b"}), "usage")
}
