package hadoop

import (
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// Sample returns the share of each node's vcores, memory and further resources that YARN has allocated, however
// little the containers use. It reuses the list that [Actuator.Nodes] has just read. A node whose size YARN does not
// state has no sample.
func (a *Actuator) Sample(ctx context.Context, hosts []string) ([]loadmodel.Sample, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.listUnlessRecent(ctx); err != nil {
		return nil, prefixed(err)
	}
	var samples []loadmodel.Sample
	for _, host := range hosts {
		node := a.listing.nodes[host]
		if len(node.size) > 0 {
			samples = append(samples, loadmodel.Sample{Node: host, Time: a.listing.time, Usage: node.usage()})
		}
	}
	return samples, nil
}

func (a *Actuator) listUnlessRecent(ctx context.Context) error {
	if a.listing.nodes != nil && a.client.now().Sub(a.listing.time) < nodeListLife {
		return nil
	}
	return a.list(ctx)
}

func (n listedNode) usage() loadmodel.Usage {
	var usage loadmodel.Usage
	for name, size := range n.size {
		// By default YARN schedules by memory alone, and hands out more vcores than there are.
		share := min(1, float64(n.allocated[name])/float64(size))
		switch name {
		case vcores:
			usage.CPU = share
		case memory:
			usage.Memory = share
		default:
			if usage.Other == nil {
				usage.Other = map[string]float64{}
			}
			usage.Other[name] = share
		}
	}
	return usage
}

// overdueAfter is how long an application may wait before it gets nodes whether or not it seems to have room.
const overdueAfter = time.Minute

// Waiting lists the containers that applications have asked for and not got, oldest application first. It asks the
// web service of each ResourceManager in YARN's configuration until one answers. It returns an error with the jobs if
// the user may not see some application.
//
// YARN's limits on queues, users and application masters are shares of the nodes that are awake, so an application
// can wait while there is room. One that has waited for a minute also asks for a tenth more nodes than are active.
func (a *Actuator) Waiting(ctx context.Context) ([]loadmodel.Job, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.listUnlessRecent(ctx); err != nil {
		return nil, prefixed(err)
	}
	requests, err := a.client.listRequests(ctx)

	now := a.client.now()
	waitingSince := map[string]time.Time{}
	var jobs, growth []loadmodel.Job
	grown := map[string]bool{}
	for _, r := range requests {
		since, known := a.waitingSince[r.application]
		if !known {
			since = now
		}
		waitingSince[r.application] = since
		jobs = append(jobs, loadmodel.Job{
			Name: r.application, Demand: r.size.forController(), Count: r.count, Eligible: a.listing.eligible(r),
		})
		if now.Sub(since) >= overdueAfter && !grown[r.kind()] {
			grown[r.kind()] = true
			growth = append(growth, a.listing.growthFor(r)...)
		}
	}
	a.waitingSince = waitingSince
	return append(jobs, growth...), prefixed(err)
}

// eligible returns a test for the nodes that have the request's label, and could hold one of its containers.
func (l listing) eligible(r request) func(host string) bool {
	return func(host string) bool {
		node := l.nodes[host]
		for name, amount := range r.size {
			if amount > node.size[name] {
				return false
			}
		}
		return slices.Contains(node.partitions(), r.label)
	}
}

// growthFor returns a job that needs no room, but more nodes at once than are active, if any node suits the request.
func (l listing) growthFor(r request) []loadmodel.Job {
	eligible := l.eligible(r)
	var total, active int
	for _, host := range l.hosts {
		if !eligible(host) {
			continue
		}
		total++
		if l.nodes[host].state == loadmodel.Active {
			active++
		}
	}
	if total == 0 {
		return nil
	}
	return []loadmodel.Job{{Name: r.application, Nodes: min(total, active+max(1, active/10)), Eligible: eligible}}
}
