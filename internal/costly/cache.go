package costly

import (
	"cmp"
	"sync"
)

// A Cache stands between a search and its evaluations. It is safe for concurrent use.
//
// What it tells a search does not depend on how much of its own path the journal held: a vector from the journal is
// new to the search, and counts, when it is first asked for. That is why replaying resumes exactly.
type Cache struct {
	config   Config
	packing  packing
	space    float64
	capacity int64
	journal  *journal // nil if there is none

	mu      sync.Mutex
	settled sync.Cond // a round has ended, so its entries are no longer pending
	table   table
	rounds  int   // under way
	pending int64 // entries
	dropped int64 // the evaluations that the table has forgotten
	counts  Counts
	failure error // the last that counted as infeasible
	err     error // the first that ended the search

	forgotten int // the length of the history that the table has forgotten

	// With Config.Async.
	calls       chan struct{} // holds a token for each call under way
	completions chan completion
	unreceived  int // evaluations that were begun, and that no round has taken. Only the search's goroutine uses it
}

// Open returns a Cache, which must be closed. A search then calls [Cache.Begin]. Its errors match [ErrJournal].
func Open(config Config) (*Cache, error) {
	config.PerCall = max(config.PerCall, 1)
	config.Workers = max(config.Workers, 1)
	c := &Cache{config: config, packing: newPacking(config.Sizes), space: config.space()}
	c.capacity = capacity(cmp.Or(config.Memory, DefaultMemory), c.packing.length, config.Values)
	c.settled.L = &c.mu
	if config.Async {
		c.calls = make(chan struct{}, config.Workers)
		c.completions = make(chan completion)
	}
	if config.Journal != "" {
		var err error
		c.journal, err = openJournal(config.Journal, header(config), recordLength(c.packing.length, config.Values))
		if err != nil {
			return nil, err
		}
	}
	if err := c.renewTable(0); err != nil {
		return nil, cmp.Or(err, c.Close())
	}
	return c, nil
}

// Close waits for any evaluations that rounds have left under way, syncs the journal and releases it.
func (c *Cache) Close() error {
	for ; c.unreceived > 0; c.unreceived-- {
		<-c.completions
	}
	if c.journal == nil {
		return nil
	}
	return c.journal.close()
}

// renewTable forgets all, and loads the part of the journal that comes next, with room for at least a round
// of so many vectors. A search that is replayed has by then asked for just the records before that part.
func (c *Cache) renewTable(round int) error {
	c.dropped = c.counts.Evaluations
	var count int64
	if c.journal != nil {
		count = min(c.journal.records-c.dropped, max(c.capacity, int64(round)))
	}
	c.forgotten += len(c.table.history)
	c.table = newTable(c.config.Values, int(max(count, 0)))
	c.loadKnown()
	var err error
	if count > 0 {
		err = c.journal.read(c.dropped, c.dropped+count, c.loadRecord)
	}
	if c.dropped == 0 && c.table.journalOnlyFailed() { // the fault was probably not the vectors', so they get another try
		c.table = newTable(c.config.Values, 0)
		c.loadKnown()
	}
	c.table.loaded = len(c.table.entries)
	return journalError(c.config.Journal, err)
}

// loadKnown fills an empty table with [Config.Known]. Of several results for a vector, it takes the lowest.
func (c *Cache) loadKnown() {
	for _, trial := range c.config.Known {
		id := c.table.at(c.packing.appendKey(nil, trial.X))
		values := c.table.valuesOf(id)
		if c.table.entries[id].state == absent || trial.Values[0] < values[0] {
			copy(values, trial.Values)
		}
		c.table.entries[id].state = known
		if c.forgotten == 0 {
			c.table.addToHistory(id)
		}
		c.table.entries[id].inHistory = true
	}
	c.table.given = len(c.table.entries)
}

func (c *Cache) loadRecord(r record) error {
	if r.failed() && c.config.Attempts == 0 {
		return nil
	}
	id := c.table.at(r[:c.packing.length])
	if id >= c.table.given {
		c.table.entries[id] = entry{state: journalled, failed: r.failed()}
		r.readValues(c.table.valuesOf(id))
	}
	return nil
}

// Counts returns the totals so far.
func (c *Cache) Counts() Counts {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts
}

// Exhausted reports whether the search has had every vector of the space.
func (c *Cache) Exhausted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return float64(c.counts.Evaluations-c.dropped)+float64(c.table.given) >= c.space
}

// Err returns the error that has ended the search, if any. After it, no call is made.
func (c *Cache) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// lastFailure returns the cause of the last failure that counted as infeasible, unless that was replayed.
func (c *Cache) lastFailure() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failure
}

// Fail ends the search with err, unless that is nil or an earlier error has ended it.
func (c *Cache) Fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.err = cmp.Or(c.err, err)
}
