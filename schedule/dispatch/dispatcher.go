package dispatch

import (
	"sync"
	"time"
)

// A Dispatcher decides which node runs which task, and learns from the outcome.
// Make one with [New]. It is safe for concurrent use and keeps none of the maps
// and slices that it is given.
//
// Every time passed to it must come from one clock, real or not. A time before
// one that it has already seen counts as that one, so goroutines may read the
// clock before they call.
type Dispatcher struct {
	config

	mu      sync.Mutex
	started bool
	epoch   time.Time
	now     float64 // in seconds since epoch, like every time inside the package

	nodes    map[string]*node // present, or gone and still remembered
	seats    []*node          // the same nodes by their seat; nil where one is vacant
	pools    map[string]*pool
	kinds    map[string]*kind
	jobs     map[string]*job // the active ones
	attempts map[AttemptID]*attempt
	fleet    fleet

	lastAttempt AttemptID
	submissions uint64
	batches     uint64
	keptKinds   int // how many the last sweep left
	planning    bool
}

// New returns a Dispatcher without nodes or jobs, or an error that matches
// metasched.ErrInvalid if a setting is out of range.
func New(settings Settings) (*Dispatcher, error) {
	c, err := settings.config()
	if err != nil {
		return nil, err
	}
	return &Dispatcher{
		config:   c,
		nodes:    map[string]*node{},
		pools:    map[string]*pool{},
		kinds:    map[string]*kind{},
		jobs:     map[string]*job{},
		attempts: map[AttemptID]*attempt{},
		fleet:    fleet{level: 1},
	}, nil
}

// advance sets the clock. Calls do it only once they know that they will succeed.
func (d *Dispatcher) advance(now time.Time) {
	if !d.started {
		d.started, d.epoch = true, now
	}
	d.now = max(d.now, now.Sub(d.epoch).Seconds())
}

// longest bounds every prediction, in seconds, so that a whole batch in one slot
// still fits a Duration. It is 11 days for the largest batch.
func (c *config) longest() float64 { return 4e9 / float64(c.batch+1) }

// duration converts seconds, stopping short of overflow.
func duration(seconds float64) time.Duration {
	return time.Duration(min(seconds, 4e9) * float64(time.Second))
}
