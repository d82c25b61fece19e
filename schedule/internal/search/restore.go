package search

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// Restore returns a with tasks back in the places that home gives them, wherever that leaves
// the objective no worse. A search moves tasks freely, and its gain needs few of those moves.
func Restore(m *model.Model, c clock.Clock, a, home model.Assignment) model.Assignment {
	const mostPasses = 32
	r := newRestorer(m, a, home)
	for pass, changed := 0, true; pass < mostPasses && changed; pass++ {
		changed = false
		r.listGuests()
		for i := range m.Tasks {
			if c.ExpiredAt(i, scanWindow) {
				break
			}
			changed = r.away(i) && r.sendHome(i) || changed
		}
	}
	x := make([]int, m.Tasks)
	r.state.loads.copyTo(x)
	return r.space.Decode(x)
}

// A restorer works on the space in which a task's first option is its place, and its second,
// if it has one, its home.
type restorer struct {
	space  *Space
	state  state
	guests [][]int // of each node: the tasks that were there, away from home, when the pass began
}

func newRestorer(m *model.Model, a, home model.Assignment) *restorer {
	counts := make([]int, m.Nodes)
	countSlots(counts, a, home)
	s, firstSlot := newSpace(m, counts)
	var options []option
	for i, j := range a.Node {
		options = options[:0]
		offer := func(j, rank int) {
			if time, cost := m.Pair(i, j); time < infinity {
				options = append(options, option{firstSlot[j] + int32(rank), int32(i), time, cost})
			}
		}
		if j != none {
			offer(j, a.Rank[i])
			if was := home.Node[i]; was != none && (was != j || home.Rank[i] != a.Rank[i]) {
				offer(was, home.Rank[i])
			}
		}
		s.addTask(options)
	}
	s.complete()
	return &restorer{space: s, state: newState(s, make([]int, m.Tasks), 1), guests: make([][]int, m.Nodes)}
}

func (r *restorer) away(i int) bool { return r.state.loads.taken[i]+1 < r.space.first[i+1] }

func (r *restorer) listGuests() {
	for j := range r.guests {
		r.guests[j] = r.guests[j][:0]
	}
	for i, at := range r.state.loads.taken {
		if r.away(i) {
			j := r.space.nodeOf(r.space.options[at])
			r.guests[j] = append(r.guests[j], i)
		}
	}
}

// sendHome tries an ejection chain in which every task goes home, from task i on.
func (r *restorer) sendHome(i int) bool {
	s, loads, origin := r.space, &r.state.loads, r.space.options[r.space.first[i]].slot
	trail, change, makespan := make([]int32, 0, longestChain), 0.0, loads.makespan()
	top := loads.top
	for i != none && len(trail) < longestChain {
		from := s.first[i]
		trail, change = append(trail, from), change+r.move(from, from+1)
		if loads.finish[top] >= makespan { // then only the slots that were reached can have passed it
			loads.top = top
			for _, from := range trail {
				loads.notice(s.options[from+1].slot)
			}
		}
		l := s.options[from+1].slot
		if change+s.model.Makespan*(loads.makespan()-makespan) <= 0 && r.within(l, nil) {
			return true
		}
		i = r.makesWay(l, origin, makespan)
	}
	for _, from := range slices.Backward(trail) {
		r.move(from+1, from)
	}
	loads.top = top
	return false
}

// move returns the change in the objective, but for its makespan.
func (r *restorer) move(from, to int32) float64 {
	r.state.loads.move(to)
	return r.state.track(from, to) + (r.space.options[to].cost - r.space.options[from].cost)
}

// within reports whether the node of slot l is within its capacity, once some needs are freed.
func (r *restorer) within(l int32, freed []model.Need) bool {
	return r.state.capacity == nil || r.state.capacity.within(r.space.slots[l].node, freed)
}

// makesWay returns a guest whose leaving would bring slot l within a makespan and its node
// within its capacity, or none. It prefers one whose home is the slot at which the chain began.
func (r *restorer) makesWay(l, origin int32, makespan float64) int {
	s, guest := r.space, none
	guests := r.guests[s.slots[l].node]
	for _, k := range guests[:min(len(guests), scanWindow)] {
		from, finish := s.first[k], r.state.loads.finish[l]
		if s.options[from].slot == l {
			finish -= s.options[from].time
		}
		if !r.away(k) || finish > makespan || !r.within(l, s.model.Needs(k)) {
			continue
		}
		if s.options[from+1].slot == origin {
			return k
		}
		guest = k
	}
	return guest
}
