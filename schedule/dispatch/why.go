package dispatch

import (
	"fmt"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A Reason is why a job waits. Later releases may add reasons.
type Reason int

// The reasons for a wait.
const (
	NotWaiting     Reason = iota + 1 // no task is queued
	WaitParents                      // a job that it comes after has yet to succeed
	WaitGang                         // the rest of its gang has yet to be reported
	WaitNode                         // the open nodes could not hold it even if they were idle
	WaitCap                          // its tenant is at a cap
	WaitRoom                         // the nodes that could hold it are busy
	WaitQuarantine                   // the only room is on nodes in quarantine
	WaitReserved                     // the only room is kept for a job ahead of it
	WaitRetry                        // its tasks have failed or were lost, and avoid the nodes that have room
	WaitTurn                         // there is room: it waits for a pull, for jobs ahead of it, or for a better node
)

// String returns the reason in a word, which suits a metric's label.
func (r Reason) String() string {
	if r < NotWaiting || r > WaitTurn {
		return fmt.Sprintf("Reason(%d)", int(r))
	}
	return [...]string{"none", "parents", "gang", "node", "cap", "room", "quarantine", "reserved", "retry", "turn"}[r-NotWaiting]
}

// A Wait is why a job's next task has not started.
type Wait struct {
	_ [0]func()

	Reason Reason

	// Detail is for people, such as `none of the 40 open nodes has 2 of "gpu"`. Its wording may change.
	Detail string
}

// Why returns why an active job waits, as of the latest time that the dispatcher was given. It changes nothing, and
// looks at every node of the job's pool.
func (d *Dispatcher) Why(job string) (Wait, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	j := d.jobs[job]
	if j == nil {
		return Wait{}, fmt.Errorf("%w %q", ErrUnknownJob, job)
	}
	d.queue.byShare() // on which reservations depend
	reason, detail := d.why(j)
	return Wait{Reason: reason, Detail: detail}, nil
}

func (d *Dispatcher) why(j *job) (Reason, string) {
	switch id, over := j.tenant.overCap(j, j.tenant.used); {
	case j.queued == 0:
		return NotWaiting, "no task is queued"
	case j.Parents > 0:
		return WaitParents, fmt.Sprintf("%d of the jobs that it comes after have yet to succeed", j.Parents)
	case !j.waiting():
		return WaitGang, fmt.Sprintf("%d tasks of its gang have yet to be reported", j.Running)
	case over:
		return WaitCap, fmt.Sprintf("tenant %q holds %d of %v, and its cap of %d leaves too little", j.tenant.Spec.Name, j.tenant.used.Of(id), id.Value(), j.tenant.cap(id))
	}

	// How many tasks would fit, after each obstacle in turn.
	var idle, free, healthy, unreserved, wanted int
	var holder *job
	for _, n := range j.pool.nodes {
		room := min(n.free.Holds(j.demand), j.together())
		if idle, free = idle+min(n.capacity.Holds(j.demand), j.together()), free+room; room == 0 || !n.available(d.clock.Now) {
			continue
		}
		q := d.quote(j, n)
		allowed, strictest := d.reservations.allows(j, n, q.atMost(j.longestQueued()), d.clock.Now)
		if healthy, unreserved = healthy+room, unreserved+min(room, allowed); allowed < room {
			holder = strictest.job
		}
		if wanted < j.together() && (j.Gang || d.wants(j, n)) {
			wanted += min(room, allowed)
		}
	}
	switch need := j.together(); {
	case idle < need:
		return WaitNode, shortage(j, idle, "", func(n *node) resource.Vector { return n.capacity })
	case free < need:
		return WaitRoom, shortage(j, free, " free", func(n *node) resource.Vector { return n.free })
	case healthy < need:
		return WaitQuarantine, "the nodes that have room are in quarantine"
	case unreserved < need:
		return WaitReserved, fmt.Sprintf("the free room is kept for job %q", holder.Name)
	case wanted < need:
		return WaitRetry, "its tasks have failed or were lost, and wait for a safer node than those that have room"
	case j.Refused:
		return WaitTurn, "it is held for a node that would finish it sooner"
	}
	return WaitTurn, "there is room, and it waits for a pull or for the jobs ahead of it"
}

// shortage names what the nodes lack, given room for so many tasks.
func shortage(j *job, room int, state string, of func(*node) resource.Vector) string {
	nodes := j.pool.nodes
	switch {
	case len(nodes) == 0:
		return fmt.Sprintf("no open node has %v", j.pool.id.Value())
	case room > 0:
		return fmt.Sprintf("the open nodes have%s room for %d of the gang's %d tasks", state, room, j.queued)
	}
	for _, need := range slices.Backward(j.demand) {
		if !slices.ContainsFunc(nodes, func(n *node) bool { return of(n).Of(need.ID) >= need.Value }) {
			return fmt.Sprintf("none of the %d open nodes has %d of %v%s", len(nodes), need.Value, need.ID.Value(), state)
		}
	}
	return fmt.Sprintf("none of the %d open nodes has all that a task demands%s at once", len(nodes), state)
}
