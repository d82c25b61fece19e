package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/tune"
)

func defaults(t *testing.T) flags {
	t.Helper()
	return flags{journal: filepath.Join(t.TempDir(), "journal"), trials: 100, workers: 8, threads: 64}
}

// latency reads the answer from the last line of a run's output.
func latency(t *testing.T, output string) (ms float64) {
	t.Helper()
	_, err := fmt.Sscanf(output[strings.LastIndex(output, "a p99"):], "a p99 of %f ms", &ms)
	require.NoError(t, err)
	return ms
}

// Each run is cut off in the middle of its trials. The clock is synctest's, so they take no time.
func TestInterruptedRunsFinishAndAWiderOneGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := defaults(t)
		var out, wider strings.Builder
		runs := 0
		for err := context.DeadlineExceeded; err != nil; runs++ {
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.Less(t, runs, 100)
			ctx, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
			err = search(ctx, f, &out)
			cancel()
		}
		assert.Greater(t, runs, 2)
		assert.Less(t, latency(t, out.String()), 25.0)
		trials, err := tune.ReadJournal(f.journal)
		require.NoError(t, err)
		assert.Len(t, trials, 100)

		require.NoError(t, search(t.Context(), flags{from: f.journal, trials: 8, workers: 8, threads: 128}, &wider))
		assert.LessOrEqual(t, latency(t, wider.String()), latency(t, out.String()))
	})
}

func TestAnotherFileIsLeftAlone(t *testing.T) {
	f := defaults(t)
	require.NoError(t, os.WriteFile(f.journal, []byte("notes"), 0o600))
	assert.ErrorContains(t, search(t.Context(), f, io.Discard), "not a journal")
}
