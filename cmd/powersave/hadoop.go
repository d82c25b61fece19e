package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/command"
	"github.com/metasched/metasched/loadmodel/hadoop"
	"github.com/metasched/metasched/loadmodel/procload"
)

func hadoopFlags(flags *flag.FlagSet) connector {
	config := hadoop.Config{Timeout: 30 * time.Second}
	flags.StringVar(&config.ExcludeFile, "exclude-file", "", "`path` of YARN's exclude file (required)")
	flags.String("yarn", "yarn", "`command` for yarn, here and on the workers")
	flags.String("ssh", "ssh", "`command` that reaches the workers")
	positive(flags, &config.Grace, time.ParseDuration, "grace",
		"`time` after which YARN kills a draining node's work (default never)")
	positive(flags, &config.Timeout, time.ParseDuration, "timeout", "longest `time` for one command (default 30s)")
	positive(flags, &config.Parallel, strconv.Atoi, "parallel",
		"`number` of hosts that are read or switched at once (default 64 and 256)")
	hdfsExcludes := flags.String("hdfs-exclude-file", "", "`path` of HDFS's exclude file, to switch sleeping nodes off")
	flags.String("hdfs", "hdfs", "`command` for hdfs, here and on the workers")
	off := flags.String("power-off", "", "`command` that switches off the host that is added to it")
	on := flags.String("power-on", "", "`command` that switches on the host that is added to it")

	return func() (cluster, error) {
		var missing error
		// split splits a flag at its spaces. No shell reads it.
		split := func(name string) []string {
			words := strings.Fields(flags.Lookup(name).Value.String())
			if len(words) == 0 {
				missing = errors.Join(missing, fmt.Errorf("-%s is empty, want a command", name))
			} else if _, err := exec.LookPath(words[0]); err != nil {
				missing = errors.Join(missing, fmt.Errorf("-%s: %w", name, err))
			}
			return words
		}
		config.YARN, config.SSH = split("yarn"), split("ssh")
		if power := []string{*hdfsExcludes, *off, *on}; !slices.Contains(power, "") {
			config.Power = &hadoop.Power{
				HDFSExcludeFile: *hdfsExcludes, HDFS: split("hdfs"), Off: hook(split("power-off")), On: hook(split("power-on")),
			}
		} else if strings.Join(power, "") != "" {
			return cluster{}, errors.New("want all of -hdfs-exclude-file, -power-off and -power-on, or none")
		}
		actuator, err := hadoop.New(config)
		source := &procload.Source{SSH: config.SSH, Timeout: config.Timeout, Parallel: config.Parallel}
		return cluster{source: source, BatchActuator: actuator}, errors.Join(err, missing)
	}
}

// hook runs a command with the host as its last argument.
func hook(words []string) func(context.Context, string) error {
	return func(ctx context.Context, host string) error {
		if err := command.Run(ctx, slices.Concat(words, []string{host})); err != nil {
			return fmt.Errorf("%s: %w", words[0], err)
		}
		return nil
	}
}
