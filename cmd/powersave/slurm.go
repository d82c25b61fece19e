package main

import (
	"flag"
	"time"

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
		return cluster{source: c, BatchActuator: c, leftAlone: c.LeftAlone}, err
	}
}
