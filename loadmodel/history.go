package loadmodel

import (
	"math"
	"slices"
	"time"
)

const (
	// recurrences is how many spans in a row a peak must be reached in to count as recurring.
	recurrences = 3
	// longestRecurrence keeps that many spans within a Duration.
	longestRecurrence = 365 * 24 * time.Hour
	// historyBuckets bounds a history's memory, however short the period.
	historyBuckets = 360
)

// A history is an amount of work over time, oldest first.
type history []bucket

type bucket struct {
	first, last     time.Time
	lowest, highest float64
}

// add notes the work at a time, and forgets what is as old as the horizon.
func (h *history) add(now time.Time, work float64, horizon time.Duration) {
	buckets := h.after(now.Add(-horizon))
	if len(buckets) == 0 || now.Sub(buckets[len(buckets)-1].first) > horizon/historyBuckets {
		buckets = append(buckets, bucket{first: now, lowest: work})
	}
	newest := &buckets[len(buckets)-1]
	newest.last = now
	newest.lowest = min(newest.lowest, work)
	newest.highest = max(newest.highest, work)
	*h = buckets
}

// after returns the buckets that end after a time.
func (h history) after(t time.Time) history {
	first, _ := slices.BinarySearchFunc(h, t.Add(1), func(b bucket, t time.Time) int { return b.last.Compare(t) })
	return h[first:]
}

// highest returns the most work in the span that ends at end.
func (h history) highest(end time.Time, span time.Duration) (work float64) {
	sinceStart := h.after(end.Add(-span))
	for _, b := range sinceStart[:len(sinceStart)-len(h.after(end))] {
		work = max(work, b.highest)
	}
	return work
}

// lowest returns the least work that is remembered.
func (h history) lowest() float64 {
	work := math.Inf(1)
	for _, b := range h {
		work = min(work, b.lowest)
	}
	return work
}

// reachedInEachSpan returns the most work that recurred in all of the last spans.
func (h history) reachedInEachSpan(now time.Time, span time.Duration) float64 {
	work := math.Inf(1)
	for range recurrences {
		work = min(work, h.highest(now, span))
		now = now.Add(-span)
	}
	return work
}
