package dispatch

import (
	"cmp"
	"slices"
)

// An offer takes a node's free room down the queue, to the first job that admission allows and that wants the node.
type offer struct {
	*shared
	tracker    *tracker
	admission  *admission
	retries    *retries
	matcher    *matcher
	gangs      *gangPlacer
	stragglers *stragglers

	node    *node
	walk    walk
	retryAt float64 // when time alone may change the answer
}

func newOffer(tr *tracker) *offer {
	return &offer{
		shared:     tr.shared,
		tracker:    tr,
		admission:  tr.admission,
		retries:    tr.retries,
		matcher:    &matcher{shared: tr.shared, estimator: tr.estimator, retries: tr.retries},
		gangs:      &gangPlacer{shared: tr.shared, cluster: tr.cluster, admission: tr.admission},
		stragglers: &stragglers{shared: tr.shared, cluster: tr.cluster, admission: tr.admission},
	}
}

// choose returns the attempt to issue to a node, or nil: its part of a gang, a queued task, or a speculative copy.
func (o *offer) choose(n *node) *attempt {
	o.node, o.retryAt = n, never
	cluster := o.tracker.cluster
	o.askAgainAt(cluster.availableFrom(n))
	// A gang that starts may leave this node out, so the room may have to be offered again.
	for n.unissued == 0 {
		if n.presence != open || !n.hasFreeSlot() || n.failsAtAll() && cluster.resting(n) {
			return nil
		}
		o.tracker.refresh()
		if !o.startFirst() && !o.startCopy() {
			return nil
		}
	}
	if n.unissued == 1 && n.running[len(n.running)-1].id == 0 {
		return n.running[len(n.running)-1]
	}
	return n.running[slices.IndexFunc(n.running, func(a *attempt) bool { return a.id == 0 })]
}

func (o *offer) askAgainAt(seconds float64) {
	if seconds > o.clock.now {
		o.retryAt = min(o.retryAt, seconds)
	}
}

// startFirst starts the first job that takes the room, and reports whether there is one.
func (o *offer) startFirst() bool {
	o.walk.begin(o.node, o.config.speculation > 0)
	if o.offerToHolders(claim) {
		return true
	}
	for _, j := range o.admission.aging.promoted {
		if o.offerTo(j).answer == taken {
			return true
		}
	}
	for j := o.walk.next(); j != nil; j = o.walk.next() {
		r := o.offerTo(j)
		if r.answer == taken {
			return true
		}
		o.walk.note(r)
	}
	// The walk looks at only so many jobs, and room that is kept for one has to reach it.
	return o.offerToHolders(reservation)
}

func (o *offer) offerToHolders(kind holdKind) bool {
	var holders []*job
	for _, h := range o.node.holds[kind] {
		if o.node.free.Holds(h.job.demand) > 0 {
			holders = append(holders, h.job)
		}
	}
	slices.SortFunc(holders, inOrder)
	return slices.ContainsFunc(holders, func(j *job) bool { return o.offerTo(j).answer == taken })
}

// offerTo offers the room to a job, and starts it if it may take it and wants to.
func (o *offer) offerTo(j *job) reply {
	n := o.node
	switch {
	case j.gang && j.roomIfIdle() < j.queued:
		return reply{answer: tooLarge, room: j.roomIfIdle()}
	case !o.admission.caps.haveRoom(j):
		return reply{answer: declined}
	case n.free.Holds(j.demand) == 0:
		return reply{answer: blocked, room: j.together()}
	case !o.tracker.cluster.availableTo(n, j):
		return reply{answer: declined}
	case j.gang:
		return o.offerToGang(j)
	}

	claimed := findHold(claim, j, n) != nil
	if !claimed && !o.retries.accepts(j, n) {
		o.admission.reserver.release(j, n)
		o.askAgainAt(o.clock.now + o.config.retryDelay)
		return reply{answer: declined}
	}
	if crowdsOut(j, n) {
		return reply{answer: declined}
	}
	e := o.matcher.estimator.estimate(j, n)
	allowed := o.admission.admit(request{job: j, node: n, length: e.atMost(j.longestQueued())}, o.walk.blocked)
	if allowed.tasks == 0 {
		return o.heldBack(allowed)
	}

	t := o.matcher.pick(j, n, &e, o.walk.competition(j))
	if t == nil && claimed {
		t = j.next() // a retry that would rather run elsewhere
	}
	if t == nil {
		o.askAgainAt(o.clock.now + max(e.cost(j.next())/10, 1e-3))
		return reply{answer: refused}
	}
	o.start(j, t, n)
	return reply{answer: taken}
}

func (o *offer) offerToGang(j *job) reply {
	if room := o.gangs.freeRoom(j); room < j.queued {
		return reply{answer: blocked, room: room}
	}
	allowed := o.admission.admit(o.admission.request(j, o.node), o.walk.blocked)
	if allowed.tasks == 0 {
		return o.heldBack(allowed)
	}
	nodes := o.gangs.place(j)
	if len(nodes) < j.queued {
		return reply{answer: blocked, room: len(nodes)}
	}
	o.start(j, nil, nodes...)
	return reply{answer: taken}
}

func (o *offer) heldBack(allowed allowance) reply {
	if allowed.reason == WaitCap {
		return reply{answer: declined}
	}
	return reply{answer: conflict, spare: o.admission.spareBeside(allowed.holder, o.node)}
}

// start starts a task on a node, or if that is nil, a gang's tasks on one node each.
func (o *offer) start(j *job, t *task, nodes ...*node) {
	protection := o.admission.protection(j, cmp.Or(t, j.next()))
	o.tracker.queue.countPass(j, nodes[0])
	o.admission.aging.countPass(j)
	for _, n := range nodes {
		if j.gang {
			t = j.localTo(n)
		}
		if t == nil {
			t = j.next()
		}
		o.tracker.start(t, n, protection)
	}
	o.admission.aging.takeTurn()
}

// startCopy starts a speculative copy on a node that no queued task wants, and reports whether it did.
func (o *offer) startCopy() bool {
	if o.config.speculation == 0 {
		return false
	}
	t := o.stragglers.taskFor(o.node, o.walk.blocked)
	if t != nil {
		o.tracker.start(t, o.node, protection{})
	} else if len(o.tracker.attempts) > 0 {
		o.askAgainAt(o.stragglers.nextLook)
	}
	return t != nil
}
