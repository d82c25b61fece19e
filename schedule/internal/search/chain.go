package search

import "math/rand/v2"

// A chain is an ejection chain: one task goes to a slot, which sends another on to a third
// slot, and so on. A shift is a chain of one, and a swap a chain of two.
type chain struct {
	// The proposal:
	links  [longestChain]move
	length int

	// The links that are made tentatively, while the proposal is being found:
	trials  [longestChain]trial
	tried   int
	visited []bool // for each slot: whether one of those links leaves it
}

// A trial is a link that is made tentatively, with what it takes to undo it.
type trial struct {
	link                     move
	source                   int32
	sourceBefore, sinkBefore penalty
}

// endWith makes the proposal the tentative links, followed by a last one.
func (c *chain) endWith(last *move) {
	for k := range c.tried {
		c.links[k] = c.trials[k].link
	}
	c.links[c.tried] = *last
	c.length = c.tried + 1
}

// Propose implements [metasched.Walker]. It draws a first link at random and extends it
// greedily. Each slot that the chain reaches offers a best move to end with and a best
// move to go on with. The proposal is the chain with the best ending.
func (w *walker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	if len(w.moves.movable) == 0 {
		return 0, false
	}
	w.weights.observe(w.overloaded.slots)

	bits := randomBits(rng.Uint64())
	source, first, ok := w.firstLink(bits)
	if !ok {
		return 0, false
	}
	maxLinks := longestChain
	if bits.chance(shiftField, shiftShare) {
		maxLinks = 1
	}

	c := &w.chain
	c.length = 0
	delta = infinity

	// Invariant: the penalties, the capacity and the response time are as if the tentative links
	// were made, and sum is the change in energy that they bring. The next link is one of
	// moves, from source.
	sum := 0.0
	moves := []move{first}
	for {
		end, next, change := w.scan(moves, source)
		if sum+change < delta {
			delta = sum + change
			c.endWith(end)
		}
		if next == nil || c.tried+1 == maxLinks || c.visited[next.to] {
			break
		}

		settled, pending := w.try(*next, source)
		if c.tried > 1 && sum+settled > maxChainRise*w.temperature {
			break
		}
		sum += settled + pending

		bits = bits.next()
		source = w.nextSource(next.to, bits)
		if c.visited[source] {
			break
		}
		moves = w.movesToScan(source, bits)
	}

	w.undo()
	return delta, c.length > 0
}

// firstLink mostly draws a move that leaves an overloaded slot, and raises that slot's penalty.
// Otherwise it draws a move of any task.
func (w *walker) firstLink(bits randomBits) (source int32, link move, ok bool) {
	overloaded := w.overloaded.slots
	if len(overloaded) > 0 && bits.chance(overloadField, overloadShare) {
		source = overloaded[bits.pick(slotField, 32, len(overloaded))]
		if moves := w.moves.from[source]; len(moves) > 0 {
			w.weights.raise(source, &w.penalties[source], 1+weightGrowth/float64(len(moves)))
			return source, moves[bits.pick(moveField, 16, len(moves))], true
		}
	}

	s := w.candidates.space
	i := w.moves.movable[bits.pick(slotField, 32, len(w.moves.movable))]
	from := w.state.loads.taken[i]
	otherOptions := int(w.moves.end[i] - s.first[i] - 1)
	to := s.first[i] + int32(bits.pick(moveField, 16, otherOptions))
	if to >= from {
		to++
	}
	return s.options[from].slot, w.moves.move(from, to), w.moves.allows(from, to)
}

// try makes a link tentatively. It returns the change in energy in two parts: the penalty
// at the far end, which the next link may take away, is pending.
func (w *walker) try(link move, source int32) (settled, pending float64) {
	c := &w.chain
	sourcePenalty, sinkPenalty := &w.penalties[source], &w.penalties[link.to]
	t := &c.trials[c.tried]
	t.link = link
	t.source = source
	t.sourceBefore = *sourcePenalty
	t.sinkBefore = *sinkPenalty
	c.tried++
	c.visited[source] = true

	sourcePenalty.add(-link.out)
	sinkPenalty.add(link.in)
	settled = link.energy + sourcePenalty.value - t.sourceBefore.value
	if w.state.tracks() {
		settled += w.state.track(w.state.takenBy(link.option), link.option)
	}
	return settled, sinkPenalty.value - t.sinkBefore.value
}

// undo takes back all tentative links, last first.
func (w *walker) undo() {
	c := &w.chain
	for c.tried > 0 {
		c.tried--
		t := &c.trials[c.tried]
		w.penalties[t.source] = t.sourceBefore
		w.penalties[t.link.to] = t.sinkBefore
		c.visited[t.source] = false
		if w.state.tracks() {
			w.state.track(t.link.option, w.state.takenBy(t.link.option))
		}
	}
}

// nextSource returns the slot that sends a task on after slot l has received one. That is l
// itself, unless its node is now over capacity: then any of the node's slots can help.
func (w *walker) nextSource(l int32, bits randomBits) int32 {
	if w.state.capacity == nil {
		return l
	}
	slot := &w.candidates.space.slots[l]
	if slot.nodeSlots < 2 || w.state.capacity.within(slot.node, nil) {
		return l
	}

	first := l - int32(slot.rank)
	offset := int32(bits.field(sourceField, 24))
	for k := range slot.nodeSlots {
		if other := first + (offset+k)%slot.nodeSlots; len(w.moves.from[other]) > 0 {
			return other
		}
	}
	return l
}

// movesToScan returns the moves from a slot, or a random window of them if they are too many.
func (w *walker) movesToScan(source int32, bits randomBits) []move {
	moves := w.moves.from[source]
	if len(moves) <= w.window {
		return moves
	}
	start := bits.pick(windowField, 32, len(moves)-w.window+1)
	return moves[start:][:w.window]
}

// scan looks through moves from one slot. It returns the best to end a chain with and the
// change in energy that it brings, and the best to go on with, for which the slot at its
// far end counts little. The search spends most of its time here.
func (w *walker) scan(moves []move, source int32) (end, next *move, change float64) {
	penalties := w.penalties
	sourcePenalty := penalties[source]
	excess := sourcePenalty.excess
	tracks := w.state.tracks()
	endScore, nextScore := infinity, infinity

	for k := range moves {
		m := &moves[k]
		sink := &penalties[m.to]
		leaving := m.energy + sourcePenalty.at(excess-m.out)
		arriving := sink.at(sink.excess+m.in) - sink.value

		fits := true
		if tracks {
			// Only response time can make a move better than it looks.
			if w.state.response == nil && leaving+arriving >= endScore && leaving+farEndWeight*arriving >= nextScore {
				continue
			}
			responseChange, sourceFits, sinkFits := w.state.preview(m.option)
			if !sourceFits {
				continue
			}
			leaving += responseChange
			fits = sinkFits
		}

		if score := leaving + arriving; score < endScore && fits {
			end = m
			endScore = score
		}
		if score := leaving + farEndWeight*arriving; score < nextScore {
			next = m
			nextScore = score
		}
	}
	return end, next, endScore - sourcePenalty.value
}
