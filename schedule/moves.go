package schedule

import "math/rand/v2"

// longestChain is the most tasks that one move takes.
const longestChain = 12

// A chain is a move: one task goes to a lane, which sends another on to a third
// lane, and so on. A shift is a chain of one, and a swap a chain of two.
type chain struct {
	links  [longestChain]exit
	length int

	// The links that were tried, and what is needed to take them back.
	trial   [longestChain]exit
	sources [longestChain]int32
	saved   [longestChain]spring
	visited []bool // of each lane
}

// Propose implements [metasched.Walker]. It draws a first link at random and extends
// it greedily. Each lane that the chain reaches offers a best exit to end with and a
// best exit to go on with. The move is the chain with the best ending.
func (w *walker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	if len(w.movable) == 0 {
		return 0, false
	}
	if w.untilNext--; w.untilNext < 0 {
		w.sample()
	}
	// One draw serves for all choices.
	bits := rng.Uint64()
	i := w.movable[(bits&0xffffff)*uint64(len(w.movable))>>24]
	to := w.first[i] + int32((bits>>24&0xffff)*uint64(w.reach[i]-w.first[i]-1)>>16)
	if to >= w.taken[i] {
		to++
	}
	depth := min(chainDepth, longestChain-1)
	if float64(bits>>56) < 256*shiftShare {
		depth = 0
	}

	c := &w.chain
	link, source := w.exitTo(w.taken[i], to), w.options[w.taken[i]].lane
	first := [1]exit{link}
	end, _, delta := w.scan(first[:], source, 0)
	if c.length = 0; end != nil {
		c.links[0], c.length = link, 1
	}

	// Invariant: the springs and the side are as if the links in trial were made,
	// except for the last task's arrival, which is pending; sum is the change so far.
	sum, tried, pending := 0.0, 0, 0.0
	for ; tried < depth && !c.visited[link.to] && link.to != source; tried++ {
		s := &w.springs[source]
		c.trial[tried], c.sources[tried], c.saved[tried], c.visited[source] = link, source, *s, true
		sum -= s.penalty
		s.add(pending - link.out)
		sum += s.penalty + link.energy
		if w.side != nil {
			sum += w.side.move(w.taken[w.options[link.option].task], link.option)
		}
		source, pending = link.to, link.in
		if tried > 0 && sum > hopeless*w.temperature {
			tried++
			break
		}

		exits := w.exits[source]
		if most := scanWindow; len(exits) > most {
			bits = bits*0x9e3779b97f4a7c15 + 1
			exits = exits[(bits>>32)*uint64(len(exits)-most+1)>>32:][:most]
		}
		end, next, change := w.scan(exits, source, pending)
		if sum+change < delta {
			delta, c.length = sum+change, tried+2
			copy(c.links[:], c.trial[:tried+1])
			c.links[tried+1] = *end
		}
		if next == nil {
			tried++
			break
		}
		link = *next
	}

	for k := tried - 1; k >= 0; k-- {
		w.springs[c.sources[k]], c.visited[c.sources[k]] = c.saved[k], false
		if w.side != nil {
			option := c.trial[k].option
			w.side.move(option, w.taken[w.options[option].task])
		}
	}
	return delta, c.length > 0
}

// scan looks through exits of a lane at which a task of the pending size arrives. It
// returns the best to end a chain with and the change in energy that it brings, and
// the best to go on with, for which the lane at its far end counts little.
func (w *walker) scan(exits []exit, source int32, pending float64) (end, next *exit, change float64) {
	springs, here, gam := w.springs, w.springs[source], farEndWeight
	excess, change, promise := here.excess+pending, infinity, infinity
	for k := range exits {
		e := &exits[k]
		there := &springs[e.to]
		leaving, arriving := e.energy+here.at(excess-e.out), there.at(there.excess+e.in)-there.penalty
		if w.side != nil {
			extra, relieves, fits := w.side.preview(w.taken[w.options[e.option].task], e.option)
			if !relieves {
				continue
			}
			if leaving += extra; !fits {
				if v := leaving + gam*arriving; v < promise {
					next, promise = e, v
				}
				continue
			}
		}
		if v := leaving + arriving; v < change {
			end, change = e, v
		}
		if v := leaving + gam*arriving; v < promise {
			next, promise = e, v
		}
	}
	return end, next, change - here.penalty
}
