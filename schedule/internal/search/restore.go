package search

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// Restore returns a with tasks back in their slots of a previous assignment, wherever that leaves
// the objective no worse. A search moves tasks freely, and its gain needs few of those moves.
func Restore(m *model.Model, c clock.Clock, a, previous model.Assignment) model.Assignment {
	const maxPasses = 32
	r := newRestorer(m, a, previous)
	for range maxPasses {
		changed := r.pass(c)
		if !changed {
			break
		}
	}
	x := make([]int, m.Tasks)
	r.state.loads.copyTo(x)
	return r.space.Decode(x)
}

// A restorer works on the space in which a task's first option is its slot in the new assignment. Its
// second option, if it has one, is its previous slot.
type restorer struct {
	space     *Space
	state     state
	movedOnto [][]int // for each node: the moved tasks that were there when the pass began
}

func newRestorer(m *model.Model, a, previous model.Assignment) *restorer {
	counts := make([]int, m.Nodes)
	countSlots(counts, a, previous)
	s, firstSlot := newSpace(m, counts)

	var options []option
	offer := func(i, j, rank int) {
		if time, cost := m.Pair(i, j); time < infinity {
			options = append(options, option{slot: firstSlot[j] + int32(rank), task: int32(i), time: time, cost: cost})
		}
	}
	for i, j := range a.Node {
		options = options[:0]
		if j != none {
			offer(i, j, a.Rank[i])
			sameSlot := previous.Node[i] == j && previous.Rank[i] == a.Rank[i]
			if previous.Node[i] != none && !sameSlot {
				offer(i, previous.Node[i], previous.Rank[i])
			}
		}
		s.addTask(options)
	}
	s.complete()

	firstOptions := make([]int, m.Tasks)
	return &restorer{space: s, state: newState(s, firstOptions, 1), movedOnto: make([][]int, m.Nodes)}
}

// moved reports whether task i has a previous slot, and is not in it.
func (r *restorer) moved(i int) bool { return r.state.loads.taken[i]+1 < r.space.first[i+1] }

// pass tries to take back the move of each task, and reports whether it took back any.
func (r *restorer) pass(c clock.Clock) (changed bool) {
	r.listMoved()
	for i := range r.space.model.Tasks {
		if c.ExpiredAt(i, scanWindow) {
			break
		}
		if !r.moved(i) {
			continue
		}
		restored := r.restoreChain(i)
		changed = changed || restored
	}
	return changed
}

func (r *restorer) listMoved() {
	for j := range r.movedOnto {
		r.movedOnto[j] = r.movedOnto[j][:0]
	}
	for i, at := range r.state.loads.taken {
		if r.moved(i) {
			j := r.space.nodeOf(r.space.options[at])
			r.movedOnto[j] = append(r.movedOnto[j], i)
		}
	}
}

// restoreChain tries an ejection chain in which every task goes back to its previous slot, from task i on.
// If no such chain is as good as the assignment, it undoes the chain and returns false.
func (r *restorer) restoreChain(i int) bool {
	s := r.space
	loads := &r.state.loads
	origin := s.options[s.first[i]].slot
	makespan := loads.makespan()
	critical := loads.critical

	left := make([]int32, 0, longestChain) // the options that the chain's tasks have left
	change := 0.0                          // in the objective, but for its makespan
	for i != none && len(left) < longestChain {
		from := s.first[i]
		left = append(left, from)
		change += r.move(from, from+1)

		// If the critical slot ends no earlier, only the slots that the chain has reached can have passed it.
		if loads.finish[critical] >= makespan {
			loads.critical = critical
			for _, from := range left {
				loads.updateCritical(s.options[from+1].slot)
			}
		}

		reached := s.options[from+1].slot
		noWorse := change+s.model.Makespan*(loads.makespan()-makespan) <= 0
		if noWorse && r.within(reached, nil) {
			return true
		}
		i = r.nextInChain(reached, origin, makespan)
	}

	for _, from := range slices.Backward(left) {
		r.move(from+1, from)
	}
	loads.critical = critical
	return false
}

// move takes a task from one option to another. It returns the change in the objective, but for its makespan.
func (r *restorer) move(from, to int32) float64 {
	r.state.loads.move(to)
	responseChange := r.state.track(from, to)
	return responseChange + (r.space.options[to].cost - r.space.options[from].cost)
}

// within reports whether the node of slot l is within its capacity, once some needs are freed.
func (r *restorer) within(l int32, freed []model.Need) bool {
	return r.state.capacity == nil || r.state.capacity.within(r.space.slots[l].node, freed)
}

// nextInChain returns a moved task whose leaving would bring slot l within a makespan and its node
// within its capacity, or none. It prefers a task that would go back to the slot at which the chain began.
func (r *restorer) nextInChain(l, origin int32, makespan float64) int {
	s := r.space
	next := none
	tasks := r.movedOnto[s.slots[l].node]
	for _, k := range tasks[:min(len(tasks), scanWindow)] {
		from := s.first[k]
		finish := r.state.loads.finish[l]
		if s.options[from].slot == l {
			finish -= s.options[from].time
		}
		makesRoom := r.moved(k) && finish <= makespan && r.within(l, s.model.Needs(k))
		if !makesRoom {
			continue
		}
		if s.options[from+1].slot == origin {
			return k
		}
		next = k
	}
	return next
}
