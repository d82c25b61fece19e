package clustersim

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

// A baseline is the bookkeeping that the simple masters share. It trusts the
// simulator to call it correctly.
type baseline struct {
	policy        policy
	shortestFirst bool

	hosts    []*host
	byName   map[string]*host
	queue    []*waiting // the unfinished stages
	attempts map[dispatch.AttemptID]*placed
	lastID   dispatch.AttemptID
}

// A policy is what sets the simple masters apart.
type policy interface {
	// pick returns the task that h should start, or nil.
	pick(b *baseline, now time.Time, h *host) *item

	// started and ended follow each attempt that starts or is reported.
	started(now time.Time, p *placed)
	ended(now time.Time, p *placed, succeeded bool)

	// changed follows any other change to the hosts or the queue.
	changed()
}

// A host is a worker as a baseline knows it.
type host struct {
	dispatch.Node
	index   int
	present bool
	heard   time.Time
	running []*placed
	record  // kept by the greedy master alone
}

func (h *host) free(pool string) int {
	free := h.Pools[pool]
	for _, p := range h.running {
		if p.stage.Pool == pool {
			free--
		}
	}
	return free
}

// A waiting is an unfinished stage. Its tasks are alike, except for where their input is.
type waiting struct {
	dispatch.Job
	arrival      int
	queued, left int // left counts the tasks that have yet to succeed

	// Tasks that have started are dropped from fresh and local when they reach the front.
	retries []*item
	fresh   []*item
	local   [][]*item // by the index of a host that holds their input
}

func (w *waiting) requeue(it *item) {
	w.retries = append(w.retries, it)
	w.queued++
}

// unstarted drops the tasks that have started from the front of a list, and returns it.
func unstarted(list *[]*item) []*item {
	for len(*list) > 0 && (*list)[0].started {
		*list = (*list)[1:]
	}
	return *list
}

type item struct {
	dispatch.Task
	stage    *waiting
	index    int
	started  bool
	dealt    int // the last of the greedy master's decisions that gave it a slot
	failedOn []*host
}

type placed struct {
	*item
	attempt dispatch.Attempt
	host    *host
	began   time.Time
	crowded float64 // the host's reading at the start
}

func newBaseline(p policy, shortestFirst bool) *baseline {
	return &baseline{policy: p, shortestFirst: shortestFirst, byName: map[string]*host{}, attempts: map[dispatch.AttemptID]*placed{}}
}

// ordered returns the stages in the order in which they are served.
func (b *baseline) ordered() []*waiting {
	backlog := func(w *waiting) time.Duration {
		if !b.shortestFirst {
			return 0
		}
		return time.Duration(w.queued) * w.Tasks[0].Duration
	}
	slices.SortFunc(b.queue, func(x, y *waiting) int { return cmp.Or(cmp.Compare(backlog(x), backlog(y)), x.arrival-y.arrival) })
	return b.queue
}

// shuns reports whether h has failed the task and another host has not.
func (b *baseline) shuns(it *item, h *host) bool {
	return slices.Contains(it.failedOn, h) &&
		slices.ContainsFunc(b.hosts, func(other *host) bool { return other.present && !slices.Contains(it.failedOn, other) })
}

func (b *baseline) Join(now time.Time, node dispatch.Node) error {
	h := b.byName[node.Name]
	if h == nil {
		h = &host{index: len(b.hosts)}
		b.hosts, b.byName[node.Name] = append(b.hosts, h), h
	}
	h.Node, h.present, h.heard = node, true, now
	b.policy.changed()
	return nil
}

func (b *baseline) Heartbeat(now time.Time, node string, resources dispatch.Hardware) error {
	h := b.byName[node]
	h.heard, h.Hardware = now, resources
	return nil
}

func (b *baseline) Leave(_ time.Time, node string) ([]dispatch.Attempt, error) {
	h := b.byName[node]
	if h == nil || !h.present {
		return nil, dispatch.ErrUnknownNode
	}
	return b.remove(h), nil
}

func (b *baseline) Expire(now time.Time) (nodes []string, lost []dispatch.Attempt) {
	for _, h := range b.hosts {
		if h.present && now.Sub(h.heard) > Expiry {
			nodes, lost = append(nodes, h.Name), append(lost, b.remove(h)...)
		}
	}
	return nodes, lost
}

func (b *baseline) remove(h *host) (lost []dispatch.Attempt) {
	for _, p := range h.running {
		lost = append(lost, p.attempt)
		delete(b.attempts, p.attempt.ID)
		p.stage.requeue(p.item)
	}
	h.present, h.running = false, nil
	b.policy.changed()
	return lost
}

func (b *baseline) Submit(_ time.Time, job dispatch.Job) error {
	w := &waiting{Job: job, arrival: arrival(job.Name), queued: len(job.Tasks), left: len(job.Tasks), local: make([][]*item, len(b.hosts))}
	for i, task := range job.Tasks {
		it := &item{Task: task, stage: w, index: i}
		w.fresh = append(w.fresh, it)
		for _, name := range task.Input.Nodes {
			at := b.byName[name].index
			w.local[at] = append(w.local[at], it)
		}
	}
	b.queue = append(b.queue, w)
	b.policy.changed()
	return nil
}

func (b *baseline) Plan(context.Context, time.Time) (int, error) { return 0, nil }

func (b *baseline) Pull(now time.Time, node string) (dispatch.Attempt, bool, error) {
	h := b.byName[node]
	h.heard = now
	it := b.policy.pick(b, now, h)
	if it == nil {
		return dispatch.Attempt{}, false, nil
	}
	it.started = true
	it.stage.queued--
	it.stage.retries = slices.DeleteFunc(it.stage.retries, func(other *item) bool { return other == it })

	b.lastID++
	p := &placed{item: it, host: h, began: now, attempt: dispatch.Attempt{ID: b.lastID, Node: node, Job: it.stage.Name, Task: it.index}}
	b.policy.started(now, p)
	b.attempts[b.lastID], h.running = p, append(h.running, p)
	return p.attempt, true, nil
}

func (b *baseline) Succeed(now time.Time, id dispatch.AttemptID) (dispatch.Receipt, error) {
	w := b.release(now, id, true).stage
	if w.left--; w.left == 0 {
		b.queue = slices.DeleteFunc(b.queue, func(other *waiting) bool { return other == w })
	}
	return dispatch.Receipt{Ended: w.left == 0}, nil
}

func (b *baseline) Fail(now time.Time, id dispatch.AttemptID) (dispatch.Receipt, error) {
	p := b.release(now, id, false)
	p.failedOn = append(p.failedOn, p.host)
	p.stage.requeue(p.item)
	return dispatch.Receipt{}, nil
}

func (b *baseline) release(now time.Time, id dispatch.AttemptID, succeeded bool) *placed {
	p := b.attempts[id]
	b.policy.ended(now, p, succeeded)
	delete(b.attempts, id)
	p.host.heard = now
	p.host.running = slices.DeleteFunc(p.host.running, func(other *placed) bool { return other == p })
	return p
}
