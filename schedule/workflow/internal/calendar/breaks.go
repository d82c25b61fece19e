package calendar

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// A span is one break, from start until, but not including, end.
type span struct {
	start, end int64

	// These links let a search skip the gaps that are too short.
	next     int // the next break that has a longer gap after it
	previous int // the previous break that has a longer gap before it

	openBefore int64 // the open time before the break, as the owner of the list counts it
}

// breaks lists breaks in order, and apart from each other.
type breaks []span

// merge joins the spans that touch, and keeps their parts between two times. It reorders its argument.
func merge(spans []span, from, until int64) breaks {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })

	var b breaks
	for _, s := range spans {
		start := max(s.start, from)
		end := min(s.end, until)
		if start >= end {
			continue
		}
		if last := len(b) - 1; last >= 0 && start <= b[last].end {
			b[last].end = max(b[last].end, end)
		} else {
			b = append(b, span{start: start, end: end})
		}
	}
	return b
}

// linkLongerGaps sets each break's next and previous.
func (b breaks) linkLongerGaps() {
	for k := len(b) - 2; k >= 0; k-- {
		next := k + 1
		for b.gap(next) <= b.gap(k) {
			next = b[next].next
		}
		b[k].next = next
	}

	for k := 1; k < len(b); k++ {
		previous := k - 1
		for b.gap(previous-1) <= b.gap(k-1) {
			previous = b[previous].previous
		}
		b[k].previous = previous
	}
}

// gap returns the time between break k and the next. The gaps before the first and after the last are endless.
func (b breaks) gap(k int) int64 {
	if k < 0 || k == len(b)-1 {
		return math.MaxInt64
	}
	return b[k+1].start - b[k].end
}

// firstEndingAfter returns the index of the first break that ends after a time, or the number of breaks.
func (b breaks) firstEndingAfter(time int64) int {
	return sort.Search(len(b), func(k int) bool { return b[k].end > time })
}

// lastStartingBefore returns the index of the last break that starts before a time, or -1.
func (b breaks) lastStartingBefore(time int64) int {
	return sort.Search(len(b), func(k int) bool { return b[k].start >= time }) - 1
}

// lastBefore returns the index of the last break before which less than so much time is open, or -1.
func (b breaks) lastBefore(open int64) int {
	return sort.Search(len(b), func(k int) bool { return b[k].openBefore >= open }) - 1
}

// earliest returns the first time, from the given one, that begins a gap of some length.
func (b breaks) earliest(from, length int64) int64 {
	k := b.firstEndingAfter(from)
	if k == len(b) || b[k].start >= from+length {
		return from
	}

	for b.gap(k) < length {
		k = b[k].next
	}
	return b[k].end
}

// latest returns the last time, up to the given one, that ends a gap of some length.
func (b breaks) latest(until, length int64) int64 {
	k := b.lastStartingBefore(until)
	if k < 0 || b[k].end <= until-length {
		return until
	}

	for b.gap(k-1) < length {
		k = b[k].previous
	}
	return b[k].start
}
