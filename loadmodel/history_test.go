package loadmodel

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// However short the period, the history stays small, loses no peak, and keeps none for over a bucket too long.
func TestPeaksAgainstAFullRecord(t *testing.T) {
	const horizon, bucket = time.Hour, time.Hour / historyBuckets
	random := rand.New(rand.NewPCG(1, 1))
	var history history
	var record []float64 // a value a second
	for second := range 3 * 3600 {
		now := time.Unix(int64(second), 0)
		record = append(record, random.ExpFloat64())
		history.add(now, record[second], horizon)
		require.LessOrEqual(t, len(history), historyBuckets+1)
		if second%97 != 0 {
			continue
		}
		highest := func(span time.Duration) (work float64) {
			for _, w := range record[max(0, len(record)-int(span.Seconds())):] {
				work = max(work, w)
			}
			return work
		}
		for _, span := range []time.Duration{time.Minute, horizon} {
			require.GreaterOrEqual(t, history.highest(now, span), highest(span))
			require.LessOrEqual(t, history.highest(now, span), highest(span+bucket))
		}
	}
}
