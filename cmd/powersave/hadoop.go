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

// hadoopOptions holds the flags of "powersave hadoop".
type hadoopOptions struct {
	config            hadoop.Config
	load              string
	hdfsExcludeFile   string
	yarn, hdfs        string
	ssh, curl         string
	powerOff, powerOn string
}

func hadoopFlags(flags *flag.FlagSet) connector {
	o := &hadoopOptions{config: hadoop.Config{Timeout: 30 * time.Second}}
	flags.StringVar(&o.config.ExcludeFile, "exclude-file", "", "`path` of YARN's exclude file (required)")
	flags.StringVar(&o.load, "load", "yarn",
		"`source` of the load: yarn for what it has allocated and what waits, or proc for each worker's /proc")
	flags.StringVar(&o.yarn, "yarn", "yarn", "`command` for yarn, here and on the workers")
	flags.StringVar(&o.ssh, "ssh", "ssh", "`command` that reaches the workers")
	flags.StringVar(&o.curl, "curl", "curl", "`command` that asks the ResourceManager's web service what waits")
	positive(flags, &o.config.Grace, time.ParseDuration, "grace",
		"drain nodes that run containers too, and have YARN kill their work after this `time`")
	positive(flags, &o.config.Timeout, time.ParseDuration, "timeout", "longest `time` for one command (default 30s)")
	positive(flags, &o.config.Parallel, strconv.Atoi, "parallel",
		"`number` of hosts that are read or switched at once (default 64 and 256)")
	flags.StringVar(&o.hdfsExcludeFile, "hdfs-exclude-file", "",
		"`path` of HDFS's exclude file, to switch sleeping nodes off")
	flags.StringVar(&o.hdfs, "hdfs", "hdfs", "`command` for hdfs, here and on the workers")
	flags.StringVar(&o.powerOff, "power-off", "", "`command` that switches off the host that is added to it")
	flags.StringVar(&o.powerOn, "power-on", "", "`command` that switches on the host that is added to it")
	return o.connect
}

func (o *hadoopOptions) connect() (cluster, error) {
	powerFlags := []string{o.hdfsExcludeFile, o.powerOff, o.powerOn}
	withPower := strings.Join(powerFlags, "") != ""
	switch {
	case withPower && slices.Contains(powerFlags, ""):
		return cluster{}, errors.New("want all of -hdfs-exclude-file, -power-off and -power-on, or none")
	case o.load != "yarn" && o.load != "proc":
		return cluster{}, fmt.Errorf("-load is %q, want yarn or proc", o.load)
	}

	var commands commandFlags
	config := o.config
	config.YARN = commands.split("yarn", o.yarn)
	config.SSH = commands.split("ssh", o.ssh)
	if o.load == "yarn" {
		config.Curl = commands.split("curl", o.curl)
	}
	if withPower {
		config.Power = &hadoop.Power{
			HDFSExcludeFile: o.hdfsExcludeFile,
			HDFS:            commands.split("hdfs", o.hdfs),
			Off:             hook(commands.split("power-off", o.powerOff)),
			On:              hook(commands.split("power-on", o.powerOn)),
		}
	}
	actuator, err := hadoop.New(config)

	proc := &procload.Source{SSH: config.SSH, Timeout: config.Timeout, Parallel: config.Parallel}
	c := cluster{source: proc, BatchActuator: actuator}
	if o.load == "yarn" {
		c.source = actuator
		c.sourceWithoutSizes = proc
	}
	return c, errors.Join(err, commands.err)
}

// commandFlags collects what is wrong with the flags that hold commands.
type commandFlags struct{ err error }

// split splits a flag's value at its spaces. No shell reads it.
func (c *commandFlags) split(name, value string) []string {
	words := strings.Fields(value)
	if len(words) == 0 {
		c.err = errors.Join(c.err, fmt.Errorf("-%s is empty, want a command", name))
	} else if _, err := exec.LookPath(words[0]); err != nil {
		c.err = errors.Join(c.err, fmt.Errorf("-%s: %w", name, err))
	}
	return words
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
