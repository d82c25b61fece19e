package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The clock is synctest's, so the workers' speeds are exact however busy the machine is.
func TestDispatcherLearns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		require.NoError(t, run(t.Context(), filepath.Join(t.TempDir(), "state"), &out))
		assert.Equal(t, rounds, strings.Count(out.String(), ": 1438 primes below 12000"), "π(12,000) is 1,438")

		rows := map[string][][]string{} // by worker, then by round
		for line := range strings.Lines(out.String()) {
			fields := strings.Fields(line)
			rows[fields[0]] = append(rows[fields[0]], fields)
		}
		const chunksDone, predicted, failureRate, pheromone = 1, 2, 4, 5
		last := func(worker string, column int) float64 {
			figure, err := strconv.ParseFloat(rows[worker][rounds-1][column], 64)
			require.NoError(t, err)
			return figure
		}
		assert.Equal(t, "1", rows["slow"][0][chunksDone])
		assert.Zero(t, last("slow", chunksDone))
		assert.Greater(t, last("fast", chunksDone), last("steady", chunksDone))
		assert.InDelta(t, 20, last("fast", predicted), 1)
		assert.InDelta(t, 40, last("steady", predicted), 2)
		assert.Greater(t, last("flaky", failureRate), 2*last("steady", failureRate))
		assert.Less(t, last("flaky", pheromone), last("steady", pheromone))
	})
}

// Each run is too short to finish a round on its own, and is cut off with tasks in hand.
func TestAStoppedRunGoesOnFromItsFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "state")
		var out strings.Builder
		runs := 0
		for err := context.DeadlineExceeded; err != nil; runs++ {
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.Less(t, runs, 100)
			time.Sleep(time.Minute)
			out.Reset()
			ctx, cancel := context.WithTimeout(t.Context(), 90*time.Millisecond)
			err = run(ctx, path, &out)
			cancel()
		}
		assert.Greater(t, runs, rounds)
		assert.Equal(t, rounds, strings.Count(out.String(), ": 1438 primes"))
		assert.NoFileExists(t, path)
	})
}

func TestADamagedFileIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	require.NoError(t, os.WriteFile(path, []byte("notes"), 0o600))
	assert.ErrorContains(t, run(t.Context(), path, io.Discard), "remove the file to start afresh")
	assert.FileExists(t, path)
}
