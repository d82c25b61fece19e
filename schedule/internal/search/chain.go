package search

import "math/rand/v2"

// A chain is an ejection chain: one task goes to a slot, which sends another on to a third
// slot, and so on. A shift is a chain of one, and a swap a chain of two.
type chain struct {
	links  [longestChain]move
	length int

	trial   [longestChain]trial
	tried   int
	visited []bool // of each slot: whether a task of the trial has left it
}

// A trial is a link that is made tentatively, with what it takes to undo it.
type trial struct {
	link        move
	source      int32
	there, here penalty
}

// Propose implements [metasched.Walker]. It draws a first link at random and extends it
// greedily. Each slot that the chain reaches offers a best move to end with and a best
// move to go on with. The proposal is the chain with the best ending.
func (w *walker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	if len(w.moves.movable) == 0 {
		return 0, false
	}
	if w.weights.untilSample--; w.weights.untilSample < 0 {
		w.weights.sample(w.over.slots)
	}
	bits := rng.Uint64() // one draw serves for all choices
	source, first, ok := w.firstLink(bits)
	if !ok {
		return 0, false
	}
	longest := longestChain
	if float64(bits>>56) < 256*shiftShare {
		longest = 1
	}

	// Invariant: the penalties, the capacity and the response time are as if the links in trial
	// were made, and sum is the change in energy that they bring. The next link is one of
	// moves, from source.
	c, sum, moves := &w.chain, 0.0, []move{first}
	for delta, c.length = infinity, 0; ; {
		end, next, change := w.scan(moves, source)
		if sum+change < delta {
			for k := range c.tried {
				c.links[k] = c.trial[k].link
			}
			delta, c.links[c.tried], c.length = sum+change, *end, c.tried+1
		}
		if next == nil || c.tried+1 == longest || c.visited[next.to] {
			break
		}
		settled, pending := w.try(*next, source)
		if c.tried > 1 && sum+settled > hopeless*w.temperature {
			break
		}
		sum += settled + pending

		bits = bits*0x9e3779b97f4a7c15 + 1
		if source = w.relief(next.to, bits>>20); c.visited[source] {
			break
		}
		if moves = w.moves.from[source]; len(moves) > w.window {
			moves = moves[(bits>>32)*uint64(len(moves)-w.window+1)>>32:][:w.window]
		}
	}
	w.undo()
	return delta, c.length > 0
}

// firstLink draws a move from the low 56 of some random bits: mostly one that leaves a slot over the
// target, which that stiffens, and otherwise one of any task.
func (w *walker) firstLink(bits uint64) (source int32, link move, ok bool) {
	if over := w.over.slots; len(over) > 0 && float64(bits>>48&0xff) < 256*focus {
		l := over[(bits&0xffffffff)*uint64(len(over))>>32]
		if moves := w.moves.from[l]; len(moves) > 0 {
			w.weights.stiffen(l, &w.penalties[l], 1+stiffening/float64(len(moves)))
			return l, moves[(bits>>32&0xffff)*uint64(len(moves))>>16], true
		}
	}
	s, movable := w.candidates.space, w.moves.movable
	i := movable[(bits&0xffffffff)*uint64(len(movable))>>32]
	from, to := w.state.loads.taken[i], s.first[i]+int32((bits>>32&0xffff)*uint64(w.moves.reach[i]-s.first[i]-1)>>16)
	if to >= from {
		to++
	}
	return s.options[from].slot, w.moves.move(from, to), w.moves.leads(from, to)
}

// try makes a link tentatively. It returns the change in energy in two parts: the penalty
// at the far end, which the next link may take away, is pending.
func (w *walker) try(link move, source int32) (settled, pending float64) {
	c, here, there := &w.chain, &w.penalties[source], &w.penalties[link.to]
	t := &c.trial[c.tried]
	t.link, t.source, t.here, t.there = link, source, *here, *there
	c.tried++
	c.visited[source] = true
	here.add(-link.out)
	there.add(link.in)
	settled = link.energy + here.value - t.here.value
	if w.state.tracks() {
		settled += w.state.track(w.state.takenBy(link.option), link.option)
	}
	return settled, there.value - t.there.value
}

func (w *walker) undo() {
	for c := &w.chain; c.tried > 0; {
		c.tried--
		t := &c.trial[c.tried]
		w.penalties[t.source], w.penalties[t.link.to], c.visited[t.source] = t.here, t.there, false
		if w.state.tracks() {
			w.state.track(t.link.option, w.state.takenBy(t.link.option))
		}
	}
}

// relief returns the slot that sends a task on after slot l has received one. That is l
// itself, unless its node is now over capacity: then any of the node's slots can help.
func (w *walker) relief(l int32, random uint64) int32 {
	if w.state.capacity == nil {
		return l
	}
	slot := &w.candidates.space.slots[l]
	if slot.siblings < 2 || w.state.capacity.within(slot.node, nil) {
		return l
	}
	first, offset := l-int32(slot.rank), int32(random&0xffffff)
	for k := range slot.siblings {
		if other := first + (offset+k)%slot.siblings; len(w.moves.from[other]) > 0 {
			return other
		}
	}
	return l
}

// scan looks through moves from one slot. It returns the best to end a chain with and the
// change in energy that it brings, and the best to go on with, for which the slot at its
// far end counts little. The search spends most of its time here.
func (w *walker) scan(moves []move, source int32) (end, next *move, change float64) {
	penalties, here, tracks := w.penalties, w.penalties[source], w.state.tracks()
	excess, change, promise := here.excess, infinity, infinity
	for k := range moves {
		e := &moves[k]
		there := &penalties[e.to]
		leaving, arriving := e.energy+here.at(excess-e.out), there.at(there.excess+e.in)-there.value
		fits := true
		if tracks {
			// Only response time can make a move better than it looks.
			if w.state.response == nil && leaving+arriving >= change && leaving+farEndWeight*arriving >= promise {
				continue
			}
			extra, relieves, room := w.state.preview(e.option)
			if leaving, fits = leaving+extra, room; !relieves {
				continue
			}
		}
		if v := leaving + arriving; v < change && fits {
			end, change = e, v
		}
		if v := leaving + farEndWeight*arriving; v < promise {
			next, promise = e, v
		}
	}
	return end, next, change - here.value
}
