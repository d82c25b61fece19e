package dispatch

import (
	"slices"
	"time"
)

// Pull starts a task in a free slot of a node, in any of its pools. Call it until it
// returns false.
//
// False does not mean that nothing is queued: a task may be held for a node that
// would finish it sooner, and room may be kept for a larger task. So pull again after each
// submission and report, if you can, and in any case at each heartbeat. [Dispatcher.Why] explains a wait.
func (d *Dispatcher) Pull(now time.Time, name string) (attempt Attempt, ok bool, err error) {
	err = d.onNode(now, name, func(n *node) {
		n.Heard = d.clock.Now
		if a := d.choose(n); a != nil {
			attempt, ok = d.issue(a), true
		}
	})
	return attempt, ok, err
}

// choose returns the attempt to issue to a node, or nil: its part of a gang, a queued task, or a speculative copy.
func (d *Dispatcher) choose(n *node) *attempt {
	for {
		if k := slices.IndexFunc(n.running, func(a *attempt) bool { return a.ID == 0 }); k >= 0 {
			return n.running[k]
		}
		if !n.available(d.clock.Now) || !slices.ContainsFunc(n.pools, func(p *pool) bool { return n.free.Of(p.id) > 0 }) {
			return nil
		}
		j, t := d.offer.make(d, n)
		switch {
		case j == nil:
			return d.speculate(n)
		case !j.Gang:
			return d.start(t, n)
		}
		d.startGang(j, d.offer.seats) // perhaps on other nodes alone
	}
}
