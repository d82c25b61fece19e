package dispatch

import "slices"

// A booking is a plan's choice of a node for a task. It is advice: the order of the
// jobs still decides when the task starts, and another node may take it over.
type booking struct {
	bookingState
	task *task
	node *node
}

type bookingState struct {
	Joins       int // the node's at the time
	Start, Time float64
	Declined    bool // the node was not valid for it when the time came
}

// stands reports whether the node still takes work, and has not joined anew.
func (b *booking) stands() bool {
	return b.node.Presence == open && b.node.Joins == b.Joins && !b.node.Health.Quarantined()
}

// bookedFor returns the booking of the longest task that is planned for n, or nil.
func (j *job) bookedFor(n *node) *booking {
	var longest *booking
	for i := range j.planned {
		if b := &j.planned[i]; b.node == n && (longest == nil || b.task.Work > longest.task.Work) {
			longest = b
		}
	}
	return longest
}

func (j *job) unbook(t *task) {
	at := slices.IndexFunc(j.planned, func(b booking) bool { return b.task == t })
	j.planned = slices.Delete(j.planned, at, at+1)
}

// takeover returns the task, planned for another node, that would finish last, of those whose input n holds if
// there are any. It leaves a task to a node that is no slower and is about to start it, unless the offer is the last.
func (d *Dispatcher) takeover(j *job, n *node, q *quote, last bool) *task {
	var remote *task
	for _, b := range slices.Backward(j.planned) {
		local := q.transfer(b.task) == 0
		if b.node == n || !local && remote != nil {
			continue
		}
		due := !last && !b.Declined && d.clock.Now <= b.Start+d.config.tolerance*b.Time
		if due && b.Time <= q.time(b.task) && b.stands() && b.node.free.Holds(j.demand) > 0 {
			continue
		}
		if local {
			return b.task
		}
		remote = b.task
	}
	return remote
}
