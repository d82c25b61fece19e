package slurm

import (
	"context"
	"maps"

	"github.com/metasched/metasched/loadmodel"
)

// A view is the controller's reading of one inventory.
type view struct {
	*inventory
	states    map[string]loadmodel.State // of the nodes that count
	leftAlone map[string]string          // why a node gets no orders; an exempt one may have a state too
}

// look makes a view, and brings what the Cluster remembers up to date.
// It asks for the nodes' states last, since they change fastest.
func (c *Cluster) look(ctx context.Context) (*view, error) {
	s, err := c.recentSite(ctx)
	if err != nil {
		return nil, err
	}
	inv, err := c.freshInventory(ctx)
	if err != nil {
		return nil, err
	}
	if !s.checked {
		if err := c.checkSite(ctx, s, inv); err != nil {
			c.site = nil // so that a correction shows at once
			return nil, err
		}
		s.checked = true
	}

	v := newView(inv, s, c.config)
	if c.view == nil {
		c.pending.adopt(inv)
	} else {
		c.timeouts.update(c.view, v, c.pending.powerDowns)
	}
	c.pending.update(v)
	for name := range c.pending.deferredWakes {
		v.states[name] = loadmodel.Waking
	}
	c.view = v
	return v, nil
}

func newView(inv *inventory, s *site, config Config) *view {
	v := &view{inv, make(map[string]loadmodel.State, len(inv.nodes)), map[string]string{}}
	for _, n := range inv.nodes {
		if reason := s.outOfScope(n, config); reason != "" {
			v.leftAlone[n.name] = reason
			continue
		}
		state := n.classify()
		exemption := s.exemption(n)
		switch {
		case state == 0:
			v.leftAlone[n.name] = n.describe()
		case exemption == "":
			v.states[n.name] = state
		case state == loadmodel.Active: // it takes work, so others need not stay awake for that work
			v.states[n.name] = state
			v.leftAlone[n.name] = exemption
		default:
			v.leftAlone[n.name] = exemption
		}
	}
	return v
}

// Nodes lists the nodes that take jobs, or that would if they were awake. Capacities are in CPUs, megabytes
// and counts of generic resources. One with a type is listed under both names, as "gpu" and "gpu:a100".
// A node's Partitions are those that are controlled and start jobs. A node is kept awake if it has a job,
// is planned for one, or is exempt from Slurm's power saving.
//
// Once Slurm has suspended a node that was idle for less than an hour, the sleeping nodes of its
// partitions are left out until a job starts there. They would only be suspended again.
//
// Nodes fails if Slurm's power saving is not configured.
func (c *Cluster) Nodes(ctx context.Context) ([]loadmodel.Node, error) {
	v, err := c.look(ctx)
	if err != nil {
		return nil, withPackageName(err)
	}
	nodes := make([]loadmodel.Node, 0, len(v.states))
	for _, n := range v.nodes {
		state := v.states[n.name]
		if state == 0 || c.timeouts.withholds(n, state) {
			continue
		}
		nodes = append(nodes, loadmodel.Node{
			Name:       n.name,
			State:      state,
			KeepAwake:  v.leftAlone[n.name] != "" || n.keepAwakeReason() != "",
			Partitions: c.config.controlled(n.openPartitions),
			Capacity:   n.capacity,
		})
	}
	return nodes, nil
}

// LeftAlone maps each node that [Cluster.Nodes] leaves out, and each that is exempt from power saving,
// to the reason, in words that may change.
func (c *Cluster) LeftAlone(ctx context.Context) (map[string]string, error) {
	v, err := c.look(ctx)
	if err != nil {
		return nil, withPackageName(err)
	}
	reasons := maps.Clone(v.leftAlone)
	for _, n := range v.nodes {
		if c.timeouts.withholds(n, v.states[n.name]) {
			reasons[n.name] = withheldReason
		}
	}
	return reasons, nil
}
