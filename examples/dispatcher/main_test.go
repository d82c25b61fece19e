package main

import (
	"context"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The clock is synctest's, so the workers' speeds are exact however busy the machine is.
func TestDispatcherLearns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out))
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

func TestRunStopsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*heartbeat)
		defer cancel()
		assert.ErrorIs(t, run(ctx, io.Discard), context.DeadlineExceeded)
	})
}
