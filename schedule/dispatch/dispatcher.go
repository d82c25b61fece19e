package dispatch

import (
	"slices"
	"sync"
	"time"

	"github.com/metasched/metasched/schedule/dispatch/internal/health"
)

// A Dispatcher decides which node runs which task, and learns from the outcome.
// Make one with [New] or [Restore]. It is safe for concurrent use and keeps none of the maps
// and slices that it is given.
//
// Every time passed to it must come from one clock, real or not. A time before
// one that it has already seen counts as that one, so goroutines may read the
// clock before they call.
type Dispatcher struct {
	config config

	mu    sync.Mutex
	clock clock

	cluster      cluster
	queue        queue
	reservations reservations
	health       health.Monitor
	predictor    predictor
	stragglers   stragglers

	jobs     map[string]*job // the active ones
	outcomes outcomes
	attempts map[AttemptID]*attempt
	receipts []Receipt // that no call has returned yet
	counts   counts

	offer    offer // scratch
	planning bool
}

// New returns a Dispatcher without nodes or jobs, or an error that matches
// metasched.ErrInvalid if a setting is out of range.
func New(settings Settings) (*Dispatcher, error) {
	c, err := settings.config()
	if err != nil {
		return nil, err
	}
	d := &Dispatcher{
		config: c, cluster: newCluster(), reservations: newReservations(),
		health: health.NewMonitor(c.halfLife, c.trail), predictor: newPredictor(&c),
		jobs: map[string]*job{}, attempts: map[AttemptID]*attempt{}, counts: counts{LastID: max(settings.FirstID, 1) - 1},
	}
	d.queue = newQueue(d.cluster.capacity)
	return d, nil
}

// A clock counts seconds from the first time that it was given, like every time inside the package.
type clock struct {
	epoch, latest time.Time

	Started bool
	Now     float64
	Resumed float64 // the end of the master's last pause
}

// advance sets the clock. Calls do it only once they know that they will succeed.
func (d *Dispatcher) advance(now time.Time) {
	c := &d.clock
	if !c.Started {
		c.Started, c.epoch, c.latest = true, now, now
	}
	seconds := now.Sub(c.epoch).Seconds()
	if seconds <= c.Now {
		return
	}
	if pause := seconds - c.Now; d.config.maxPause > 0 && pause > d.config.maxPause {
		c.Resumed, d.counts.Pauses = seconds, d.counts.Pauses+1
		for _, n := range d.cluster.nodes {
			n.Heard = min(n.Heard+pause, seconds)
		}
	}
	c.Now, c.latest = seconds, now
}

// duration converts seconds, stopping short of overflow.
func duration(seconds float64) time.Duration {
	return time.Duration(min(seconds, 4e9) * float64(time.Second))
}

// without removes an element that is in the slice, and keeps the order of the rest.
func without[T comparable](s []T, element T) []T {
	at := slices.Index(s, element)
	if at == 0 && len(s) > 32 { // so that a long list is used up in linear time
		clear(s[:1])
		return s[1:]
	}
	return slices.Delete(s, at, at+1)
}
