package profile

import (
	"math"
	"math/bits"
)

// maxShortChunks is the most chunks of a short profile, which is searched without the help of firstWindow.
const maxShortChunks = 2

// Earliest returns the first time, from the given one, at which there is room for demand during a length above 0. The
// demand must fit the capacity. If that time is limit or later, it may give up and return any time from limit on.
func (p *Profile) Earliest(from, length int64, demand uint64, limit int64) int64 {
	if len(p.chunks) > maxShortChunks && p.minDemand != 0 {
		log2Length := bits.Len64(uint64(length)) - 1
		from = max(from, p.firstWindow(log2Length))
		if from >= limit {
			return from
		}
	}
	return p.search(from, length, demand, limit)
}

// LastShortage returns the end of the last step between two times that lacks room for demand, or start if none does.
func (p *Profile) LastShortage(start, end int64, demand uint64) int64 {
	last := start
	k := p.chunkAt(start)
	segments := p.chunks[k].segments
	segments = segments[segmentAt(segments, start):]
	for {
		for _, s := range segments {
			if !covers(s.free, demand, p.guard) {
				last = s.end
			}
			if s.end >= end {
				return last
			}
		}
		k++
		segments = p.chunks[k].segments
	}
}

// firstWindow returns the start of the first window of length 2^k with room for the least demand. It spares a search
// the part of a long profile that is full.
func (p *Profile) firstWindow(k int) int64 {
	if p.upToDate>>k&1 == 0 {
		missing := max(k+1-len(p.firstWindows), 0)
		p.firstWindows = append(p.firstWindows, make([]int64, missing)...)
		p.firstWindows[k] = p.search(p.firstWindows[k], 1<<k, p.minDemand, math.MaxInt64)
		p.upToDate |= 1 << k
	}
	return p.firstWindows[k]
}

// search does the work of Earliest, one chunk at a time.
func (p *Profile) search(from, length int64, demand uint64, limit int64) int64 {
	k := p.chunkAt(from)
	atChunkStart := false
	for from < limit {
		c := p.chunks[k]
		if c.skipTo > 0 {
			from = c.skipTo
			k = p.chunkAt(from)
			c.skipTo = max(from, p.chunks[k].skipTo) // path halving
			atChunkStart = true
			continue
		}

		knownToFail := length > c.longestWindow && covers(demand|p.guard, c.failedDemand, p.guard)
		if !knownToFail {
			start, longest := p.scan(k, from, length, demand)
			if start < c.end {
				return start
			}
			if atChunkStart { // the failure holds for the whole chunk
				c.failedDemand = demand
				c.longestWindow = longest
				c.wastedSteps += len(c.segments)
			}
		}

		c.wastedSteps++
		if c.wastedSteps > p.limits.WastedSteps {
			c.skipTo = c.end
		}
		from = c.end
		k++
		atChunkStart = true
	}
	return from
}

// scan looks for a window that starts in chunk k. If there is none, it returns a start past the chunk, and the length
// of the longest stretch that had room.
func (p *Profile) scan(k int, from, length int64, demand uint64) (start, longest int64) {
	guard := p.guard
	chunkEnd := p.chunks[k].end
	segments := p.chunks[k].segments
	segments = segments[segmentAt(segments, from):]

	// There is always room from start to the beginning of the next segment.
	start = from
	for {
		for _, s := range segments {
			if covers(s.free, demand, guard) {
				longest = max(longest, s.end-start)
				if longest >= length {
					return start, longest
				}
			} else {
				start = s.end
				if start >= chunkEnd {
					return start, longest
				}
			}
		}
		k++
		segments = p.chunks[k].segments
	}
}

// covers reports whether each field of amounts, whose guard bits are set, holds at least as much as demand asks of it.
func covers(amounts, demand, guard uint64) bool { return (amounts-demand)&guard == guard }
