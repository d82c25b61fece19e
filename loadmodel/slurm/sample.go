package slurm

import (
	"context"
	"fmt"

	"github.com/metasched/metasched/loadmodel"
)

// Sample returns the share of each node's CPUs, memory and generic resources that Slurm has
// allocated, whether or not the jobs use it. An oversubscribed resource counts as full.
// It adds a sample of each booting node that Slurm has given a job.
//
// The first call within five seconds of [Cluster.Nodes] runs no command, and reports what that saw.
func (c *Cluster) Sample(ctx context.Context, nodes []string) ([]loadmodel.Sample, error) {
	if c.inventory != nil && c.inventory.sampled {
		c.inventory = nil
	}
	inv, err := c.recentInventory(ctx)
	if err != nil {
		return nil, withPackageName(err)
	}
	inv.sampled = true

	samples := make([]loadmodel.Sample, 0, len(nodes))
	asked := make(map[string]bool, len(nodes))
	for _, name := range nodes {
		asked[name] = true
		if n := inv.byName[name]; n != nil {
			samples = append(samples, loadmodel.Sample{Node: name, Time: inv.readAt, Usage: n.usage()})
		} else if err == nil {
			err = fmt.Errorf("sinfo does not list node %q", name)
		}
	}
	for _, n := range inv.nodes {
		if n.starting() && n.allocated.CPU > 0 && !asked[n.name] {
			samples = append(samples, loadmodel.Sample{Node: n.name, Time: inv.readAt, Usage: n.usage()})
		}
	}
	return samples, withPackageName(err)
}

func (n *node) usage() loadmodel.Usage {
	share := func(allocated, capacity float64) float64 { return min(1, allocated/max(1, capacity)) }
	usage := loadmodel.Usage{
		CPU:    share(n.allocated.CPU, n.capacity.CPU),
		Memory: share(n.allocated.Memory, n.capacity.Memory),
	}
	if n.capacity.Other != nil {
		usage.Other = make(map[string]float64, len(n.capacity.Other))
	}
	for name, capacity := range n.capacity.Other {
		usage.Other[name] = share(n.allocated.Other[name], capacity)
	}
	return usage
}
