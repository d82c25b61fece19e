package dispatch

import (
	"io"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
	"github.com/metasched/metasched/schedule/dispatch/internal/predict"
	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// Restore returns the dispatcher that [Dispatcher.Save] wrote, and reads no further than the state's end. Given the
// same settings and calls, it decides as the original would have. From a file of [Open], it replays the log too. The
// result is kept in memory alone. A state that is damaged, cut short or from a later release gives an error that
// matches metasched.ErrInvalid.
//
// No node expires until [Settings.Expiry] after the first call. Have each of them [Dispatcher.Reconcile].
//
// Attempts that were running can be reported as before. The original may have issued more after it was saved, so
// new ones get IDs from a range of their own, and a late report can never complete another task. Only for a replay,
// set [Settings.FirstID] to 1, and the IDs are the original's too.
func Restore(r io.Reader, settings Settings) (*Dispatcher, error) {
	d, err := New(settings)
	if err != nil {
		return nil, err
	}
	state, err := stored.Read(r)
	if err != nil {
		return nil, err
	}
	l := loader{d: d, nodes: map[uint64]*node{}, jobs: map[uint64]*job{}}
	l.load(state)
	if state.LogFollows {
		if err := replayLog(r, d, l.attempts); err != nil {
			return nil, err
		}
	}

	if settings.FirstID == 0 {
		// Random, since one file may be restored twice at one time. Some 200,000 restarts stay below 2⁵³.
		d.counts.lastID += 1<<28 + AttemptID(rand.Uint64N(1<<36))
	} else {
		d.counts.lastID = max(d.counts.lastID, settings.FirstID-1)
	}
	d.history.version++ // every node has to pull anew
	return d, nil
}

// A loader fills a new dispatcher from a stored state, whose serials it turns back into pointers.
type loader struct {
	d        *Dispatcher
	nodes    map[uint64]*node
	jobs     map[uint64]*job
	attempts []*attempt
}

func (l *loader) load(s *stored.State) {
	d := l.d
	d.clock = loadClock(s.Clock, s.Epoch, s.Elapsed)
	d.counts = loadCounts(s.Counts)
	d.reports.kept = convertAll(s.Receipts, loadReceipt)
	for _, o := range s.Outcomes {
		d.tracker.outcomes.add(outcome{o.Name, State(o.State), o.At}, 0)
	}

	l.loadCluster(s)
	for k := range slices.Backward(s.Jobs) { // children first
		l.loadJob(&s.Jobs[k])
	}
	l.loadAttempts(s)
	l.loadWorkflows(s)
	l.loadQueue(s)
	for k := range s.Jobs {
		l.loadHolds(&s.Jobs[k])
	}
}

func (l *loader) loadCluster(s *stored.State) {
	c, p := l.d.cluster, l.d.estimator.predictor
	c.health.Figures = health.Figures{
		Prior: reliability.Tally(s.Health.Prior), MeanLevel: s.Health.MeanLevel,
		Reviewed: s.Health.Reviewed, Events: s.Health.Events,
	}
	p.best = loadHardware(s.BestHardware)
	p.kept = s.KeptKinds
	for _, k := range s.Kinds {
		p.kinds[k.Name] = &kind{Kind: predict.Kind(k.Kind), name: k.Name, used: k.Used, weights: loadHardware(k.Weights)}
	}

	for _, entry := range s.Nodes {
		n := loadNode(&entry, c.health)
		for _, e := range entry.Estimates {
			*n.estimate(p.kinds[s.Kinds[e.Kind].Name]) = predict.Estimate(e.Estimate)
		}
		l.nodes[n.serial] = n
		c.remember(n)
		was := presence(entry.State.Presence)
		if was != gone {
			c.add(n)
		}
		if was == open {
			c.open(n)
		}
	}
}

// loadNode returns a node that is not present yet.
func loadNode(entry *stored.Node, monitor *health.Monitor) *node {
	s, h := entry.State, entry.State.Health
	history := health.History{
		Failures: reliability.Tally(h.Failures), Open: h.Open, Streak: h.Streak, UsualStreak: h.UsualStreak,
		Epoch: h.Epoch, Pardoned: h.Pardoned, Backoff: h.Backoff, Until: h.Until,
	}
	trail := aco.TrailState{Standing: entry.Trail.Standing, Running: entry.Trail.Running, Ended: entry.Trail.Ended}
	return &node{
		spec: loadNodeSpec(s.Spec), serial: s.Serial, joins: s.Joins, presence: gone, heard: s.Heard,
		health: monitor.RestoreRecord(history, trail), crowded: s.Crowded, crowdedAt: s.CrowdedAt, crashes: s.Crashes,
		failed: convertAll(s.Failed, func(w stored.Workload) workload { return workload{w.Tenant, w.Kind} }),
	}
}

// node returns a stand-in for one that has been forgotten.
func (l *loader) node(serial uint64) *node {
	if l.nodes[serial] == nil {
		l.nodes[serial] = &node{serial: serial, presence: gone, health: l.d.cluster.health.NewRecord()}
	}
	return l.nodes[serial]
}

func (l *loader) loadJob(s *stored.Job) {
	d := l.d
	j := loadJobState(&s.State)
	j.demand = newDemand(s.Pool, s.Demand)
	j.queued = s.Queued
	j.pool = d.cluster.usePool(s.Pool)
	j.tenant = d.queue.useTenant(s.Tenant)
	j.kind = d.estimator.predictor.kinds[s.Kind]
	j.kind.jobs++
	l.jobs[j.serial] = j
	if j.state == Active {
		d.tracker.jobs[j.name] = j
	}
	for _, serial := range s.Children {
		if child := l.jobs[serial]; child != nil {
			j.children = append(j.children, child)
		}
	}

	j.tasks = make([]task, len(s.Tasks))
	for k, t := range s.Tasks {
		j.tasks[k] = task{
			index: t.Index, work: t.Work, bytes: t.Bytes, holders: t.Holders, payload: t.Payload,
			booked: t.Booked, started: t.Started, readyAt: t.ReadyAt, preemptions: t.Preemptions,
			excused: t.Excused, losses: t.Losses, lostOn: t.LostOn, firstSetback: t.FirstSetback,
		}
	}
	j.indexTasks()
	j.retries = convertAll(s.Retries, func(k int) *task { return &j.tasks[k] })
	for _, k := range s.Delayed {
		d.retries.delay(&j.tasks[k])
	}
	for _, f := range s.Failures {
		t := &j.tasks[f.Task]
		t.failures = append(t.failures, failure{l.node(f.Node), health.Failure(f.State)})
	}
	for _, a := range s.Attempts {
		l.attempts = append(l.attempts, loadAttempt(a.State, &j.tasks[a.Task], l.node(a.Node)))
	}
	for _, b := range s.Bookings {
		j.planned = append(j.planned, booking{
			task: &j.tasks[b.Task], node: l.node(b.Node),
			joins: b.State.Joins, start: b.State.Start, time: b.State.Time, declined: b.State.Declined,
		})
	}
}

func loadJobState(s *stored.JobState) *job {
	residuals := convertAll(s.Scale.Recent, func(r stored.Residual) predict.Residual { return predict.Residual(r) })
	return &job{
		name: s.Name, serial: s.Serial, priority: s.Priority, weights: loadHardware(s.Weights),
		gang: s.Gang, guessed: s.Guessed, readyAt: s.ReadyAt,
		state: State(s.State), parents: s.Parents, running: s.Running, succeeded: s.Succeeded,
		backlog: s.Backlog, scale: predict.Scale{Recent: residuals},
		position: position{
			rank: s.Rank, tie: s.Tie, overdue: s.Overdue, ticket: s.Ticket, since: s.Since, waitTicket: s.WaitTicket,
		},
		failedRuns: s.Spoilt, firstFailed: s.FirstFailed, failsWidely: s.FailsWidely,
		refused: s.Refused, refusedAt: s.RefusedAt,
		probation: probation{
			crashes: s.Probation.Crashes, lastNode: s.Probation.LastNode, lastJoins: s.Probation.LastJoins,
			probes: s.Probation.Probes, counted: s.Probation.Counted, until: s.Probation.Until,
		},
	}
}

func loadAttempt(s stored.Attempt, t *task, n *node) *attempt {
	return &attempt{
		task: t, node: n, id: AttemptID(s.ID), serial: s.Serial,
		speculative: s.Copy, stopping: s.Stopped, superseded: s.Superseded,
		protection: protection{always: s.Protected, claimedAfter: s.ClaimedAfter},
		began:      s.Began, waited: s.Waited, predicted: s.Predicted, transfer: s.Transfer, crowded: s.Crowded,
	}
}

func (l *loader) loadAttempts(s *stored.State) {
	slices.SortFunc(l.attempts, byStart)
	for _, a := range l.attempts {
		l.d.tracker.enter(a)
	}
	stragglers := l.d.offer.stragglers
	stragglers.nextLook = s.NextLook
	for _, serial := range s.Stragglers {
		if k, running := slices.BinarySearchFunc(l.attempts, &attempt{serial: serial}, byStart); running {
			stragglers.list = append(stragglers.list, l.attempts[k])
		}
	}
}

func (l *loader) loadWorkflows(s *stored.State) {
	for _, entry := range s.Workflows {
		w := &workflow{size: entry.Size, changes: entry.Changes, rank: entry.Rank}
		for _, serial := range entry.Jobs {
			j := l.jobs[serial]
			j.workflow = w
			w.jobs = append(w.jobs, j)
		}
		l.d.workflows.schedule(w)
	}
}

func (l *loader) loadQueue(s *stored.State) {
	q, aging := l.d.queue, l.d.admission.aging
	for _, p := range s.Pools {
		l.d.cluster.pools[p.Name].cursor = p.Cursor
	}
	for _, entry := range s.Tenants {
		t := q.useTenant(entry.State.Spec.Name)
		t.served = entry.State.Served
		t.passes = entry.Passes
		b := entry.Burst
		t.burst = burst{first: b.First, began: b.Began, window: b.Window, linked: b.Linked}
		q.configure(t, loadTenantSpec(entry.State.Spec))
		q.releaseTenant(t)
	}
	for k := range s.Jobs {
		j := l.jobs[s.Jobs[k].State.Serial]
		if j.waiting() {
			q.place(j)
		}
		if b := &j.tenant.burst; b.first != 0 && j.serial >= b.first {
			b.jobs = append(b.jobs, j)
		}
	}
	for _, name := range s.Turns {
		q.turns.Delete(&q.tenants[name].turn)
		q.giveTurn(q.tenants[name])
	}
	q.tickets = s.Tickets

	for _, entry := range s.Starving {
		j := l.jobs[entry.Job]
		j.tenant.starving = j
		j.standing.promoted = entry.Promoted
		aging.starving = append(aging.starving, &starvingJob{j, entry.Due, entry.Passes, entry.Outranked})
		if entry.Promoted != 0 {
			aging.promoted = append(aging.promoted, j)
		}
	}
	slices.SortFunc(aging.promoted, inOrder)
}

func (l *loader) loadHolds(s *stored.Job) {
	j := l.jobs[s.State.Serial]
	j.standing.due = s.Claim.Due
	j.standing.pulls = s.Claim.Pulls
	add := func(kind holdKind, list []stored.Link[int]) {
		for _, h := range list {
			for range h.State {
				addHold(kind, j, l.node(h.Node))
			}
		}
	}
	add(reservation, s.Reservations)
	add(claim, s.Claims)
	if j.gang && len(s.Reservations) > 0 {
		j.pool.reservingGangs = append(j.pool.reservingGangs, j)
	}
}
