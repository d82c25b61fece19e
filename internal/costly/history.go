package costly

import (
	"context"
	"iter"
	"slices"
)

// A Trial is a vector with its values.
type Trial struct {
	X      []int
	Values []float64
}

// extendHistory adds the results of a round to the history, in the round's order.
//
// Before them go the journal's records that precede all of the round's, and that the search has passed over. A search
// that retraces its own journal passes over none. One that finds the journal of another search learns all of that with
// its first new round, and learns just the same at the same point when it is resumed.
func (t *table) extendHistory(claims []claim) {
	first := len(t.entries)
	for _, claim := range claims {
		if claim.isNew() {
			first = min(first, claim.id)
		}
	}
	if first == len(t.entries) {
		return
	}
	for ; t.passed < min(first, t.loaded); t.passed++ {
		t.addToHistory(t.passed)
	}
	for _, claim := range claims {
		if claim.isNew() && t.entries[claim.id].state == known {
			t.addToHistory(claim.id)
		}
	}
}

func (t *table) addToHistory(id int) {
	if !t.entries[id].inHistory {
		t.entries[id].inHistory = true
		t.history = append(t.history, int32(id))
	}
}

// History returns the results that the search has learnt, in that order, from a number on. It also returns the number
// of the next. It leaves out what the table has forgotten.
func (c *Cache) History(from int) (trials []Trial, next int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	history := c.table.history
	for _, id := range history[min(max(from-c.forgotten, 0), len(history)):] {
		trials = append(trials, c.trial(int(id)))
	}
	return trials, c.forgotten + len(history)
}

func (c *Cache) trial(id int) Trial {
	return Trial{X: c.packing.vector([]byte(c.table.keys[id])), Values: slices.Clone(c.table.valuesOf(id))}
}

// Begin checks that the earlier results are of this cost, and returns the ones that the search starts from:
// [Config.Known], and with [Config.Async] all of the journal, which then counts as evaluated. If it fails, the cache
// is of no further use.
func (c *Cache) Begin(ctx context.Context) ([]Trial, error) {
	if !c.config.Unchecked {
		if err := c.checkEarlier(ctx); err != nil {
			return nil, err
		}
	}
	if c.config.Async { // the order of the calls that made the journal cannot be retraced
		for id := range c.table.loaded {
			if c.table.entries[id].state == journalled {
				c.counts.Replayed++
				c.count(id)
				c.table.addToHistory(id)
			}
		}
	}
	trials, _ := c.History(0)
	return trials, nil
}

// Unasked yields the journal's results that the search has never asked for. No round may be under way.
func (c *Cache) Unasked() iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for id := range c.table.loaded {
			if c.table.entries[id].state == journalled && !yield(c.trial(id)) {
				return
			}
		}
	}
}
