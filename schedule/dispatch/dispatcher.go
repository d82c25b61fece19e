package dispatch

import (
	"slices"
	"sync"
	"time"
)

// A Dispatcher decides which node runs which task, and learns from the outcome. Make one with [New], [Open] or
// [Restore]. It is safe for concurrent use and keeps none of the maps and slices that it is given.
//
// Every time passed to it must come from one clock, real or not. A time before one that it has already seen counts
// as that one, so goroutines may read the clock before they call.
type Dispatcher struct {
	mu sync.Mutex

	// The parts, of which each refers only to those before it.
	*shared
	cluster   *cluster
	estimator *estimator
	queue     *queue
	workflows *workflows
	retries   *retries
	admission *admission
	fleet     *fleet
	tracker   *tracker
	reports   *reports
	offer     *offer
	planner   *planner

	log     *eventLog // nil unless it was made by Open
	changed changeSignal
}

// shared is what every part may use.
type shared struct {
	config  config
	clock   clock
	counts  counts
	history history
}

// New returns a Dispatcher without nodes or jobs, which is kept in memory alone. If a setting is out of range, the
// error matches metasched.ErrInvalid.
func New(settings Settings) (*Dispatcher, error) {
	c, err := settings.config()
	if err != nil {
		return nil, err
	}
	s := &shared{config: c}
	d := &Dispatcher{shared: s, cluster: newCluster(s)}
	d.estimator = newEstimator(s, d.cluster.health)
	d.queue = newQueue(s, d.cluster.capacity)
	d.workflows = &workflows{queue: d.queue}
	d.retries = &retries{shared: s, health: d.cluster.health}
	d.admission = newAdmission(s, d.estimator, d.queue, d.retries)
	d.fleet = &fleet{shared: s, cluster: d.cluster, predictor: d.estimator.predictor, queue: d.queue}
	d.tracker = newTracker(d.fleet, d.estimator, d.workflows, d.retries, d.admission)
	d.reports = &reports{shared: s, fleet: d.fleet, tracker: d.tracker}
	d.offer = newOffer(d.tracker)
	d.planner = &planner{shared: s, cluster: d.cluster, estimator: d.estimator, queue: d.queue}
	return d, nil
}

// update makes a change under the lock, and returns once the log has it on disk.
func (d *Dispatcher) update(change func() error) error {
	record, err := d.updateUnsynced(change)
	if syncErr := d.log.sync(record); syncErr != nil {
		return syncErr
	}
	return err
}

// updateUnsynced makes a change under the lock, and returns the number of its record in the log, or 0.
func (d *Dispatcher) updateUnsynced(change func() error) (record int64, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.log.failure(); err != nil {
		return 0, err
	}
	changeErr := change()
	d.changed.notify(d.history.version)
	record, err = d.log.write(d)
	if err != nil {
		return 0, err
	}
	return record, changeErr
}

// advance sets the clock, and does what has come due. Calls do it only once they know that they will succeed.
func (d *Dispatcher) advance(now time.Time) {
	if !d.clock.started {
		d.counts.lastID = max(d.counts.lastID, d.config.firstID(now)-1)
	}
	restored := d.clock.restored
	passed := d.clock.set(now)
	switch {
	case restored:
		d.fleet.resumeAfterRestore(passed)
	case d.config.maxPause > 0 && passed > d.config.maxPause:
		d.fleet.resumeAfterPause(passed)
	}
	d.tracker.releaseDelayed()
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
