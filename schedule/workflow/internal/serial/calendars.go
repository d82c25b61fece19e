package serial

import (
	"encoding/binary"
	"math/bits"

	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// maxRounds is how often a search goes from a calendar to the profiles and back, before later searches of its class
// skip the time that it has covered. The profiles have room in every break, so otherwise each task would visit all the
// shifts that are full.
const maxRounds = 32

// A searchClass stands for the searches on one node for about the same demand and about the same time.
type searchClass struct {
	node         int
	demand, time int32
}

// A span is the time from one moment until another.
type span struct{ from, until int64 }

// classifyDemands numbers the rows, so that two have the same number if they follow the same calendar and need the
// same resources, in amounts of the same binary length.
func classifyDemands(m *model.Model) []int32 {
	classes := make([]int32, m.Rows())
	numbers := map[string]int32{}
	var key []byte
	for row := range classes {
		demand := m.Demand(row)
		key = binary.AppendUvarint(key[:0], uint64(demand.Calendar))
		key = binary.AppendUvarint(key, uint64(len(demand.Own)))
		for _, needs := range [][]model.Need{demand.Own, demand.Shared} {
			for _, need := range needs {
				key = binary.AppendUvarint(key, uint64(need.Resource))
				key = append(key, byte(bits.Len64(uint64(need.Amount))))
			}
		}

		if _, known := numbers[string(key)]; !known {
			numbers[string(key)] = int32(len(numbers))
		}
		classes[row] = numbers[string(key)]
	}
	return classes
}

// timeClass returns the same number for times that have the same length and the same first three digits in binary.
func timeClass(time int64) int32 {
	const digits = 3
	dropped := max(bits.Len64(uint64(time))-digits, 0)
	return int32(dropped<<digits) + int32(time>>dropped)
}

// classOf returns the class of the search for a placement on node j.
func (g *Generator) classOf(at *placement, j int) searchClass {
	return searchClass{node: j, demand: g.layout.demandClass[at.row], time: timeClass(at.time)}
}

// fitCalendar gives a placement on node j the first start, from the given one on, that suits both its calendar and the
// profiles, and its finish. If that start is limit or later, it may give any start from limit on.
func (g *Generator) fitCalendar(at *placement, j int, from, limit int64) {
	c := g.model.Calendar(at.row, j)
	var full span // what earlier searches of the class have found full

	start := from
	rounds := 0
	for {
		at.start, at.finish = g.firstOpen(c, start, at.time)
		if at.start >= limit || at.finish >= model.Horizon {
			break
		}
		start = g.firstRoom(at, j, at.start, limit)
		if pauses := at.finish-at.start > at.time; pauses && start == at.start {
			start = g.lastShortage(at, j)
		}
		if start == at.start {
			break
		}

		rounds++
		if rounds == 2 && len(g.fullSpans) > 0 { // the look-up costs about as much as a round
			full = g.fullSpans[g.classOf(at, j)]
		}
		if full.from <= start && start < full.until {
			start = full.until
			from = min(from, full.from)
			rounds += maxRounds
		}
	}

	if rounds >= maxRounds {
		g.fullSpans[g.classOf(at, j)] = span{from: from, until: at.start}
	}
}

// firstOpen returns the first start that a calendar allows, and the finish, in the time of the pass.
func (g *Generator) firstOpen(c *calendar.Calendar, from, work int64) (start, finish int64) {
	if !g.backward {
		return c.Earliest(from, work)
	}
	realStart, realFinish := c.Latest(g.backwardEnd-from, work)
	return g.backwardEnd - realFinish, g.backwardEnd - realStart
}

// lastShortage returns the end of the last time, between a placement's start and its finish, at which a resource lacks
// room. A later start has no earlier finish, so it cannot come before that. Without a shortage it returns the start.
func (g *Generator) lastShortage(at *placement, j int) int64 {
	last := at.start
	for _, u := range g.layout.sharedUse[at.row] {
		last = max(last, g.profiles[u.word].LastShortage(at.start, at.finish, u.amount))
	}
	for _, u := range g.layout.ownUse[at.row] {
		last = max(last, g.profiles[g.layout.firstProfile(j)+u.word].LastShortage(at.start, at.finish, u.amount))
	}
	return last
}
