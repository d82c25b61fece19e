package search

import "slices"

// A move takes a task from its slot to another of its options.
type move struct {
	option, to int32   // the new option, and its slot
	out, in    float64 // the task's size in the slot that it leaves, and in the new one
	energy     float64 // the change in the options' energy
}

// A neighbourhood lists, for each slot, every move of every task in it.
type neighbourhood struct {
	candidates *Candidates

	// An option that alone finishes at the limit or later is in no plan better than the best. No
	// move leads to one, and any move away from one is worth making.
	limit float64

	end     []int32  // task i may take the options from first[i] up to end[i]
	movable []int32  // the tasks that may take more than one
	from    [][]move // by slot
	index   []int32  // for each option: its position in from, counted from 1; 0 if it is not listed
}

// newNeighbourhood lists no moves yet, but has room for the moves of all tasks where they are, and some more.
func newNeighbourhood(k *Candidates, taken []int32) neighbourhood {
	s := k.space
	n := neighbourhood{
		candidates: k,
		end:        slices.Clone(s.first[:len(taken)]),
		movable:    make([]int32, 0, len(taken)),
		from:       padded[[]move](len(s.slots)),
		index:      make([]int32, len(s.options)),
	}

	counts := make([]int, len(s.slots))
	for i, at := range taken {
		counts[s.options[at].slot] += len(s.optionsOf(i)) - 1
	}
	withSpare := func(count int) int { return count + count/4 }
	memory := make([]move, withSpare(len(s.options)-len(taken)))
	for l, count := range counts {
		size := withSpare(count)
		n.from[l] = memory[:0:size]
		memory = memory[size:]
	}
	return n
}

// restrict sets the limit, and the options that each task may take. They include the options of at most the
// given reduced cost, the ones up to the option that it has taken, and its minimum number of candidates
// within the limit. It lists moves anew only for the tasks for which that is a change.
func (n *neighbourhood) restrict(taken []int32, maxReducedCost, limit float64) {
	k := n.candidates
	first, priced := k.space.first, k.priced
	oldLimit := n.limit
	n.limit = limit
	n.movable = n.movable[:0]

	for i, at := range taken {
		missing := k.guidance.breadth.MinCandidates
		crossesLimit := false // whether an option lies between the old limit and the new one
		end := first[i]
		for ; end < first[i+1]; end++ {
			p := &priced[end]
			optional := end > at && p.reducedCost > maxReducedCost
			if optional && (missing <= 0 || p.reducedCost == infinity) {
				break
			}
			if p.finish < limit {
				missing--
			}
			crossesLimit = crossesLimit || (p.finish < limit) != (p.finish < oldLimit)
		}

		if end-first[i] > 1 {
			n.movable = append(n.movable, int32(i))
		}
		if end != n.end[i] || crossesLimit {
			n.remove(at)
			n.end[i] = end
			n.add(at)
		}
	}
}

// allows reports whether a task that has taken one option has a move to another.
func (n *neighbourhood) allows(from, to int32) bool {
	return to != from && n.candidates.priced[to].finish < n.limit
}

func (n *neighbourhood) move(from, to int32) move {
	k := n.candidates
	old, next := &k.priced[from], &k.priced[to]
	m := move{option: to, to: k.space.options[to].slot, out: old.size, in: next.size, energy: next.energy - old.energy}
	if old.finish >= n.limit {
		m.energy -= evictionEnergy
	}
	return m
}

// add lists the moves of a task that has taken an option.
func (n *neighbourhood) add(taken int32) {
	s := n.candidates.space
	o := &s.options[taken]
	moves := n.from[o.slot]
	for to := s.first[o.task]; to < n.end[o.task]; to++ {
		if n.allows(taken, to) {
			moves = append(moves, n.move(taken, to))
			n.index[to] = int32(len(moves))
		}
	}
	n.from[o.slot] = moves
}

// remove undoes add.
func (n *neighbourhood) remove(taken int32) {
	s := n.candidates.space
	o := &s.options[taken]
	moves := n.from[o.slot]
	for to := s.first[o.task]; to < n.end[o.task]; to++ {
		if at := n.index[to]; at > 0 {
			last := moves[len(moves)-1]
			moves[at-1] = last
			n.index[last.option] = at
			moves = moves[:len(moves)-1]
			n.index[to] = 0
		}
	}
	n.from[o.slot] = moves
}
