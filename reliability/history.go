package reliability

import (
	"cmp"
	"math"
	"slices"
)

// Outage is a stretch of time for which a node was down. Start equals End for
// a failure that was repaired at once. End is +Inf if the node is still down.
// It will never gain a field.
type Outage struct {
	Start, End float64
}

// History summarises what was seen of one node.
type History struct {
	_ [0]func()

	// Failures counts failures over the time spent up. Its rate estimates σ.
	Failures Tally

	// Repairs counts finished repairs over the time spent down. Its rate
	// estimates ε, the inverse of [Node.RepairTime].
	Repairs Tally
}

// Observe summarises a node that was watched during [from, to) and was up
// except for the outages, which may come in any order and are not modified.
//
// Outages that overlap or touch are one failure, since a node that is down
// cannot fail. Only what lies in the window counts, so the histories of
// adjacent windows add up to that of the whole. Time that has not yet ended in
// a failure or a repair counts as exposure: leaving it out would inflate the rates.
func Observe(from, to float64, outages []Outage) (History, error) {
	if !isAmount(to - from) {
		return History{}, invalidf("window is %v to %v, want finite times in order", from, to)
	}
	for i, o := range outages {
		if inOrder := o.Start <= o.End; !inOrder { // also false for NaN
			return History{}, invalidf("outage %d is %v to %v, want times in order", i, o.Start, o.End)
		}
	}

	var h History
	upSince := from
	for _, o := range merge(outages) {
		if o.End < from || o.Start >= to {
			continue
		}
		if o.Start >= from {
			h.Failures.Events++
		}
		if o.End < to {
			h.Repairs.Events++
		}
		start, end := max(o.Start, from), min(o.End, to)
		h.Failures.Exposure += start - upSince
		h.Repairs.Exposure += end - start
		upSince = end
	}
	h.Failures.Exposure += to - upSince

	// The window is finite, but its rounded parts may add up to more.
	h.Failures.Exposure = min(h.Failures.Exposure, math.MaxFloat64)
	h.Repairs.Exposure = min(h.Repairs.Exposure, math.MaxFloat64)
	return h, nil
}

// merge returns the union of the outages as disjoint outages, earliest first.
func merge(outages []Outage) []Outage {
	sorted := slices.Clone(outages)
	slices.SortFunc(sorted, func(a, b Outage) int { return cmp.Compare(a.Start, b.Start) })
	merged := sorted[:0]
	for _, o := range sorted {
		if last := len(merged) - 1; last >= 0 && o.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, o.End)
		} else {
			merged = append(merged, o)
		}
	}
	return merged
}
