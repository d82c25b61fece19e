package dispatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A matcher decides whether a node is good enough for a job's task, by MAG's online rule.
type matcher struct {
	*shared
	estimator *estimator
	retries   *retries
}

// effort bounds the cost of a pull: it returns how many jobs may refuse a node for its
// speed, and with how many nodes it is compared. A small pool compares with all.
// In a large one, even the best of a few is a good node, and another slot is soon free.
func (p *pool) effort() (lookahead, rivals int) {
	if len(p.nodes) <= 32 {
		return 6, len(p.nodes)
	}
	return 2, 8
}

// pick returns the task of a job for which a node is valid, or nil. The estimate is the node's.
func (m *matcher) pick(j *job, n *node, e *estimate, queue competition) *task {
	// A node that is held has stood idle for the job, and a probe is not there to be quick.
	forced := holdsRoom(j, n) || j.promoted() || n.failsAt(j)
	valid := func(t *task) bool { return t != nil && (forced || m.valid(t, n, e, queue.tasks)) }

	if t := m.retries.retryFor(j, n); valid(t) {
		return t
	}
	if b := j.bookedFor(n); b != nil && (!j.alike() || e.transfer(b.task) == 0) {
		if valid(b.task) {
			return b.task
		}
		b.declined = true
	}
	if t := j.freshFor(n); valid(t) {
		return t
	}
	if t := m.takeover(j, n, e, queue.last || forced); !j.alike() && valid(t) {
		return t
	}
	if !j.refused {
		j.refused = true
		j.refusedAt = m.clock.now
	}
	return nil
}

// valid reports whether a node lies in the valid-node interval of one of so many queued tasks: whether the other nodes
// could not finish all of them clearly sooner than it would this one. The interval widens by the time for which the
// job has been refusing, in case the better node never comes.
func (m *matcher) valid(t *task, n *node, e *estimate, queued int) bool {
	j, p := t.job, t.job.pool
	c := comparison{task: t, node: n, own: e.cost(t)}
	if j.refused {
		c.own -= m.clock.now - j.refusedAt
	}
	c.deadline = c.own / (1 + m.config.tolerance)
	slots := float64(n.capacity.Of(p.id))
	load := (slots - float64(n.free.Of(p.id)) + 1) / slots
	c.belowShare = load <= float64(queued+p.running)/float64(p.slots)

	_, rivals := p.effort()
	sooner, enough := 0.0, float64(queued)*float64(rivals)/float64(len(p.nodes))
	for range rivals {
		rival := p.nextNode()
		if rival.failsAt(j) || !rival.couldHold(j) || failureRank(t, rival) > failureRank(t, n) {
			continue
		}
		sooner += m.finishedSooner(&c, rival)
		if sooner >= enough {
			return false
		}
	}
	return true
}

// A comparison is a task on a node, against which rivals are measured.
type comparison struct {
	task          *task
	node          *node
	own, deadline float64 // its cost there, and what a rival has to beat
	belowShare    bool    // whether the node would be no fuller than the whole pool is going to be
}

// finishedSooner returns how many tasks like the compared one a rival would finish by the deadline.
func (m *matcher) finishedSooner(c *comparison, rival *node) float64 {
	t, j, n := c.task, c.task.job, c.node
	e := m.estimator.estimate(j, rival)
	spares := plainer(rival, n)
	if !spares && e.leastCost(t) >= c.deadline {
		return 0
	}
	cost := e.cost(t)
	if local := j.localTo(rival); local != nil && j.queued > 1 && !t.started {
		cost = min(cost, e.cost(local)*t.work/local.work)
	}

	// Pheromone falls with each task that a node takes. A rival that is better only for that stays so until it has as
	// many.
	free := rival.free.Holds(j.demand)
	usable := free
	fewerTasks := len(n.running) - len(rival.running)
	better := free > 0 && cost < c.deadline && fewerTasks > 0
	if better && cost*m.estimator.loadBias(n)/m.estimator.loadBias(rival) >= c.deadline {
		usable = min(free, fewerTasks)
		if c.belowShare {
			usable = 0
		}
	}

	count := completions(j, rival, usable, cost, c.deadline, m.clock.now)
	switch {
	case cost <= spareFactor*c.own && spares:
		return max(count, float64(free))
	case c.own <= spareFactor*cost && plainer(n, rival):
		return 0 // it leaves the task to this node
	}
	return count
}

// completions returns how many of a job's tasks, each of some cost, a node could finish within so many seconds, in
// so much of its free room and in what comes free.
func completions(j *job, n *node, usable int, cost, within, now float64) float64 {
	if cost >= within {
		return 0
	}
	free := n.free.Holds(j.demand)
	count := float64(usable) * math.Floor(within/cost)
	busy := n.capacity.Holds(j.demand) - free
	lacksResources := n.free.Of(j.pool.id) > int64(free)
	for _, a := range n.running {
		times := math.Floor((within - a.remaining(now)) / cost)
		if busy == 0 || times <= 0 {
			continue
		}
		if other := a.task.job; other.pool == j.pool || lacksResources && other.demand.Overlaps(j.demand) {
			count += times
			busy--
		}
	}
	return count
}

// spareFactor is how many times as long a task may take on an idle node, to leave alone one with a resource that it
// does not need.
const spareFactor = 2

// plainer reports whether a rival has only some of a node's resources, and one that it lacks is free on the node.
func plainer(rival, n *node) bool {
	lacks := func(other *node) func(resource.Amount) bool {
		return func(a resource.Amount) bool { return a.Value > 0 && other.capacity.Index(a.ID) < 0 }
	}
	return slices.ContainsFunc(n.free[len(n.pools):], lacks(rival)) &&
		!slices.ContainsFunc(rival.capacity[len(rival.pools):], lacks(n))
}

// crowdsOut reports whether a large job should leave a slot free. With more tasks than cores a node gets little more
// done, so another task would mostly slow the jobs that are ahead. That little counts when many jobs wait, and at
// least half of the slots are always used.
func crowdsOut(j *job, n *node) bool {
	const large, few = 10, 6 // queued tasks; waiting jobs
	if n.spec.Cores == 0 || j.queued < large || j.pool.jobs > few {
		return false
	}
	if j.position.overdue || j.promoted() || holdsRoom(j, n) {
		return false
	}
	slots := int64(0)
	for _, pool := range n.capacity[:len(n.pools)] {
		slots += pool.Value
	}
	if len(n.running) < max(n.spec.Cores, int(slots/2)) {
		return false
	}
	return slices.ContainsFunc(n.running, func(a *attempt) bool {
		other := a.task.job
		ahead := cmp.Or(cmp.Compare(j.priority, other.priority), cmp.Compare(other.workQueued(), j.workQueued())) < 0
		return ahead && other != j && other.tenant == j.tenant && !a.stopping
	})
}
