package main

import (
	"context"
	"flag"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/slurm"
)

func slurmFlags(flags *flag.FlagSet) connector {
	var config slurm.Config
	flags.StringVar(&config.File, "conf", "", "`path` of slurm.conf (default as for sinfo)")
	list(flags, &config.Partitions, "partition", "`partitions` to control, with commas between (default all)")
	positive(flags, &config.ReservationLead, time.ParseDuration, "reservation-lead",
		"`time` before a reservation starts from which its nodes are left alone (default 1h)")
	positive(flags, &config.Timeout, time.ParseDuration, "timeout",
		"longest `time` for one of Slurm's commands (default 30s)")

	return func() (cluster, error) {
		c, err := slurm.New(config)
		sleeps := &sleepRecord{BatchActuator: c, slept: map[string]bool{}}
		return cluster{source: c, BatchActuator: sleeps, leftAlone: c.LeftAlone, leftAsleep: sleeps.byOthers}, err
	}
}

// A sleepRecord remembers the nodes that this run has put to sleep. Slurm's list has those that it has
// suspended by itself too, which may be most of the cluster.
type sleepRecord struct {
	loadmodel.BatchActuator
	slept map[string]bool
}

func (r *sleepRecord) Nodes(ctx context.Context) ([]loadmodel.Node, error) {
	nodes, err := r.BatchActuator.Nodes(ctx)
	for _, n := range nodes {
		if n.State == loadmodel.Active {
			delete(r.slept, n.Name)
		}
	}
	return nodes, err
}

func (r *sleepRecord) ApplyAll(ctx context.Context, decisions []loadmodel.Decision) error {
	for _, d := range decisions {
		if d.Action == loadmodel.Sleep {
			r.slept[d.Node] = true
		}
	}
	return r.BatchActuator.ApplyAll(ctx, decisions)
}

func (r *sleepRecord) byOthers(name string) bool { return !r.slept[name] }

// ownSleepers is an actuator that does not list the sleeping nodes which are to be left asleep.
type ownSleepers struct {
	loadmodel.BatchActuator
	leftAsleep func(name string) bool // may be nil
}

func (o ownSleepers) Nodes(ctx context.Context) ([]loadmodel.Node, error) {
	nodes, err := o.BatchActuator.Nodes(ctx)
	return slices.DeleteFunc(nodes, func(n loadmodel.Node) bool {
		sleeping := n.State == loadmodel.Asleep || n.State == loadmodel.Draining
		return sleeping && o.leftAsleep != nil && o.leftAsleep(n.Name)
	}), err
}
