package slurm

import (
	"fmt"
	"math"
	"strings"

	"github.com/metasched/metasched/loadmodel"
)

// A request is what a pending job, or each pending task of an array, asks for.
type request struct {
	id        string
	tasks     int
	nodes     int
	demand    loadmodel.Resources // on each node
	exclusive bool

	partitions []string
	constraint string
	required   hostlist
	excluded   hostlist
	planned    hostlist // where Slurm means to start it; empty without a plan
}

func parseRequest(r *row, since2605 bool) *request {
	nodes := min(max(1, parseCell(r, "NumNodes", parseLeast)), math.MaxInt32)
	q := &request{
		id:         r.text("JobID"),
		tasks:      parseCell(r, "ArrayTaskID", parseTasks),
		nodes:      int(nodes),
		demand:     parseDemand(r, nodes),
		partitions: splitList(r.text("Partition")),
		constraint: r.text("Feature"),
		required:   parseCell(r, "ReqNodes", parseHostlist),
	}
	if !r.time("StartTime").IsZero() { // Slurm may leave the nodes of a plan that it has dropped
		q.planned = parseCell(r, "SchedNodes", parseHostlist)
	}
	if since2605 {
		q.exclusive = r.text("Exclusive") == "NODE" || r.text("Exclusive") == "TOPO"
		q.excluded = parseCell(r, "ExcNodes", parseHostlist)
	} else {
		q.exclusive = r.text("OverSubscribe") == "NO"
	}
	return q
}

// parseDemand spreads what the job asks for in all evenly over its nodes.
func parseDemand(r *row, nodes float64) loadmodel.Resources {
	totalCPUs := parseCell(r, "NumCPUs", parseLeast)
	totalMemory := parseCell(r, "tres-alloc", parseTotalMemory)
	leastMemory := parseCell(r, "MinMemory", parseMegabytes) // for a node or for a CPU; it does not say which
	demand := loadmodel.Resources{
		CPU:    max(r.number("MinCpus"), math.Ceil(totalCPUs/nodes)),
		Memory: max(leastMemory, totalMemory/nodes),
	}

	// Each column counts generic resources for a unit, of which the job has so many in all.
	for _, per := range []struct {
		column string
		units  float64
	}{
		{"tres-per-node", nodes},
		{"tres-per-job", 1},
		{"tres-per-task", max(nodes, r.number("NumTasks"))},
		{"tres-per-socket", nodes * max(1, r.number("Sockets"))},
	} {
		for name, count := range parseCell(r, per.column, parseGRES) {
			if demand.Other == nil {
				demand.Other = map[string]float64{}
			}
			demand.Other[name] = max(demand.Other[name], math.Ceil(count*per.units/nodes))
		}
	}
	for name, cpus := range parseCell(r, "cpus-per-tres", parseGRES) {
		demand.CPU = max(demand.CPU, cpus*demand.Other[name])
	}
	return demand
}

// parseLeast reads a count, or the lower end of a range such as "2-8".
func parseLeast(text string) (float64, error) {
	least, _, _ := strings.Cut(text, "-")
	return parseNumber(least)
}

// parseTotalMemory finds the megabytes in a list such as "cpu=2,mem=4G,node=2".
func parseTotalMemory(text string) (float64, error) {
	for item := range strings.SplitSeq(text, ",") {
		if amount, found := strings.CutPrefix(item, "mem="); found {
			return parseMegabytes(amount)
		}
	}
	return 0, nil
}

// parseTasks counts the tasks in a list such as "1-99:2,200%8" that may run at once.
// A job that is no array has one.
func parseTasks(text string) (int, error) {
	if text == "" {
		return 1, nil
	}
	list, limitText, _ := strings.Cut(text, "%")
	limit, limitErr := parseNumber(limitText)
	total := 0.0
	for item := range strings.SplitSeq(list, ",") {
		numbers, stepText, _ := strings.Cut(item, ":")
		s, ok := parseSpan(numbers)
		step, stepErr := parseNumber(stepText)
		if !ok || stepErr != nil || limitErr != nil {
			return 0, fmt.Errorf("%.80q is not a list of tasks", text)
		}
		total += math.Floor(float64(s.high-s.low)/max(1, step)) + 1
	}
	if limit > 0 {
		total = min(total, limit)
	}
	return int(min(total, math.MaxInt32)), nil
}

// jobs returns one job for the nodes that the request names, and one for those that Slurm may choose.
func (q *request) jobs(inv *inventory) []loadmodel.Job {
	var jobs []loadmodel.Job
	named := int(min(q.required.size(), float64(q.nodes)))
	if named > 0 {
		jobs = append(jobs, q.job(inv, named, true))
	}
	if q.nodes > named {
		jobs = append(jobs, q.job(inv, q.nodes-named, false))
	}
	return jobs
}

func (q *request) job(inv *inventory, nodes int, named bool) loadmodel.Job {
	return loadmodel.Job{
		Name:      q.id,
		Demand:    q.demand,
		Nodes:     nodes,
		Exclusive: q.exclusive,
		Count:     q.tasks,
		Eligible: func(name string) bool {
			n := inv.byName[name]
			return n != nil && q.required.contains(name) == named && q.allows(n)
		},
	}
}

func (q *request) allows(n *node) bool {
	inPlan := q.planned.empty() || q.planned.contains(n.name)
	return inPlan &&
		overlap(q.partitions, n.openPartitions) &&
		!q.excluded.contains(n.name) &&
		satisfies(n.features, q.constraint)
}
