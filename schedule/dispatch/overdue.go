package dispatch

import (
	"cmp"
	"slices"
)

// sendBack puts a job that cannot run at present behind all that wait, so that it holds up no other's turn.
func (q *queue) sendBack(j *job) {
	p := &j.position
	p.ticket = q.nextTicket()
	p.waitTicket = p.ticket
	p.overdue = false
	q.place(j)
}

// countPass records that a job is about to start on a node. Serving the least work first minimises the mean completion
// time, but would starve a large job. So after some starts have passed the job of the same priority that has been
// queued longest, that one becomes overdue.
func (q *queue) countPass(j *job, n *node) {
	oldest := q.oldestRival(j, n)
	if oldest == j || oldest.position.overdue {
		return
	}
	t := j.tenant
	t.passes++
	if t.passes >= patience {
		t.passes = 0
		oldest.position.overdue = true
		q.place(oldest)
	}
}

// oldestRival returns the job that has been queued longest, of a job and the others of its tenant and priority that
// compete with it on a node.
func (q *queue) oldestRival(j *job, n *node) *job {
	oldest := j
	var infeasible []*job
	for _, l := range j.tenant.lines {
		rival := l.oldestWith(j.priority)
		switch {
		case rival == nil || rival.position.ticket >= j.position.ticket || !rival.demand.Overlaps(j.demand):
		case !rival.feasible():
			infeasible = append(infeasible, rival)
		case n.couldHold(rival) && rival.position.ticket < oldest.position.ticket:
			oldest = rival
		}
	}
	slices.SortFunc(infeasible, byTicket)
	for _, rival := range infeasible {
		q.sendBack(rival)
	}
	return oldest
}

func byTicket(a, b *job) int { return cmp.Compare(a.position.ticket, b.position.ticket) }

// longestWaiting returns the job that has gone longest without a start, of a tenant that has waiting jobs.
func (t *tenant) longestWaiting() (longest *job) {
	for _, l := range t.lines {
		if j := l.longestWaiting(); longest == nil || j.position.waitTicket < longest.position.waitTicket {
			longest = j
		}
	}
	return longest
}
