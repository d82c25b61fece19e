package schedule

import "math/rand/v2"

// A chain is a move: one task goes to a lane, which sends another on to a third lane,
// and so on. A shift is a chain of one, and a swap a chain of two.
type chain struct {
	links  [longestChain]exit
	length int

	trial   [longestChain]trial
	tried   int
	visited []bool // of each lane: whether a task of the trial has left it
}

// A trial is a link that is made tentatively, with what it takes to undo it.
type trial struct {
	exit
	source      int32
	there, here spring
}

// Propose implements [metasched.Walker]. It draws a first link at random and extends it
// greedily. Each lane that the chain reaches offers a best exit to end with and a best
// exit to go on with. The move is the chain with the best ending.
func (w *walker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	if len(w.movable) == 0 {
		return 0, false
	}
	if w.untilSample--; w.untilSample < 0 {
		w.sample()
	}
	// One draw serves for all choices.
	bits := rng.Uint64()
	i := w.movable[(bits&0xffffff)*uint64(len(w.movable))>>24]
	to := w.first[i] + int32((bits>>24&0xffff)*uint64(w.reach[i]-w.first[i]-1)>>16)
	if to >= w.taken[i] {
		to++
	}
	longest := longestChain
	if float64(bits>>56) < 256*shiftShare {
		longest = 1
	}

	// Invariant: the springs and the side are as if the links in trial were made, and sum
	// is the change in energy that they bring. The next link is one of exits, from source.
	c, sum := &w.chain, 0.0
	source, first := w.options[w.taken[i]].lane, [1]exit{w.exitTo(w.taken[i], to)}
	exits := first[:]
	for delta, c.length = infinity, 0; ; {
		end, next, change := w.scan(exits, source)
		if sum+change < delta {
			for k := range c.tried {
				c.links[k] = c.trial[k].exit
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
		if exits = w.exits[source]; len(exits) > scanWindow {
			exits = exits[(bits>>32)*uint64(len(exits)-scanWindow+1)>>32:][:scanWindow]
		}
	}
	w.undo()
	return delta, c.length > 0
}

// try makes a link tentatively. It returns the change in energy in two parts: the penalty
// at the far end, which the next link may take away, is pending.
func (w *walker) try(link exit, source int32) (settled, pending float64) {
	c, here, there := &w.chain, &w.springs[source], &w.springs[link.to]
	t := &c.trial[c.tried]
	t.exit, t.source, t.here, t.there = link, source, *here, *there
	c.tried++
	c.visited[source] = true
	here.add(-link.out)
	there.add(link.in)
	settled = link.energy + here.penalty - t.here.penalty
	if w.side != nil {
		settled += w.side.move(w.taken[w.options[link.option].task], link.option)
	}
	return settled, there.penalty - t.there.penalty
}

func (w *walker) undo() {
	for c := &w.chain; c.tried > 0; {
		c.tried--
		t := &c.trial[c.tried]
		w.springs[t.source], w.springs[t.to], c.visited[t.source] = t.here, t.there, false
		if w.side != nil {
			w.side.move(t.option, w.taken[w.options[t.option].task])
		}
	}
}

// relief returns the lane that sends a task on after lane l has received one. That is l
// itself, unless its node is now over capacity: then any of the node's lanes can help.
func (w *walker) relief(l int32, random uint64) int32 {
	lane := &w.lanes[l]
	if w.side == nil || lane.siblings < 2 || w.side.within(lane.node, nil) {
		return l
	}
	first, offset := l-int32(lane.rank), int32(random&0xffffff)
	for k := range lane.siblings {
		if other := first + (offset+k)%lane.siblings; len(w.exits[other]) > 0 {
			return other
		}
	}
	return l
}

// scan looks through exits of one lane. It returns the best to end a chain with and the
// change in energy that it brings, and the best to go on with, for which the lane at its
// far end counts little. The search spends most of its time here.
func (w *walker) scan(exits []exit, source int32) (end, next *exit, change float64) {
	springs, here, side := w.springs, w.springs[source], w.side
	excess, change, promise := here.excess, infinity, infinity
	for k := range exits {
		e := &exits[k]
		there := &springs[e.to]
		leaving, arriving := e.energy+here.at(excess-e.out), there.at(there.excess+e.in)-there.penalty
		fits := true
		if side != nil {
			// Only response time can make an exit better than it looks.
			if side.tree == nil && leaving+arriving >= change && leaving+farEndWeight*arriving >= promise {
				continue
			}
			extra, relieves, room := side.preview(w.taken[w.options[e.option].task], e.option)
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
	return end, next, change - here.penalty
}
