// Package profile keeps what is free of some resources over time, and finds the first window with room for a task.
//
// The amounts of several resources are packed into one word, as fields with a guard bit above each. The guard
// bits of a free word are set, so a subtraction clears exactly those of the fields that lack room.
package profile

import (
	"math"
	"math/bits"
	"slices"
)

// Limits bound the work on a long profile.
type Limits struct {
	// Segments is the most, at least 2, that a chunk holds.
	Segments int

	// Patience is how many steps searches spend on a chunk in vain before they pass it by for good. Its
	// gaps are then lost, but no search takes time in proportion to all the tasks before it.
	Patience int
}

// DefaultLimits lose no gap of a node's slots before some 100,000 tasks have passed it by.
var DefaultLimits = Limits{Segments: 64, Patience: 1 << 17}

// A Profile is a step function of time, from 0 on. It only falls, until it is reset.
type Profile struct {
	limits Limits
	guard  uint64
	chunks []*chunk // in order of time; spare ones lie past its length

	// No window of a length 2^k for the least demand starts before floors[k]. Bit k of exact is set if one starts there.
	least, exact uint64
	floors       []int64
}

// A segment begins where the one before it ends.
type segment struct {
	end  int64
	free uint64
}

// A chunk is a run of segments. It remembers its last failure: no window that starts in it has room for
// demand, or for more, for longer than longest. That stays true, since the profile only falls.
type chunk struct {
	end      int64
	demand   uint64
	longest  int64
	vain     int   // steps
	skipTo   int64 // once patience has run out; 0 before
	segments []segment
}

// Reset makes the whole capacity, which has its guard bits set, free for ever. Every demand will be at least the given one.
func (p *Profile) Reset(capacity, guard, least uint64, limits Limits) {
	*p = Profile{limits: limits, guard: guard, least: least, chunks: p.chunks[:0], floors: p.floors[:0]}
	p.insertChunk(0, []segment{{math.MaxInt64, capacity}})
}

func (p *Profile) insertChunk(at int, segments []segment) {
	var c *chunk
	if n := len(p.chunks); n < cap(p.chunks) {
		c = p.chunks[:n+1][n]
	}
	if c == nil {
		c = new(chunk)
	}
	*c = chunk{end: segments[len(segments)-1].end, longest: math.MaxInt64, segments: append(c.segments[:0], segments...)}
	p.chunks = slices.Insert(p.chunks, at, c)
}

// Earliest returns the first time, from the given one, at which there is room for demand during a length
// above 0. The demand must fit the capacity. At limit it may give up, and return any later time.
func (p *Profile) Earliest(from, length int64, demand uint64, limit int64) int64 {
	if len(p.chunks) > 2 && p.least != 0 {
		if from = max(from, p.floor(bits.Len64(uint64(length))-1)); from >= limit {
			return from
		}
	}
	return p.search(from, length, demand, limit)
}

// floor spares a search the part of a long profile that is full.
func (p *Profile) floor(k int) int64 {
	if p.exact>>k&1 == 0 {
		p.floors = append(p.floors, make([]int64, max(k+1-len(p.floors), 0))...)
		p.floors[k], p.exact = p.search(p.floors[k], 1<<k, p.least, math.MaxInt64), p.exact|1<<k
	}
	return p.floors[k]
}

func (p *Profile) search(from, length int64, demand uint64, limit int64) int64 {
	whole := false // whether from is the beginning of chunk k
	for k := p.chunkAt(from); from < limit; whole = true {
		c := p.chunks[k]
		if c.skipTo > 0 {
			from = c.skipTo
			k = p.chunkAt(from)
			c.skipTo = max(from, p.chunks[k].skipTo) // path halving
			continue
		}
		if length <= c.longest || ((demand|p.guard)-c.demand)&p.guard != p.guard {
			start, longest := p.scan(k, from, length, demand)
			if start < c.end {
				return start
			}
			if whole {
				c.demand, c.longest, c.vain = demand, longest, c.vain+len(c.segments)
			}
		}
		if c.vain++; c.vain > p.limits.Patience {
			c.skipTo = c.end
		}
		from, k = c.end, k+1
	}
	return from
}

// scan looks for a window that starts in chunk k. If there is none, it returns a start past the chunk, and
// the length of the longest stretch that had room.
func (p *Profile) scan(k int, from, length int64, demand uint64) (start, longest int64) {
	guard, end, segments := p.guard, p.chunks[k].end, p.chunks[k].segments
	start, segments = from, segments[segmentAt(segments, from):]
	for { // there is room from start to the beginning of the next segment
		for _, s := range segments {
			if (s.free-demand)&guard != guard {
				if start = s.end; start >= end {
					return start, longest
				}
			} else if longest = max(longest, s.end-start); longest >= length {
				return start, longest
			}
		}
		k++
		segments = p.chunks[k].segments
	}
}

// Reserve takes demand, for which there must be room, from start to a later end.
func (p *Profile) Reserve(start, end int64, demand uint64) {
	p.lower(start, end, demand, math.MaxUint64)
}

// Block takes all that is free from start to a later end.
func (p *Profile) Block(start, end int64) { p.lower(start, end, 0, p.guard) }

// lower subtracts demand from start to end, and keeps only some bits of what is left.
func (p *Profile) lower(start, end int64, demand, keep uint64) {
	p.exact = 0
	k := p.chunkAt(start)
	c := p.chunks[k]
	at := segmentAt(c.segments, start)
	begin := int64(0)
	if at > 0 {
		begin = c.segments[at-1].end
	} else if k > 0 {
		begin = p.chunks[k-1].end
	}
	if begin < start {
		c.cut(at, start)
		at++
	}
	for first := k; ; k, at = k+1, 0 {
		for c = p.chunks[k]; at < len(c.segments); at++ {
			if c.segments[at].end > end {
				c.cut(at, end)
			}
			s := &c.segments[at]
			if s.free = (s.free - demand) & keep; s.end == end {
				p.split(k)
				p.split(first)
				return
			}
		}
	}
}

// cut makes two segments of one, at a time within it.
func (c *chunk) cut(at int, time int64) {
	c.segments = append(c.segments, segment{})
	copy(c.segments[at+1:], c.segments[at:])
	c.segments[at].end = time
}

// split halves chunk k if it is too long.
func (p *Profile) split(k int) {
	if c := p.chunks[k]; len(c.segments) > p.limits.Segments {
		half := len(c.segments) / 2
		p.insertChunk(k+1, c.segments[half:])
		c.segments, c.end = c.segments[:half], c.segments[half-1].end
	}
}

// The two binary searches have no branch to mispredict: x>>63 has all bits set if x is below 0.

func (p *Profile) chunkAt(time int64) (k int) {
	for n := len(p.chunks); n > 1; n -= n / 2 {
		k += (n / 2) &^ int((time-p.chunks[k+n/2-1].end)>>63)
	}
	return k
}

func segmentAt(segments []segment, time int64) (k int) {
	for n := len(segments); n > 1; n -= n / 2 {
		k += (n / 2) &^ int((time-segments[k+n/2-1].end)>>63)
	}
	return k
}
