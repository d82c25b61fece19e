package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

// Config says which part of which cluster to control. The zero value is all of the cluster that
// Slurm's commands find by themselves.
type Config struct {
	_ [0]func()

	// File is the path of slurm.conf. Empty leaves it to SLURM_CONF and Slurm's defaults.
	File string
	// Partitions limits the controller to the nodes of these partitions. Nil means all.
	Partitions []string
	// ReservationLead is how long before a reservation starts its nodes are left alone.
	// 0 means an hour.
	ReservationLead time.Duration
	// Timeout limits each command. 0 means 30 seconds.
	Timeout time.Duration
}

// Cluster is a [loadmodel.QueueSource] and a [loadmodel.BatchActuator]. It is not safe for
// concurrent use. Make one with [New].
//
// A period of Nodes, Sample and Waiting runs one sinfo and one squeue. Before Slurm 26.05, waiting jobs
// take a second squeue. Slurm's configuration, partitions and reservations are read every five minutes,
// and before each sleep. Variables that would filter or reshape the output of these commands, such as
// SQUEUE_USERS, SINFO_PARTITION and SLURM_CLUSTERS, are withheld from them.
type Cluster struct {
	config Config
	run    runner

	site      *site      // the last one read; nil if it must be read again
	inventory *inventory // the last one read; nil before the first
	view      *view      // the last one made; nil before the first

	pending  pendingOrders
	timeouts idleTimeouts
}

// A runner runs one of Slurm's commands, and returns what it printed.
type runner func(ctx context.Context, argv ...string) (string, error)

// New checks the configuration, and that sinfo, squeue and scontrol are on the PATH. It runs none
// of them. Only root and Slurm's SlurmUser may change the states of nodes.
func New(config Config) (*Cluster, error) {
	switch {
	case config.ReservationLead < 0:
		return nil, invalid.Errorf("slurm: ReservationLead is %v, want at least 0s", config.ReservationLead)
	case config.Timeout < 0:
		return nil, invalid.Errorf("slurm: Timeout is %v, want at least 0s", config.Timeout)
	}
	// Slurm's commands wait a minute for a missing file to appear.
	if file := cmp.Or(config.File, os.Getenv("SLURM_CONF")); file != "" {
		if _, err := os.Stat(file); err != nil {
			return nil, invalid.Errorf("slurm: cannot find slurm.conf: %v", err)
		}
	}
	for _, program := range []string{"sinfo", "squeue", "scontrol"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, fmt.Errorf("slurm: %w", err)
		}
	}
	return newCluster(config, commandRunner(config.File, cmp.Or(config.Timeout, 30*time.Second))), nil
}

func newCluster(config Config, run runner) *Cluster {
	config.Partitions = slices.Clone(config.Partitions)
	config.ReservationLead = cmp.Or(config.ReservationLead, time.Hour)
	return &Cluster{config: config, run: run, pending: newPendingOrders(), timeouts: newIdleTimeouts()}
}

// controlled returns those of the partitions that are the controller's.
func (c Config) controlled(partitions []string) []string {
	return slices.DeleteFunc(slices.Clone(partitions), func(name string) bool {
		return len(c.Partitions) > 0 && !slices.Contains(c.Partitions, name)
	})
}

// overlap reports whether two lists have a name in common.
func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// withPackageName says which package an error is from.
func withPackageName(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("slurm: %w", err)
}
