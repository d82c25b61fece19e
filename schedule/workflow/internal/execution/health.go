package execution

import "slices"

// A broken node fails its jobs at once, so it is always free, and would use up a retry of nearly every task. A node that
// fails several jobs in a row is therefore suspended: tasks avoid it as if they had failed there. It gets another chance
// after some jobs have succeeded elsewhere, and each further suspension lasts twice as long.
const (
	failuresToSuspend = 3
	firstSuspension   = 10 // in successes
)

// health is a node's record since its last success.
type health struct {
	failures int
	resumeAt int // the number of the run's successes that ends its suspension; 0 if it is not suspended
}

func (r *Run) noteFailureOn(node int) {
	h := &r.health[node]
	h.failures++
	if h.failures < failuresToSuspend || h.resumeAt > 0 {
		return
	}
	h.resumeAt = r.successes + firstSuspension<<min(h.failures-failuresToSuspend, maxDoublings)
	for i := range r.tasks {
		if t := &r.tasks[i]; t.status <= Running && !slices.Contains(t.failedOn, node) {
			t.failedOn = append(t.failedOn, node)
		}
	}
	r.nodesHaveChanged()
}

func (r *Run) noteSuccessOn(node int) {
	r.successes++
	r.health[node].failures = 0
	for j := range r.health {
		h := &r.health[j]
		if h.resumeAt == 0 || j != node && r.successes < h.resumeAt {
			continue
		}
		h.resumeAt = 0
		for i := range r.tasks {
			t := &r.tasks[i]
			t.failedOn = slices.DeleteFunc(t.failedOn, func(avoided int) bool { return avoided == j })
		}
		r.nodesHaveChanged()
	}
}

// nodesHaveChanged asks for a new plan at once.
func (r *Run) nodesHaveChanged() {
	r.plan.prices = nil
	r.plan.stale = true
	r.plan.credit = 0
	r.giveUpUnfit()
}
