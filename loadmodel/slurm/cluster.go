package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/command"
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
type Cluster struct {
	config Config
	run    func(ctx context.Context, argv ...string) (string, error)

	// ordered holds the nodes whose power-down was ordered here, while their Reason may not show
	// it. Nothing depends on it for safety: a node that is forgotten is left to Slurm.
	ordered map[string]bool
	// settled is true if the last look found no earlier action to move on.
	settled bool
}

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
	config.Partitions = slices.Clone(config.Partitions)
	config.Timeout = cmp.Or(config.Timeout, 30*time.Second)
	return &Cluster{config: config, run: config.run, ordered: map[string]bool{}}, nil
}

// maxOutput is room for about a million waiting jobs.
const maxOutput = 512 << 20

// run runs one of Slurm's commands without the variables that filter or reshape its output.
func (c Config) run(ctx context.Context, argv ...string) (string, error) {
	words := []string{"env"}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		family, _, _ := strings.Cut(name, "_")
		if slices.Contains([]string{"SINFO", "SQUEUE", "SCONTROL"}, family) ||
			slices.Contains([]string{"SLURM_CLUSTERS", "SLURM_JSON", "SLURM_YAML"}, name) {
			words = append(words, "-u", name)
		}
	}
	// Times come as Unix seconds, and the task lists of arrays in full.
	words = append(words, "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0")
	if c.File != "" {
		words = append(words, "SLURM_CONF="+c.File)
	}
	out, err := command.Output(ctx, c.Timeout, maxOutput, append(words, argv...))
	if err != nil {
		return "", fmt.Errorf("%s: %w", argv[0], err)
	}
	return out, nil
}

// named says which package an error is from.
func named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("slurm: %w", err)
}
