package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// maxWaiting bounds the list of waiting jobs. The less urgent get their turn as others start.
const maxWaiting = 100_000

var jobColumns = []string{
	"JobID", "ArrayTaskID", "Reason", "Dependency", "EligibleTime", "StartTime", "Reservation",
	"Partition", "Feature", "ReqNodes", "OverSubscribe",
	"NumNodes", "NumCPUs", "MinCpus", "NumTasks", "Sockets", "MinMemory", "tres-alloc",
	"tres-per-node", "tres-per-job", "tres-per-task", "tres-per-socket", "cpus-per-tres",
}

// Waiting lists the first 100,000 pending jobs that lack nothing but room, by priority, under their
// ids. An array is one job with a Count. A job that names some of its nodes is two: one for
// those nodes, and one for the rest.
//
// A job that cannot be read is left out. The error describes the first, and does not void the list.
func (c *Cluster) Waiting(ctx context.Context) ([]loadmodel.Job, error) {
	var requests []*request
	var unread error
	pending := []string{"squeue", "--states=PENDING", "--sort=-p,i"}
	err := c.table(ctx, pending, jobColumns, func(r *row) error {
		if len(requests) == maxWaiting || !lacksOnlyRoom(r) {
			return nil
		}
		if q := parseRequest(r); r.err == nil {
			requests = append(requests, q)
		} else if unread == nil {
			unread = fmt.Errorf("squeue: job %s: %w", q.id, r.err)
		}
		return nil
	})
	if err != nil || len(requests) == 0 {
		return nil, named(errors.Join(err, unread))
	}

	// In Slurm 22.05 only --format has the excluded nodes, and only --Format the generic resources.
	excluded := map[string]hostlist{}
	err = c.table(ctx, pending, []string{"%A", "%x"}, func(r *row) error {
		if r.text("%x") != "" {
			excluded[r.text("%A")] = cell(r, "%x", parseHostlist)
		}
		if r.err != nil && unread == nil {
			unread = fmt.Errorf("squeue: job %s: %w", r.text("%A"), r.err)
		}
		return nil
	})
	if err != nil {
		return nil, named(err)
	}
	if err := c.checkExclusive(ctx, pending, requests); err != nil {
		return nil, named(err)
	}
	inv, err := c.inventory(ctx)
	if err != nil {
		return nil, named(err)
	}

	var jobs []loadmodel.Job
	reach := inv.openPartitions(c.config.Partitions)
	for _, q := range requests {
		if slices.ContainsFunc(q.partitions, func(p string) bool { return reach[p] }) {
			q.excluded = excluded[q.id]
			jobs = append(jobs, q.jobs(inv)...)
		}
	}
	return jobs, named(unread)
}

// checkExclusive corrects the requests that seem to be exclusive. Since Slurm 26.05 OverSubscribe is NO for an ordinary
// job too, and a new column tells them apart.
func (c *Cluster) checkExclusive(ctx context.Context, pending []string, requests []*request) error {
	if !slices.ContainsFunc(requests, func(q *request) bool { return q.exclusive }) {
		return nil
	}
	version, err := c.run(ctx, "squeue", "--version")
	if err != nil || !isAtLeast(version, release2605) {
		return err
	}
	exclusive := map[string]bool{}
	err = c.table(ctx, pending, []string{"JobID", "Exclusive"}, func(r *row) error {
		exclusive[r.text("JobID")] = r.text("Exclusive") == "NODE"
		return nil
	})
	for _, q := range requests {
		q.exclusive = exclusive[q.id]
	}
	return err
}

// plannedLead is how long before its planned start a job counts as waiting. Slurm wakes nodes for any job that can
// start, so one that it plans for later waits for more than a sleeping node.
const plannedLead = 10 * time.Minute

// lacksOnlyRoom reports whether more nodes could start a pending job.
func lacksOnlyRoom(r *row) bool {
	// Until the scheduler reaches a job its reason is "None", even if it depends on another or begins later.
	eligible, _ := strconv.ParseInt(r.text("EligibleTime"), 10, 64) // 0 if it is not known
	if r.text("Dependency") != "" || eligible > time.Now().Unix() {
		return false
	}
	planned, _ := strconv.ParseInt(r.text("StartTime"), 10, 64) // 0 if it is not known
	if planned > time.Now().Add(plannedLead).Unix() {
		return false
	}
	if r.text("Reservation") != "" { // its nodes are left alone
		return false
	}
	reason := r.text("Reason")
	if detail, found := strings.CutPrefix(reason, "ReqNodeNotAvail"); found {
		return !strings.Contains(detail, "Reserved for maintenance")
	}
	return slices.Contains([]string{"Resources", "Priority", "None", "WaitingForScheduling"}, reason) ||
		strings.HasPrefix(reason, "Nodes required for job are DOWN, DRAINED")
}

// openPartitions returns the partitions that start jobs on a node of those that are controlled. Nil controls all.
func (inv inventory) openPartitions(controlled []string) map[string]bool {
	open := map[string]bool{}
	for _, n := range inv.nodes {
		if len(controlled) == 0 || slices.ContainsFunc(n.partitions, func(p string) bool { return slices.Contains(controlled, p) }) {
			for _, partition := range n.open {
				open[partition] = true
			}
		}
	}
	return open
}
