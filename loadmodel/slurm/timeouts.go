package slurm

import (
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// shortIdleTime is the least time between two power cycles that an unused spare node may cause.
const shortIdleTime = time.Hour

const withheldReason = "an idle node of its partition was suspended within an hour, and no job has started there " +
	"since; a SuspendTime of 3600 or more lets spare nodes stay awake"

// idleTimeouts keeps the controller from waking spare nodes that Slurm would soon suspend again.
//
// Slurm suspends any node that has been idle for SuspendTime. The one update that restarts that timer,
// State=IDLE, also lifts a drain, so it is never sent. Instead a short SuspendTime has its way.
type idleTimeouts struct {
	idleSince map[string]time.Time // for each node that is awake or booting, and has no job
	paused    map[string]bool      // the partitions whose sleeping nodes are left to Slurm
}

func newIdleTimeouts() idleTimeouts { return idleTimeouts{paused: map[string]bool{}} }

// update takes two views in a row, and the nodes that the controller has ordered to power down.
func (t *idleTimeouts) update(before, after *view, ordered map[string]bool) {
	idleSince := map[string]time.Time{}
	var used []string // the partitions in which a job has started
	for _, n := range after.nodes {
		earlier := before.byName[n.name]
		if earlier == nil {
			continue
		}
		if n.allocated.CPU > earlier.allocated.CPU {
			used = append(used, n.partitions...)
		}

		since, known := t.idleSince[n.name]
		if !known {
			since = before.readAt
		}
		if after.isSpare(n) {
			idleSince[n.name] = since
		}
		suspended := before.isSpare(earlier) && after.states[n.name] == loadmodel.Asleep && !ordered[n.name]
		if suspended && after.readAt.Sub(since) < shortIdleTime {
			for _, partition := range n.partitions {
				t.paused[partition] = true
			}
		}
	}
	for _, partition := range used {
		delete(t.paused, partition)
	}
	t.idleSince = idleSince
}

// isSpare is true of a node that counts, is awake or booting, and has no job.
func (v *view) isSpare(n *node) bool {
	state := v.states[n.name]
	return !n.hasJob() && (state == loadmodel.Active || state == loadmodel.Waking && n.starting())
}

// withholds reports whether a node is hidden from the controller.
func (t *idleTimeouts) withholds(n *node, state loadmodel.State) bool {
	return state == loadmodel.Asleep &&
		slices.ContainsFunc(n.partitions, func(partition string) bool { return t.paused[partition] })
}
