package dispatch

import "slices"

// A booking is a plan's choice of a node for a task. It is advice: the order of the
// jobs still decides when the task starts, and another node may take it over.
type booking struct {
	task        *task
	node        *node
	joins       int // the node's at the time
	start, time float64
	declined    bool // the node was not valid for it when the time came
}

// stands reports whether the node still takes work, and has not joined anew.
func (b *booking) stands() bool {
	return b.node.presence == open && b.node.joins == b.joins && !b.node.failsAt(b.task.job)
}

// bookedFor returns the booking of the longest task that is planned for n, or nil.
func (j *job) bookedFor(n *node) *booking {
	var longest *booking
	for i := range j.planned {
		if b := &j.planned[i]; b.node == n && (longest == nil || b.task.work > longest.task.work) {
			longest = b
		}
	}
	return longest
}

func (j *job) unbook(t *task) {
	at := slices.IndexFunc(j.planned, func(b booking) bool { return b.task == t })
	j.planned = slices.Delete(j.planned, at, at+1)
}

// takeover returns the task that would finish last of the tasks that are planned for other nodes, or nil. Tasks whose
// input n holds come first. Unless it insists, it leaves a task to a node that is no slower and is about to start it.
func (m *matcher) takeover(j *job, n *node, e *estimate, insist bool) *task {
	var remote *task
	for _, b := range slices.Backward(j.planned) {
		local := e.transfer(b.task) == 0
		if b.node == n || !local && remote != nil {
			continue
		}
		onTime := !b.declined && m.clock.now <= b.start+m.config.tolerance*b.time
		if !insist && onTime && b.time <= e.time(b.task) && b.stands() && b.node.free.Holds(j.demand) > 0 {
			continue
		}
		if local {
			return b.task
		}
		remote = b.task
	}
	return remote
}
