package slurm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// maxWaiting bounds the list of waiting jobs. The less urgent get their turn as others start.
const maxWaiting = 100_000

// plannedLead is how long before its planned start a job counts as waiting. Slurm wakes nodes for any job
// that can start, so one that it plans for later waits for more than a sleeping node.
const plannedLead = 10 * time.Minute

var (
	listPending = []string{"squeue", "--states=PENDING", "--sort=-p,i"}

	jobColumns = []string{
		"JobID", "ArrayTaskID", "Reason", "Dependency", "EligibleTime", "StartTime", "SchedNodes", "Reservation",
		"Partition", "Feature", "ReqNodes",
		"NumNodes", "NumCPUs", "MinCpus", "NumTasks", "Sockets", "MinMemory", "tres-alloc",
		"tres-per-node", "tres-per-job", "tres-per-task", "tres-per-socket", "cpus-per-tres",
	}
	jobColumnsBefore2605 = slices.Concat(jobColumns, []string{"OverSubscribe"})
	jobColumnsSince2605  = slices.Concat(jobColumns, []string{"Exclusive", "ExcNodes"})
)

// Waiting lists the first 100,000 pending jobs that lack nothing but room, by priority, under their ids.
// That leaves out those that are held, dependent, over a limit or in a reservation, those that begin or are
// planned for over ten minutes from now, and those behind others for which Slurm has no plan.
//
// A job may use the nodes that its partitions, --constraint, --nodelist and --exclude allow, and if Slurm
// has planned its nodes, only those. An array is one job with a Count, up to its % limit. A job that names
// some of its nodes is two: one for those nodes, and one for the rest. Demand is spread evenly over a job's
// fewest nodes. Counts in constraints (gpu*2), topology and licences are not seen.
//
// A job that cannot be read is left out. The error describes the first, and does not void the list.
func (c *Cluster) Waiting(ctx context.Context) ([]loadmodel.Job, error) {
	s, err := c.recentSite(ctx)
	if err != nil {
		return nil, withPackageName(err)
	}
	q, err := readQueue(ctx, c.run, s.since2605)
	if err != nil {
		return nil, withPackageName(err)
	}
	if len(q.requests) == 0 {
		return nil, withPackageName(q.unreadable)
	}
	inv, err := c.recentInventory(ctx)
	if err != nil {
		return nil, withPackageName(err)
	}

	served := inv.servedPartitions(c.config)
	var jobs []loadmodel.Job
	for _, r := range q.requests {
		if slices.ContainsFunc(r.partitions, func(partition string) bool { return served[partition] }) {
			jobs = append(jobs, r.jobs(inv)...)
		}
	}
	return jobs, withPackageName(q.unreadable)
}

// A queue is what squeue says of the jobs that wait.
type queue struct {
	requests   []*request
	unreadable error // about the first job that was left out
}

func readQueue(ctx context.Context, run runner, since2605 bool) (*queue, error) {
	columns := jobColumnsBefore2605
	if since2605 {
		columns = jobColumnsSince2605
	}
	q := &queue{}
	err := run.table(ctx, listPending, columns, func(r *row) error {
		if len(q.requests) == maxWaiting || !lacksOnlyRoom(r) {
			return nil
		}
		request := parseRequest(r, since2605)
		if r.err == nil {
			q.requests = append(q.requests, request)
		}
		q.noteFault(request.id, r.err)
		return nil
	})
	if err == nil && !since2605 && len(q.requests) > 0 {
		err = q.readExcludedNodes(ctx, run)
	}
	return q, err
}

// readExcludedNodes is for Slurm 22.05, where only --format has them, and only --Format the generic resources.
func (q *queue) readExcludedNodes(ctx context.Context, run runner) error {
	excluded := map[string]hostlist{}
	err := run.table(ctx, listPending, []string{"%A", "%x"}, func(r *row) error {
		if r.text("%x") != "" {
			excluded[r.text("%A")] = parseCell(r, "%x", parseHostlist)
			q.noteFault(r.text("%A"), r.err)
		}
		return nil
	})
	for _, request := range q.requests {
		request.excluded = excluded[request.id]
	}
	return err
}

func (q *queue) noteFault(id string, err error) {
	if err != nil && q.unreadable == nil {
		q.unreadable = fmt.Errorf("squeue: job %s: %w", id, err)
	}
}

// lacksOnlyRoom reports whether more nodes could start a pending job.
func lacksOnlyRoom(r *row) bool {
	now := time.Now()
	plannedStart := r.time("StartTime")
	// Until the scheduler reaches a job its reason is "None", even if it depends on another or begins later.
	notYetEligible := r.text("Dependency") != "" || r.time("EligibleTime").After(now)
	plannedForLater := plannedStart.After(now.Add(plannedLead))
	inReservation := r.text("Reservation") != "" // whose nodes are left alone
	if notYetEligible || plannedForLater || inReservation {
		return false
	}

	reason := r.text("Reason")
	switch {
	case reason == "Priority": // without a plan, it waits for other jobs however many nodes are awake
		return !plannedStart.IsZero()
	case strings.HasPrefix(reason, "ReqNodeNotAvail"):
		return !strings.Contains(reason, "Reserved for maintenance")
	case strings.HasPrefix(reason, "Nodes required for job are DOWN, DRAINED"):
		return true
	}
	return reason == "Resources" || reason == "None" || reason == "WaitingForScheduling"
}

// servedPartitions returns the partitions that start jobs on a controlled node.
func (inv *inventory) servedPartitions(config Config) map[string]bool {
	served := map[string]bool{}
	for _, n := range inv.nodes {
		if len(config.controlled(n.partitions)) == 0 {
			continue
		}
		for _, partition := range n.openPartitions {
			served[partition] = true
		}
	}
	return served
}
