package costly

import (
	"cmp"
	"context"
	"math"
)

// A round asks for another vector in one place until so many were known, or it has asked so often in all.
const mostKnown, mostVariations = 64, 256

// A Round is the vectors that a search proposes at once.
type Round struct {
	// Vectors holds vectors of the problem's sizes.
	Vectors [][]int

	// Values receives each vector's values in turn: +Inf if it was refused or its attempts all failed, and NaN if it
	// was not evaluated.
	Values []float64

	// Room is the most new vectors that are evaluated. The first ones get it.
	Room int64

	// Limit, unless 0, is the most evaluations of all rounds together, with the ones under way.
	Limit int64

	// Vary, if not nil, is called when Vectors[k] is known, is refused or is earlier in the round, to change it in
	// place. tries counts from 1. It returns false if the vector has become invalid, which ends the round.
	Vary func(k, tries int) bool

	// Stopped, if not nil, is asked before each call, from any goroutine, whether to give up the rest.
	Stopped func() bool
}

// A task is a vector that a round has to evaluate, and its entry in the table.
type task struct {
	x  []int
	id int
}

// A claim is what has come of asking for a vector.
type claim struct {
	id  int   // of its entry, or noEntry
	was state // before it was asked for
}

// noEntry stands for a vector that was refused, or for which there was no room.
const noEntry = -1

// isNew reports whether the vector has become the round's, and counts as an evaluation.
func (c claim) isNew() bool { return c.id != noEntry && !c.was.seen() }

// Evaluate sets the round's Values, and returns [Cache.Err]. Whatever has finished has its values,
// even after an error. The end of ctx is no error here: it only leaves vectors unevaluated.
//
// With [Config.Async], a round that has a Vary may get back other vectors than it has proposed.
func (c *Cache) Evaluate(ctx context.Context, round Round) error {
	if c.config.Async && round.Vary != nil {
		return c.exchange(ctx, round)
	}
	claims := make([]claim, 0, len(round.Vectors))
	c.begin(len(round.Vectors))
	defer func() { c.end(claims, round.Values) }() // after a panic too, or other rounds would wait for ever

	var tasks []task
	key := make([]byte, 0, c.packing.length+8)
	for k, x := range round.Vectors {
		claim, valid := c.claimNew(round, k, key)
		if !valid {
			return c.Err()
		}
		claims = append(claims, claim)
		if !claim.isNew() {
			continue
		}
		round.Room--
		if claim.was == absent {
			tasks = append(tasks, task{x, claim.id})
		}
	}
	if len(tasks) > 0 {
		c.dispatch(ctx, tasks, round.Stopped)
	}
	return c.Err()
}

// begin makes room in the table for so many vectors.
func (c *Cache) begin(vectors int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rounds == 0 && !c.hasRoomFor(vectors) {
		c.err = cmp.Or(c.err, c.renewTable(vectors))
	}
	c.rounds++
}

// hasRoomFor reports whether the table can take so many more vectors. The caller holds the lock.
func (c *Cache) hasRoomFor(vectors int) bool {
	return c.counts.Evaluations-c.dropped+int64(vectors) <= c.capacity
}

// claimNew claims vector k of a round, and has it varied while it is known or refused. key is scratch space.
func (c *Cache) claimNew(round Round, k int, key []byte) (_ claim, valid bool) {
	x := round.Vectors[k]
	mayVary := round.Vary != nil && round.Room > 0
	var nearest descent
	for tries, lookups := 1, 0; ; tries++ {
		got := claim{noEntry, refused}
		if violation := c.config.violation(x); violation == 0 {
			got = c.claim(round, c.packing.appendKey(key, x))
			nearest = descent{}
			lookups++
		} else {
			c.countRefusal()
			nearest.keepOrRestore(x, violation)
		}
		wasted := got.was == refused || got.was.seen()
		if !wasted || !mayVary || lookups > mostKnown || tries > mostVariations {
			return got, true
		}
		if !round.Vary(k, tries) {
			return got, false
		}
	}
}

// A descent makes the variations of a refused vector a search for a feasible one, and not a walk away from those.
type descent struct {
	x         []int
	violation float64
}

// keepOrRestore undoes the last variation of x if that has raised its violation.
func (d *descent) keepOrRestore(x []int, violation float64) {
	if d.x != nil && violation > d.violation {
		copy(x, d.x)
		return
	}
	d.x = append(d.x[:0], x...)
	d.violation = violation
}

func (c *Cache) countRefusal() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts.Refusals++
}

// claim asks for the vector that has a key. If there is room, a new one becomes the round's.
func (c *Cache) claim(round Round, key []byte) claim {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts.Proposals++
	atLimit := round.Limit > 0 && c.counts.Evaluations+c.pending >= round.Limit
	if round.Room <= 0 || atLimit {
		if id, ok := c.table.index[string(key)]; ok && c.table.entries[id].state.seen() {
			return claim{id, known}
		}
		return claim{noEntry, absent}
	}
	id := c.table.at(key)
	was := c.table.entries[id].state
	switch was {
	case absent:
		c.table.entries[id].state = pending
		c.pending++
	case journalled:
		c.counts.Replayed++
		c.count(id)
	}
	return claim{id, was}
}

// count makes an entry known. The caller holds the lock.
func (c *Cache) count(id int) {
	c.table.entries[id].state = known
	c.counts.Evaluations++
	if c.table.entries[id].failed {
		c.counts.Failures++
	}
}

// end gives up the round's unfinished tasks, waits for the vectors that other rounds are evaluating,
// and hands out the values.
func (c *Cache) end(claims []claim, values []float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, claim := range claims {
		if claim.isNew() && c.table.entries[claim.id].state == pending {
			c.table.entries[claim.id].state = absent
			c.pending--
		}
	}
	c.settled.Broadcast()
	c.table.extendHistory(claims)

	fill(values, math.NaN())
	for k, claim := range claims {
		own := values[k*c.config.Values:][:c.config.Values]
		if claim.was == refused {
			fill(own, math.Inf(1))
		}
		if claim.id == noEntry {
			continue
		}
		for c.table.entries[claim.id].state == pending {
			c.settled.Wait()
		}
		if c.table.entries[claim.id].state == known {
			copy(own, c.table.valuesOf(claim.id))
		}
	}
	c.rounds--
}

func fill(values []float64, value float64) {
	for k := range values {
		values[k] = value
	}
}
