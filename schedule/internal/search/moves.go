package search

import "slices"

// A move takes a task from its slot to another of its options.
type move struct {
	option, to      int32
	out, in, energy float64 // the two sizes, and the change in the options' energy
}

// A neighbourhood lists, for each slot, every move of every task in it.
type neighbourhood struct {
	candidates *Candidates

	// An option that alone finishes at the limit or later is in no plan better than the best. No
	// move leads to one, and any move away from one is worth making.
	limit float64

	reach   []int32  // task i may take the options from first[i] up to reach[i]
	movable []int32  // the tasks that can reach more than one
	from    [][]move // of each slot
	index   []int32  // of each option: its place in from, counted from 1; 0 if it is not listed
}

// newNeighbourhood lists no moves yet, but has room for all of the tasks where they are, and some more.
func newNeighbourhood(k *Candidates, taken []int32) neighbourhood {
	s := k.space
	n := neighbourhood{
		candidates: k, reach: slices.Clone(s.first[:len(taken)]), movable: make([]int32, 0, len(taken)),
		from: padded[[]move](len(s.slots)), index: make([]int32, len(s.options)),
	}
	counts := make([]int, len(s.slots))
	for i, at := range taken {
		counts[s.options[at].slot] += len(s.optionsOf(i)) - 1
	}
	room := make([]move, (len(s.options)-len(taken))*5/4)
	for l, count := range counts {
		n.from[l], room = room[:0:count*5/4], room[count*5/4:]
	}
	return n
}

// restrict sets the limit, and lets each task reach the options of at most the given reduced cost,
// those up to the one that it has taken, and the least number of them that are within the limit.
// It lists anew only the tasks for which that is a change.
func (n *neighbourhood) restrict(taken []int32, most, limit float64) {
	k := n.candidates
	first, priced, least := k.space.first, k.priced, int32(k.guidance.breadth.MinCandidates)
	before := n.limit
	n.limit, n.movable = limit, n.movable[:0]
	for i, at := range taken {
		reach, wanted, crossed := first[i], least, false
		for ; reach < first[i+1]; reach++ {
			p := &priced[reach]
			if reach > at && p.reducedCost > most && (wanted <= 0 || p.reducedCost == infinity) {
				break
			}
			if p.finish < limit {
				wanted--
			}
			crossed = crossed || (p.finish < limit) != (p.finish < before)
		}
		if reach-first[i] > 1 {
			n.movable = append(n.movable, int32(i))
		}
		if reach != n.reach[i] || crossed {
			n.remove(at)
			n.reach[i] = reach
			n.add(at)
		}
	}
}

// leads reports whether a task that has taken one option has a move to another.
func (n *neighbourhood) leads(from, to int32) bool {
	return to != from && n.candidates.priced[to].finish < n.limit
}

func (n *neighbourhood) move(from, to int32) move {
	k := n.candidates
	a, b := &k.priced[from], &k.priced[to]
	m := move{option: to, to: k.space.options[to].slot, out: a.size, in: b.size, energy: b.energy - a.energy}
	if a.finish >= n.limit {
		m.energy -= evictionEnergy
	}
	return m
}

// add lists the moves of a task that has taken an option.
func (n *neighbourhood) add(taken int32) {
	s := n.candidates.space
	o := &s.options[taken]
	moves := n.from[o.slot]
	for to := s.first[o.task]; to < n.reach[o.task]; to++ {
		if n.leads(taken, to) {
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
	for to := s.first[o.task]; to < n.reach[o.task]; to++ {
		if at := n.index[to]; at > 0 {
			last := moves[len(moves)-1]
			moves[at-1], n.index[last.option] = last, at
			moves, n.index[to] = moves[:len(moves)-1], 0
		}
	}
	n.from[o.slot] = moves
}
