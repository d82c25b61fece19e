package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryExperimentRunsAndRepeatsItself(t *testing.T) {
	for _, e := range experiments() {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			e.xs = e.xs[:1]
			var stdout strings.Builder
			out := t.TempDir()
			args := []string{"-only", e.name, "-seeds", "2", "-evaluations", "50", "-out", out}
			require.NoError(t, run(t.Context(), []experiment{e}, args, &stdout, io.Discard))
			assert.FileExists(t, filepath.Join(out, e.name+".png"))
			assert.Regexp(t, `\| \d[\d.]* ± \d`, stdout.String())
			assert.NotRegexp(t, `NaN|Inf`, stdout.String())

			first, err := e.run(t.Context(), 1, 50, func() {})
			require.NoError(t, err)
			second, err := e.run(t.Context(), 1, 50, func() {})
			require.NoError(t, err)
			for key, samples := range first.samples {
				if !strings.Contains(key.measure.name, "(ms)") {
					assert.Equal(t, samples, second.samples[key], key)
				}
			}
		})
	}
}

func TestBadFlagsNameTheirCause(t *testing.T) {
	for args, want := range map[string]string{
		"-only tabu":     `-only is "tabu", want one of mag-search`,
		"-seeds 1":       "-seeds is 1",
		"-evaluations 0": "-evaluations is 0",
		"mag-search":     "-only chooses an experiment",
	} {
		assert.ErrorContains(t, run(t.Context(), experiments(), strings.Fields(args), io.Discard, io.Discard), want)
	}
}
