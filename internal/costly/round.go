package costly

import (
	"cmp"
	"context"
	"math"
)

// mostVariations is how often a round asks for another vector in one place before it takes a known one.
const mostVariations = 64

// A Round is the vectors that a search proposes at once.
type Round struct {
	// Vectors holds vectors of the problem's sizes.
	Vectors [][]int

	// Values receives each vector's values in turn: +Inf if its attempts all failed, NaN if it was not evaluated.
	Values []float64

	// Room is the most new vectors that are evaluated. The first ones get it.
	Room int64

	// Limit, unless 0, is the most evaluations of all rounds together, with the ones under way.
	Limit int64

	// Vary, if not nil, is called when Vectors[k] is known or is earlier in the round, to change it in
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

// Evaluate sets the round's Values, and returns [Cache.Err]. Whatever has finished has its values,
// even after an error. The end of ctx is no error here: it only leaves vectors unevaluated.
func (c *Cache) Evaluate(ctx context.Context, round Round) error {
	ids := make([]int, 0, len(round.Vectors))
	var tasks []task
	c.begin(len(round.Vectors))
	defer func() { c.end(round, ids, tasks) }() // after a panic too, or other rounds would wait for ever

	key := make([]byte, 0, c.packing.length+8)
	for k, x := range round.Vectors {
		id, was := c.claim(c.packing.appendKey(key, x), round)
		mayVary := round.Vary != nil && round.Room > 0
		for tries := 1; mayVary && was.seen() && tries <= mostVariations; tries++ {
			if !round.Vary(k, tries) {
				return c.Err()
			}
			id, was = c.claim(c.packing.appendKey(key, x), round)
		}
		ids = append(ids, id)
		if id < 0 || was.seen() {
			continue
		}
		round.Room--
		if was == absent {
			tasks = append(tasks, task{x, id})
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
	if c.rounds == 0 && c.counts.Evaluations-c.dropped+int64(vectors) > c.capacity {
		c.err = cmp.Or(c.err, c.renewTable(vectors))
	}
	c.rounds++
}

// claim returns a key's entry and the state that it had. If there is room, a new vector becomes the
// round's. If not, it has the entry −1.
func (c *Cache) claim(key []byte, round Round) (id int, was state) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts.Proposals++
	atLimit := round.Limit > 0 && c.counts.Evaluations+c.pending >= round.Limit
	if round.Room <= 0 || atLimit {
		if id, ok := c.table.index[string(key)]; ok && c.table.entries[id].state.seen() {
			return id, known
		}
		return -1, absent
	}
	id = c.table.at(key)
	was = c.table.entries[id].state
	switch was {
	case absent:
		c.table.entries[id].state = pending
		c.pending++
	case journalled:
		c.counts.Replayed++
		c.count(id)
	}
	return id, was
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
func (c *Cache) end(round Round, ids []int, tasks []task) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range tasks {
		if c.table.entries[t.id].state == pending {
			c.table.entries[t.id].state = absent
			c.pending--
		}
	}
	c.settled.Broadcast()
	for k := range round.Values {
		round.Values[k] = math.NaN()
	}
	for k, id := range ids {
		for id >= 0 && c.table.entries[id].state == pending {
			c.settled.Wait()
		}
		if id >= 0 && c.table.entries[id].state == known {
			copy(round.Values[k*c.config.Values:], c.table.valuesOf(id))
		}
	}
	c.rounds--
}
