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

// Each run is cut off in the middle of its trials. The clock is synctest's, so they take no time.
func TestInterruptedRunsFinishNearTheOptimum(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal := filepath.Join(t.TempDir(), "journal")
		var out strings.Builder
		runs := 0
		for err := context.DeadlineExceeded; err != nil; runs++ {
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.Less(t, runs, 100)
			out.Reset()
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			err = search(ctx, journal, 100, &out)
			cancel()
		}
		assert.Greater(t, runs, 2)

		trials, err := tune.ReadJournal(journal)
		require.NoError(t, err)
		assert.Len(t, trials, 100)

		_, answer, _ := strings.Cut(out.String(), "a p99 of ")
		var latency float64
		_, err = fmt.Sscan(answer, &latency)
		require.NoError(t, err)
		assert.InEpsilon(t, 22.5, latency, 0.2, "12 threads, 708 MB, a linger of 3 ms and zstd give 12 + 2.5 + 7 + 1")
	})
}

func TestAnotherFileIsLeftAlone(t *testing.T) {
	journal := filepath.Join(t.TempDir(), "notes")
	require.NoError(t, os.WriteFile(journal, []byte("notes"), 0o600))
	assert.ErrorContains(t, search(t.Context(), journal, 100, io.Discard), "not a journal")
}
