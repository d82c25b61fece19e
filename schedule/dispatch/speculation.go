package dispatch

import (
	"cmp"
	"slices"
)

// stragglers holds the attempts that were far past their predicted time at the last look, by priority and then by age.
type stragglers struct {
	list     []*attempt
	nextLook float64
}

// speculate starts a copy of a straggler on a node that no queued task wants, or returns nil. As in Hadoop, a task has
// one copy at most, and a job a copy for every tenth task.
func (d *Dispatcher) speculate(n *node) *attempt {
	s, now := &d.stragglers, d.clock.Now
	if d.config.speculation == 0 || n.Health.Suspect() {
		return nil
	}
	if now >= s.nextLook {
		d.findStragglers()
	}
	for _, a := range s.list {
		t, j := a.task, a.task.job
		if a.at == released || a.Stopped || a.node == n || len(t.attempts) > 1 || j.copies > (len(j.tasks)-1)/10 ||
			n.free.Holds(j.demand) == 0 || !j.tenant.admits(j) || t.failedOn(n) {
			continue
		}
		q := d.quote(j, n)
		if q.time(t) < now-a.Began && d.offer.veto(j, q.atMost(t)) == nil {
			return d.start(t, n)
		}
	}
	return nil
}

// findStragglers judges each attempt by what is known now, since the first of a kind start with a bare guess.
func (d *Dispatcher) findStragglers() {
	const most = 256
	s, now := &d.stragglers, d.clock.Now
	clear(s.list)
	s.list, s.nextLook = s.list[:0], now+d.health.Backoff()/30
	if d.clock.Resumed > 0 && now < d.clock.Resumed+d.config.maxPause {
		return // reports are still catching up
	}
	for _, n := range d.cluster.nodes {
		for _, a := range n.running {
			t, j := a.task, a.task.job
			if j.Gang || j.kind.Samples == 0 || a.Stopped || len(t.attempts) > 1 || t.Losses > 0 || j.copies > (len(j.tasks)-1)/10 {
				continue
			}
			if q := d.quote(j, n); now-a.Began > d.config.speculation*q.time(t) {
				s.list = append(s.list, a)
			}
		}
	}
	slices.SortFunc(s.list, func(a, b *attempt) int {
		return cmp.Or(cmp.Compare(b.task.job.Priority, a.task.job.Priority), byStart(a, b))
	})
	s.list = s.list[:min(len(s.list), most)]
}
