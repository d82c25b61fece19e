package serial

import (
	"slices"
	"sort"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A booking is a task's place on a machine with set-ups.
type booking struct {
	start int64
	model.SlotState
}

// GenerateInGaps is [Generator.Generate], except that on a machine with set-ups a task may go between two that have
// had their turns, if the gap has room for it and its set-ups. It looks at each gap, so its time grows with the square
// of a machine's tasks. Generate then starts no task of the resulting list later.
func (g *Generator) GenerateInGaps(s *model.Schedule) {
	if g.bookings == nil {
		g.bookings = make([][]booking, len(g.machines))
	}
	g.inGaps = true
	g.Generate(s)
	g.inGaps = false
}

// resetBookings leaves each machine with one booking, for its initial state.
func (g *Generator) resetBookings() {
	for machine, state := range g.machines {
		g.bookings[machine] = append(g.bookings[machine][:0], booking{-model.Horizon, state})
	}
}

// lastBookingBy returns the index of the last booking that starts at some time or before it.
func lastBookingBy(bookings []booking, time int64) int {
	return sort.Search(len(bookings), func(k int) bool { return bookings[k].start > time }) - 1
}

// fitGap is [Generator.fit] for a task of some kind, in the first gap that has room.
func (g *Generator) fitGap(at *placement, kind int, start, limit int64) {
	j := g.model.Machines[at.machine].Node
	setups := &g.model.Nodes[j].Setups
	bookings := g.bookings[at.machine]
	for k := lastBookingBy(bookings, start); ; k++ {
		from := max(start, bookings[k].Finish+setups.Between(bookings[k].Kind, kind))
		until := int64(model.Horizon)
		if k+1 < len(bookings) {
			until = bookings[k+1].start - setups.Between(kind, bookings[k+1].Kind)
			if from+at.time > until {
				continue
			}
		}
		g.fit(at, j, from, limit)
		if at.finish <= until || at.start >= limit || k+1 == len(bookings) {
			return
		}
	}
}

func (g *Generator) book(at *placement, kind int) {
	bookings := g.bookings[at.machine]
	added := booking{at.start, model.SlotState{Finish: at.finish, Kind: kind}}
	g.bookings[at.machine] = slices.Insert(bookings, lastBookingBy(bookings, at.start)+1, added)
}
