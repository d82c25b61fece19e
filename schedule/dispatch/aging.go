package dispatch

import "slices"

// aging is the part of admission that keeps any job from starving.
//
// The tenants take turns to name their job that has waited longest, if that is for PromoteAfter. Such a starving job
// is given a time by which its room should have come. If it is still waiting some starts after that, it is promoted:
// it goes before all other jobs, with reservations that do not move, until it has started a task.
//
// This bounds every wait. Let L be the longest that an attempt runs or is predicted to, with the wait for a pull.
// Some task starts in each L. A job is named within L for each tenant, and L more if protected attempts have to end
// first. Its time comes within L, and it is promoted within 9 L after that. Backfilling ends within L of its turn and
// the backfilled tasks within another, first under the caps and then on the nodes, which is 4 L for it and for each
// promoted job ahead of it. So each turn takes under 20 L for each tenant.
type aging struct {
	*shared
	queue    *queue
	caps     *caps
	reserver *reserver

	starving []*starvingJob // at most one of each tenant
	promoted []*job         // among those, in order
}

type starvingJob struct {
	job       *job
	due       float64
	passes    int  // starts since then
	outranked bool // whether one of them had a higher priority or a lesser share
}

const (
	mostStarving = 8

	// protectedPart is how much of what a tenant holds may have been won from jobs with a better right.
	protectedPart = 0.1
)

// promoted reports whether a starving job goes before all others.
func (j *job) promoted() bool { return j.standing.promoted != 0 }

// countPass records that a job is about to start.
func (ag *aging) countPass(j *job) {
	for _, s := range ag.starving {
		if s.job == j || s.job.promoted() || ag.clock.now < s.due {
			continue
		}
		s.passes++
		s.outranked = s.outranked || outranks(j, s.job)
		if s.passes >= patience {
			ag.promote(s.job)
		}
	}
}

func outranks(a, b *job) bool {
	if a.tenant != b.tenant {
		return a.tenant.share < b.tenant.share
	}
	return a.priority > b.priority
}

// promote leaves the choice of nodes to refresh.
func (ag *aging) promote(j *job) {
	dropHolds(reservation, j)
	j.standing.promoted = ag.queue.nextTicket()
	j.standing.due = ag.clock.now + ag.caps.wait(j)
	ag.promoted = append(ag.promoted, j)
	ag.counts.promotions++
}

// takeTurn lets the next tenant name a starving job. It follows each start.
func (ag *aging) takeTurn() {
	if len(ag.starving) == mostStarving {
		return
	}
	t := ag.queue.nextTurn()
	if t == nil || t.starving != nil {
		return
	}
	j := t.longestWaiting()
	if ag.clock.now-j.position.since < ag.config.promoteAfter {
		return
	}
	if !ag.mayProtect(t) {
		return
	}

	var openings []opening
	if j.feasible() {
		openings = ag.reserver.soonest(j)
	}
	if len(openings) == 0 {
		ag.queue.sendBack(j)
		return
	}
	wait := max(openings[len(openings)-1].wait, ag.caps.wait(j))
	t.starving = j
	ag.starving = append(ag.starving, &starvingJob{job: j, due: ag.clock.now + wait})
}

// mayProtect reports whether a tenant may have more attempts that are never pre-empted.
func (ag *aging) mayProtect(t *tenant) bool {
	capacity := ag.queue.capacity
	return len(t.protected) == 0 || t.shareOf(t.protected, capacity) < protectedPart*t.shareOf(t.used, capacity)
}

// preemptedTooOften reports whether a task that is about to start has earned the right to finish.
func (ag *aging) preemptedTooOften(t *task) bool {
	const most = 4
	j := t.job
	return t.preemptions >= most && ag.clock.now-j.readyAt >= ag.config.promoteAfter && ag.mayProtect(j.tenant)
}

// refresh reserves nodes for the promoted jobs that have none. A job that waits for its tenant's caps leaves the nodes
// to others until it has room there.
func (ag *aging) refresh() {
	for _, j := range slices.Backward(ag.promoted) {
		s := &j.standing
		placed := len(s.holds[reservation]) > 0 || s.claimed >= j.queued
		if j.feasible() && (placed || !ag.caps.haveRoom(j) || ag.reserver.reserveSoonest(j)) {
			continue
		}
		ag.dismiss(j)
		ag.queue.sendBack(j)
		ag.history.version++
	}
}

func (ag *aging) find(j *job) *starvingJob {
	return ag.starving[slices.IndexFunc(ag.starving, func(s *starvingJob) bool { return s.job == j })]
}

// wasStarved reports whether a job has been promoted past others with a better right, which would pre-empt it at once.
func (ag *aging) wasStarved(j *job) bool { return j.promoted() && ag.find(j).outranked }

// dismiss ends a job's turn, if it has one.
func (ag *aging) dismiss(j *job) {
	if j.tenant.starving != j {
		return
	}
	j.tenant.starving = nil
	ag.starving = without(ag.starving, ag.find(j))
	if j.promoted() {
		j.standing.promoted = 0
		ag.promoted = without(ag.promoted, j)
		dropHolds(reservation, j)
	}
}
