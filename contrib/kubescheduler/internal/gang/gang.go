// Package gang decides when the members of a gang may be bound, by a two-phase commit.
//
// An attempt to start a gang is a round. Each member joins it once the scheduler has reserved a node. When all have
// joined, each prepares its binding. When all are prepared, the round is committed, and they are bound. Any failure
// before that fails the round for all, and the gang is tried again later.
package gang

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
)

// The time between a gang's rounds doubles, within kube-scheduler's default limits for a pod.
const (
	firstBackoff   = time.Second
	longestBackoff = 10 * time.Second
)

var (
	errStopping = errors.New("the scheduler is stopping")
	errLeft     = errors.New("a pod of its gang lost its node")
)

// Config ties a coordinator to a scheduler.
type Config struct {
	// Reject tells a member that waits for the others that its round has failed. It must not call the coordinator.
	Reject func(member types.UID, cause error)

	// Retry arranges a call of [Coordinator.Try] for a gang, and reports whether the gang has members that wait.
	Retry func(gang string) bool
}

// A Coordinator keeps the rounds of all gangs. It is safe for several goroutines.
type Coordinator struct {
	config    Config
	committed sync.WaitGroup // counts the members of committed rounds that are not yet bound

	mu       sync.Mutex
	open     map[string]*round // by gang: the round that takes members, or else has failed
	joined   map[types.UID]*round
	stopping bool
}

type round struct {
	gang      string
	members   sets.Set[types.UID]
	prepared  int
	committed bool
	failure   error
	backoff   time.Duration // to wait if it fails

	settled chan struct{} // closed once all have joined, or it has failed and all have left
	settle  func()
	decided chan struct{} // closed once it is committed or has failed
}

// New returns a coordinator.
func New(config Config) *Coordinator {
	return &Coordinator{config: config, open: map[string]*round{}, joined: map[types.UID]*round{}}
}

// roundOf returns the gang's open round, which it begins if there is none.
func (c *Coordinator) roundOf(gang string) *round {
	if c.open[gang] == nil {
		r := &round{gang: gang, members: sets.New[types.UID](), backoff: firstBackoff}
		r.settled = make(chan struct{})
		r.settle = sync.OnceFunc(func() { close(r.settled) })
		r.decided = make(chan struct{})
		c.open[gang] = r
	}
	return c.open[gang]
}

// Try begins a round, unless members have yet to leave a failed one, and calls release to have the members scheduled.
// It returns once the gang holds all of its room or none, or the context ends. So gangs that are tried in turn do not
// each take a part of the room that the other needs.
func (c *Coordinator) Try(ctx context.Context, gang string, release func()) {
	c.mu.Lock()
	r := c.roundOf(gang)
	if r.failure != nil && r.members.Len() == 0 {
		backoff := min(2*r.backoff, longestBackoff)
		delete(c.open, gang)
		r = c.roundOf(gang)
		r.backoff = backoff
	}
	c.mu.Unlock()

	release()
	select {
	case <-r.settled:
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		unused := c.open[gang] == r && r.failure == nil && r.members.Len() == 0
		if unused { // as on a replica that does not lead
			delete(c.open, gang)
		}
	}
}

// Failure returns why the gang's last round failed, until the next begins.
func (c *Coordinator) Failure(gang string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.open[gang]; r != nil {
		return r.failure
	}
	return nil
}

// Join adds a member to its gang's round. If it is the last, Join returns all members, which may now prepare.
func (c *Coordinator) Join(gang string, member types.UID, last bool) ([]types.UID, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.roundOf(gang)
	if r.failure != nil {
		return nil, r.failure
	}
	r.members.Insert(member)
	c.joined[member] = r
	if !last {
		return nil, nil
	}
	delete(c.open, gang)
	r.settle()
	return slices.Collect(maps.Keys(r.members)), nil
}

// Prepare calls prepare for a member, and waits for the others to do the same. If it returns nil, all are to be bound.
// It does nothing for a pod that is in no round.
func (c *Coordinator) Prepare(ctx context.Context, member types.UID, prepare func() error) error {
	c.mu.Lock()
	r := c.joined[member]
	c.mu.Unlock()
	if r == nil {
		return nil
	}
	c.vote(r, prepare())
	select {
	case <-r.decided:
		return r.failure
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Coordinator) vote(r *round, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r.prepared++
	switch {
	case err != nil:
		c.fail(r, err)
	case c.stopping:
		c.fail(r, errStopping)
	case r.failure == nil && r.prepared == r.members.Len():
		r.committed = true
		c.committed.Add(r.members.Len())
		close(r.decided)
	}
}

// Leave takes a member out of its round, when it is bound or has lost its node. Before the commit, that fails the
// round. It does nothing for a pod that is in no round.
func (c *Coordinator) Leave(member types.UID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.joined[member]
	if r == nil {
		return
	}
	if r.committed {
		c.committed.Done()
	} else {
		c.fail(r, errLeft)
	}
	delete(c.joined, member)
	r.members.Delete(member)
	c.retryIfEmpty(r)
}

// Fail fails the gang's round, if it has not failed before.
func (c *Coordinator) Fail(gang string, cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fail(c.roundOf(gang), cause)
}

func (c *Coordinator) fail(r *round, cause error) {
	if r.failure != nil {
		return
	}
	r.failure = cause
	close(r.decided)
	if later := c.open[r.gang]; later != nil && later != r {
		c.fail(later, cause) // its members count on this round's
	}
	c.open[r.gang] = r
	for member := range r.members {
		c.config.Reject(member, cause)
	}
	c.retryIfEmpty(r)
}

// retryIfEmpty starts the backoff of a failed round that all members have left.
func (c *Coordinator) retryIfEmpty(r *round) {
	if r.failure != nil && r.members.Len() == 0 {
		r.settle()
		time.AfterFunc(wait.Jitter(r.backoff, 0.2), func() { c.retry(r) })
	}
}

// retry asks for the next round until there is one, or the gang is gone.
func (c *Coordinator) retry(r *round) {
	c.mu.Lock()
	current := c.open[r.gang] == r
	c.mu.Unlock()
	if !current {
		return
	}
	waits := c.config.Retry(r.gang)

	c.mu.Lock()
	defer c.mu.Unlock()
	if waits {
		time.AfterFunc(longestBackoff, func() { c.retry(r) })
	} else if c.open[r.gang] == r {
		delete(c.open, r.gang)
	}
}

// Drain commits no further round, and waits until the members of those that are committed have left them.
func (c *Coordinator) Drain(ctx context.Context) error {
	c.mu.Lock()
	c.stopping = true
	c.mu.Unlock()

	drained := make(chan struct{})
	go func() {
		c.committed.Wait()
		close(drained)
	}()
	select {
	case <-drained:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
