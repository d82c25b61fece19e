// Package profile keeps what is free of some resources over time, and finds the first window with room for a task.
//
// The amounts of several resources are packed into one word, as fields with a guard bit above each. The guard bits of
// a free word are set, so subtracting a demand clears the guard bit of exactly the fields that lack room.
package profile

import (
	"math"
	"slices"
)

// Limits bound the work on a long profile.
type Limits struct {
	// Segments is the most segments that a chunk holds. It is at least 2.
	Segments int

	// WastedSteps is how many steps searches may spend on a chunk without finding a window, before they skip it for
	// good. Its gaps are then lost, but no search takes time in proportion to all the tasks before it.
	WastedSteps int
}

// DefaultLimits lose no gap in a node's slots until some 100,000 tasks have failed to fit it.
var DefaultLimits = Limits{Segments: 64, WastedSteps: 1 << 17}

// A Profile is a step function of time, from 0 on. It only falls, until it is reset.
type Profile struct {
	limits Limits
	guard  uint64
	chunks []*chunk // in order of time; spare chunks lie past its length

	// No window of length 2^k with room for minDemand starts before firstWindows[k]. Bit k of upToDate is set if such
	// a window starts just there.
	minDemand    uint64
	firstWindows []int64
	upToDate     uint64
}

// A segment is a step of the profile. It begins where the segment before it ends.
type segment struct {
	end  int64
	free uint64
}

// A chunk is a run of segments.
type chunk struct {
	end      int64
	segments []segment

	// The chunk remembers the last search that failed in it: no window that starts here has room for failedDemand, or
	// for more, for longer than longestWindow. That stays true, since the profile only falls.
	failedDemand  uint64
	longestWindow int64

	wastedSteps int
	skipTo      int64 // where searches go on once wastedSteps is over the limit; 0 until then
}

// Reset makes the whole capacity, which has its guard bits set, free for ever. Every demand must then be at least
// minDemand.
func (p *Profile) Reset(capacity, guard, minDemand uint64, limits Limits) {
	*p = Profile{
		limits:       limits,
		guard:        guard,
		chunks:       p.chunks[:0],
		minDemand:    minDemand,
		firstWindows: p.firstWindows[:0],
	}
	p.insertChunk(0, []segment{{end: math.MaxInt64, free: capacity}})
}

// insertChunk inserts a chunk with a copy of the segments at index k. It reuses a spare chunk if there is one.
func (p *Profile) insertChunk(k int, segments []segment) {
	var c *chunk
	if n := len(p.chunks); n < cap(p.chunks) {
		c = p.chunks[:n+1][n]
	}
	if c == nil {
		c = new(chunk)
	}

	*c = chunk{
		end:           segments[len(segments)-1].end,
		segments:      append(c.segments[:0], segments...),
		longestWindow: math.MaxInt64,
	}
	p.chunks = slices.Insert(p.chunks, k, c)
}

// Reserve takes demand, for which there must be room, from start to a later end.
func (p *Profile) Reserve(start, end int64, demand uint64) {
	p.upToDate = 0

	first := p.chunkAt(start)
	at := segmentAt(p.chunks[first].segments, start)
	if p.segmentStart(first, at) < start {
		p.chunks[first].cut(at, start)
		at++
	}

	for k := first; ; k++ {
		c := p.chunks[k]
		for ; at < len(c.segments); at++ {
			if c.segments[at].end > end {
				c.cut(at, end)
			}
			s := &c.segments[at]
			s.free -= demand
			if s.end == end {
				// Only the first and the last chunk can have grown.
				p.splitIfLong(k)
				p.splitIfLong(first)
				return
			}
		}
		at = 0
	}
}

// segmentStart returns when a segment of chunk k begins.
func (p *Profile) segmentStart(k, at int) int64 {
	switch {
	case at > 0:
		return p.chunks[k].segments[at-1].end
	case k > 0:
		return p.chunks[k-1].end
	}
	return 0
}

// cut makes two segments of one, at a time within it.
func (c *chunk) cut(at int, time int64) {
	c.segments = append(c.segments, segment{})
	copy(c.segments[at+1:], c.segments[at:])
	c.segments[at].end = time
}

// splitIfLong halves chunk k if it has too many segments.
func (p *Profile) splitIfLong(k int) {
	c := p.chunks[k]
	if len(c.segments) <= p.limits.Segments {
		return
	}

	half := len(c.segments) / 2
	p.insertChunk(k+1, c.segments[half:])
	c.segments = c.segments[:half]
	c.end = c.segments[half-1].end
}

// chunkAt returns the index of the chunk that holds a time. Its binary search has no branch to mispredict.
func (p *Profile) chunkAt(time int64) (k int) {
	for n := len(p.chunks); n > 1; n -= n / 2 {
		k += (n / 2) &^ signMask(time-p.chunks[k+n/2-1].end)
	}
	return k
}

// segmentAt returns the index of the segment that holds a time, by the same search as chunkAt.
func segmentAt(segments []segment, time int64) (k int) {
	for n := len(segments); n > 1; n -= n / 2 {
		k += (n / 2) &^ signMask(time-segments[k+n/2-1].end)
	}
	return k
}

// signMask has all bits set if x is below 0, and none otherwise.
func signMask(x int64) int { return int(x >> 63) }
