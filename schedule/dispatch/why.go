package dispatch

import (
	"fmt"
	"slices"
	"time"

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
	WaitCap                          // its tenant is at a cap, or the room under it is kept for a job ahead of it
	WaitRoom                         // the nodes that could hold it are busy
	WaitQuarantine                   // the only room is on failing nodes, which are in quarantine or paused
	WaitReserved                     // the only room is kept for a job ahead of it
	WaitRetry                        // its tasks have failed or were lost, and wait for their delay or a safer node
	WaitTurn                         // there is room: it waits for a pull, for jobs ahead of it, or for a better node
)

// String returns the reason in a word, which suits a metric's label.
func (r Reason) String() string {
	if r < NotWaiting || r > WaitTurn {
		return fmt.Sprintf("Reason(%d)", int(r))
	}
	words := [...]string{"none", "parents", "gang", "node", "cap", "room", "quarantine", "reserved", "retry", "turn"}
	return words[r-NotWaiting]
}

// A Wait is why a job's next task has not started.
type Wait struct {
	_ [0]func()

	Reason Reason

	// Detail is for people, such as `none of the 40 open nodes has 2 of "gpu"`. Its wording may change.
	Detail string

	// For is how long the job's oldest ready task has waited, or 0 if none is ready.
	For time.Duration
}

// Why returns why an active job waits, as of the latest time that the dispatcher was given. It changes nothing, and
// looks at every node of the job's pool.
func (d *Dispatcher) Why(job string) (Wait, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	j := d.tracker.jobs[job]
	if j == nil {
		return Wait{}, fmt.Errorf("%w %q", ErrUnknownJob, job)
	}
	switch {
	case j.queued+j.delayed == 0:
		return Wait{Reason: NotWaiting, Detail: "no task is queued"}, nil
	case j.parents > 0:
		detail := fmt.Sprintf("%d of the jobs that it comes after have yet to succeed", j.parents)
		return Wait{Reason: WaitParents, Detail: detail}, nil
	case j.gang && j.running > 0:
		return Wait{Reason: WaitGang, Detail: fmt.Sprintf("%d tasks of its gang have yet to be reported", j.running)}, nil
	case !j.waiting():
		left := duration(j.firstRetry() - d.clock.now).Round(time.Millisecond)
		return Wait{Reason: WaitRetry, Detail: fmt.Sprintf("a task has failed or was lost, and is retried in %v", left)}, nil
	}
	d.queue.refresh()
	reason, detail := explainWait(j, d.admission, d.cluster)
	return Wait{Reason: reason, Detail: detail, For: duration(d.clock.now - j.waitingSince())}, nil
}

// firstRetry returns when the first of a job's delayed tasks is ready.
func (j *job) firstRetry() float64 {
	first := never
	for k := range j.tasks {
		if t := &j.tasks[k]; t.delay != nil {
			first = min(first, t.readyAt)
		}
	}
	return first
}

// explainWait asks admission about each node for a job that is ready to start.
func explainWait(j *job, ad *admission, c *cluster) (Reason, string) {
	if !ad.caps.haveRoom(j) {
		return WaitCap, capShortage(j)
	}

	// How many tasks would fit, after each obstacle in turn.
	var idle, free, healthy, admitted, accepted int
	var obstacle allowance
	need, accepts := j.together(), ad.retries.acceptance(j)
	for _, n := range j.pool.nodes {
		room := min(n.free.Holds(j.demand), need)
		idle += min(n.capacity.Holds(j.demand), need)
		free += room
		if room == 0 || !c.availableTo(n, j) {
			continue
		}
		healthy += room
		allowed := ad.allows(ad.request(j, n))
		admitted += min(room, allowed.tasks)
		if allowed.tasks < room {
			obstacle = allowed
		}
		if accepted < need && (holdsRoom(j, n) || accepts(n)) {
			accepted += min(room, allowed.tasks)
		}
	}

	switch {
	case idle < need:
		return WaitNode, shortage(j, idle, "", func(n *node) resource.Vector { return n.capacity })
	case free < need:
		return WaitRoom, shortage(j, free, " free", func(n *node) resource.Vector { return n.free })
	case healthy < need && c.health.Outage():
		return WaitQuarantine, "most nodes are failing, and the nodes that have room are paused"
	case healthy < need:
		return WaitQuarantine, "the nodes that have room are in quarantine"
	case admitted < need && obstacle.reason == WaitCap:
		const text = "the room under the cap of tenant %q is kept for job %q"
		return WaitCap, fmt.Sprintf(text, j.tenant.spec.Name, obstacle.holder.name)
	case admitted < need:
		return WaitReserved, fmt.Sprintf("the free room is kept for job %q", obstacle.holder.name)
	case accepted < need:
		return WaitRetry, "its tasks have failed or were lost, and wait for a safer node than those that have room"
	case j.refused:
		return WaitTurn, "it is held for a node that would finish it sooner"
	}
	return WaitTurn, "there is room, and it waits for a pull or for the jobs ahead of it"
}

// capShortage names a cap that leaves too little for a job.
func capShortage(j *job) string {
	t := j.tenant
	at := slices.IndexFunc(t.headroom, func(room resource.Amount) bool {
		return resource.Vector{room}.Allows(j.demand) < j.together()
	})
	limit := t.caps[at]
	const text = "tenant %q holds %d of %v, and its cap of %d leaves too little"
	return fmt.Sprintf(text, t.spec.Name, t.used.Of(limit.ID), limit.ID.Value(), limit.Value)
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
