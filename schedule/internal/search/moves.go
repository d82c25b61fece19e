package search

// A move takes a task from its slot to another of its options.
type move struct {
	option, to      int32
	out, in, energy float64 // the two sizes, and the change in the options' energy
}

// A neighbourhood lists, for each slot, every move of every task in it.
type neighbourhood struct {
	candidates *Candidates
	reach      []int32  // task i may take the options from first[i] up to reach[i]
	movable    []int32  // the tasks that can reach more than one
	from       [][]move // of each slot
	index      []int32  // of each option: its place in from
}

func newNeighbourhood(k *Candidates) neighbourhood {
	s := k.space
	return neighbourhood{
		candidates: k, reach: make([]int32, s.model.Tasks), from: padded[[]move](len(s.slots)), index: make([]int32, len(s.options)),
	}
}

// reset limits each task to the options of at most the given reduced cost, and those
// up to the one that it has taken, and lists the moves.
func (n *neighbourhood) reset(taken []int32, most float64) {
	for l := range n.from {
		n.from[l] = n.from[l][:0]
	}
	n.movable = n.movable[:0]
	first, priced, least := n.candidates.space.first, n.candidates.priced, int32(n.candidates.guidance.breadth.Least)
	for i, at := range taken {
		reach := at + 1
		for reach < first[i+1] && (priced[reach].reducedCost <= most || reach-first[i] < least && priced[reach].reducedCost < infinity) {
			reach++
		}
		n.reach[i] = reach
		if reach-first[i] > 1 {
			n.movable = append(n.movable, int32(i))
			n.add(at)
		}
	}
}

func (k *Candidates) move(from, to int32) move {
	a, b := &k.priced[from], &k.priced[to]
	return move{option: to, to: k.space.options[to].slot, out: a.size, in: b.size, energy: b.energy - a.energy}
}

// add lists the moves of a task that has taken an option.
func (n *neighbourhood) add(taken int32) {
	k := n.candidates
	o := &k.space.options[taken]
	moves := n.from[o.slot]
	for to := k.space.first[o.task]; to < n.reach[o.task]; to++ {
		if to != taken {
			n.index[to] = int32(len(moves))
			moves = append(moves, k.move(taken, to))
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
		if to != taken {
			last := moves[len(moves)-1]
			moves[n.index[to]], n.index[last.option] = last, n.index[to]
			moves = moves[:len(moves)-1]
		}
	}
	n.from[o.slot] = moves
}
