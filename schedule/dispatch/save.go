package dispatch

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/predict"
	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// Save writes all of the dispatcher's state but its settings, for [Restore]. It changes nothing, and holds the lock
// while it copies the state, but not while it writes.
//
// What happens after it is lost in a crash. To lose nothing, use [Open].
func (d *Dispatcher) Save(w io.Writer) error {
	d.mu.Lock()
	state := storeState(d)
	d.mu.Unlock()
	return stored.Write(w, state)
}

// storeState needs the lock. Its result shares with the dispatcher only memory that is never written again.
func storeState(d *Dispatcher) *stored.State {
	figures := d.cluster.health.Figures
	s := &stored.State{
		Counts: storeCounts(d.counts),
		Health: stored.Fleet{
			Prior: stored.Tally(figures.Prior), MeanLevel: figures.MeanLevel,
			Reviewed: figures.Reviewed, Events: figures.Events,
		},
		BestHardware: storeHardware(d.estimator.predictor.best),
		KeptKinds:    d.estimator.predictor.kept,
		Tickets:      d.queue.tickets,
		Receipts:     convertAll(d.reports.kept, storeReceipt),
		Stragglers:   convertAll(d.offer.stragglers.list, func(a *attempt) uint64 { return a.serial }),
		NextLook:     d.offer.stragglers.nextLook,
		Outcomes: convertAll(d.tracker.outcomes.list, func(o *outcome) stored.Outcome {
			return stored.Outcome{Name: o.name, State: int(o.state), At: o.at}
		}),
		Starving: convertAll(d.admission.aging.starving, func(s *starvingJob) stored.Starving {
			return stored.Starving{
				Job: s.job.serial, Due: s.due, Passes: s.passes, Outranked: s.outranked, Promoted: s.job.standing.promoted,
			}
		}),
	}
	s.Clock, s.Epoch, s.Elapsed = storeClock(&d.clock)
	storeCluster(s, d.cluster, d.estimator.predictor)
	storeTenants(s, d.queue)
	storeJobs(s, d.tracker)
	return s
}

func storeCluster(s *stored.State, c *cluster, p *predictor) {
	kinds := map[*kind]int{}
	for _, name := range slices.Sorted(maps.Keys(p.kinds)) {
		k := p.kinds[name]
		kinds[k] = len(s.Kinds)
		s.Kinds = append(s.Kinds, stored.Kind{
			Kind: stored.KindPace(k.Kind), Name: name, Used: k.used, Weights: storeHardware(k.weights),
		})
	}
	s.Nodes = convertAll(c.nodes, func(n *node) stored.Node { return storeNode(n, kinds) })
	for _, name := range slices.Sorted(maps.Keys(c.pools)) {
		s.Pools = append(s.Pools, stored.Pool{Name: name, Cursor: c.pools[name].cursor})
	}
}

func storeNode(n *node, kinds map[*kind]int) stored.Node {
	h, trail := n.health.History, n.health.Trail()
	s := stored.Node{
		State: stored.NodeState{
			Spec: storeNodeSpec(n.spec), Serial: n.serial, Joins: n.joins, Presence: int(n.presence), Heard: n.heard,
			Crowded: n.crowded, CrowdedAt: n.crowdedAt, Crashes: n.crashes,
			Failed: convertAll(n.failed, func(w workload) stored.Workload {
				return stored.Workload{Tenant: w.tenant, Kind: w.kind}
			}),
			Health: stored.Health{
				Failures: stored.Tally(h.Failures), Open: h.Open, Streak: h.Streak, UsualStreak: h.UsualStreak,
				Epoch: h.Epoch, Pardoned: h.Pardoned, Backoff: h.Backoff, Until: h.Until,
			},
		},
		Trail: stored.Trail{Standing: trail.Standing, Running: trail.Running, Ended: trail.Ended},
	}
	for k, e := range n.estimates {
		s.Estimates = append(s.Estimates, stored.KindEstimate{Kind: kinds[k], Estimate: stored.Estimate(*e)})
	}
	slices.SortFunc(s.Estimates, func(a, b stored.KindEstimate) int { return a.Kind - b.Kind })
	return s
}

func storeTenants(s *stored.State, q *queue) {
	for _, name := range slices.Sorted(maps.Keys(q.tenants)) {
		t := q.tenants[name]
		state := stored.TenantState{Spec: storeTenantSpec(t.spec), Served: t.served}
		b := &t.burst
		burst := stored.Burst{First: b.first, Began: b.began, Window: b.window, Linked: b.linked}
		s.Tenants = append(s.Tenants, stored.Tenant{State: state, Passes: t.passes, Burst: burst})
	}
	for t := range q.turns.All() {
		s.Turns = append(s.Turns, t.spec.Name)
	}
}

func storeJobs(s *stored.State, tr *tracker) {
	jobs := slices.Collect(maps.Values(tr.jobs))
	for _, a := range tr.attempts {
		if j := a.task.job; j.state != Active && a.at == 0 {
			jobs = append(jobs, j)
		}
	}
	slices.SortFunc(jobs, func(a, b *job) int { return cmp.Compare(a.serial, b.serial) })

	s.Jobs = make([]stored.Job, len(jobs))
	workflows := map[*workflow]int{}
	for k, j := range jobs {
		s.Jobs[k] = storeJob(j)
		w := j.workflow
		if w == nil {
			continue
		}
		if _, seen := workflows[w]; !seen {
			workflows[w] = len(s.Workflows)
			s.Workflows = append(s.Workflows, stored.Workflow{Size: w.size, Changes: w.changes, Rank: w.rank})
		}
		members := &s.Workflows[workflows[w]].Jobs
		*members = append(*members, j.serial)
	}
}

func storeJob(j *job) stored.Job {
	s := stored.Job{
		State:        storeJobState(j),
		Kind:         j.kind.name,
		Pool:         j.pool.name,
		Tenant:       j.tenant.spec.Name,
		Queued:       j.queued,
		Tasks:        make([]stored.Task, len(j.tasks)),
		Children:     convertAll(j.children, func(child *job) uint64 { return child.serial }),
		Claim:        stored.Schedule{Due: j.standing.due, Pulls: j.standing.pulls},
		Reservations: convertAll(j.standing.holds[reservation], storeHold),
		Claims:       convertAll(j.standing.holds[claim], storeHold),
	}
	if len(j.demand) > 1 {
		s.Demand = map[string]int64{}
	}
	for _, need := range j.demand[1:] {
		s.Demand[need.ID.Value().Text] = need.Value
	}

	at := make([]int, len(j.tasks)) // where each task is in the list
	for k := range j.tasks {
		t := &j.tasks[k]
		at[t.index] = k
		s.Tasks[k] = stored.Task{
			Index: t.index, Work: t.work, Bytes: t.bytes, Holders: t.holders, Payload: t.payload,
			Booked: t.booked, Started: t.started, ReadyAt: t.readyAt, Preemptions: t.preemptions,
			Excused: t.excused, Losses: t.losses, LostOn: t.lostOn, FirstSetback: t.firstSetback,
		}
		for _, f := range t.failures {
			link := stored.Link[stored.Failure]{Task: k, Node: f.node.serial, State: stored.Failure(f.record)}
			s.Failures = append(s.Failures, link)
		}
		if t.delay != nil {
			s.Delayed = append(s.Delayed, k)
		}
	}
	s.Retries = convertAll(j.retries, func(t *task) int { return at[t.index] })
	s.Attempts = convertAll(j.attempts, func(a *attempt) stored.Link[stored.Attempt] {
		return stored.Link[stored.Attempt]{Task: at[a.task.index], Node: a.node.serial, State: storeAttempt(a)}
	})
	s.Bookings = convertAll(j.planned, func(b booking) stored.Link[stored.Booking] {
		state := stored.Booking{Joins: b.joins, Start: b.start, Time: b.time, Declined: b.declined}
		return stored.Link[stored.Booking]{Task: at[b.task.index], Node: b.node.serial, State: state}
	})
	return s
}

func storeJobState(j *job) stored.JobState {
	p := &j.position
	residuals := convertAll(j.scale.Recent, func(r predict.Residual) stored.Residual { return stored.Residual(r) })
	return stored.JobState{
		Name: j.name, Serial: j.serial, Priority: j.priority, Weights: storeHardware(j.weights),
		Gang: j.gang, Guessed: j.guessed, ReadyAt: j.readyAt,
		State: int(j.state), Parents: j.parents, Running: j.running, Succeeded: j.succeeded,
		Backlog: j.backlog, Scale: stored.Scale{Recent: residuals},
		Rank: p.rank, Tie: p.tie, Ticket: p.ticket, WaitTicket: p.waitTicket, Since: p.since, Overdue: p.overdue,
		Spoilt: maps.Clone(j.failedRuns), FirstFailed: j.firstFailed, FailsWidely: j.failsWidely,
		Refused: j.refused, RefusedAt: j.refusedAt,
		Probation: stored.Probation{
			Crashes: j.probation.crashes, LastNode: j.probation.lastNode, LastJoins: j.probation.lastJoins,
			Probes: j.probation.probes, Counted: j.probation.counted, Until: j.probation.until,
		},
	}
}

func storeAttempt(a *attempt) stored.Attempt {
	return stored.Attempt{
		ID: uint64(a.id), Serial: a.serial, Copy: a.speculative, Stopped: a.stopping, Superseded: a.superseded,
		Protected: a.protection.always, ClaimedAfter: a.protection.claimedAfter,
		Began: a.began, Waited: a.waited, Predicted: a.predicted, Transfer: a.transfer, Crowded: a.crowded,
	}
}

func storeHold(h *hold) stored.Link[int] {
	return stored.Link[int]{Node: h.node.serial, State: h.tasks}
}
