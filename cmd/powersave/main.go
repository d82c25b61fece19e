// Powersave puts a cluster's spare nodes to sleep, and wakes them as load returns.
//
//	powersave slurm [flags]
//	powersave hadoop -exclude-file FILE [flags]
//
// It runs until SIGINT, SIGTERM or SIGHUP, and logs its decisions to standard error. Without -act it is a
// dry run, which changes nothing. Add -h for the flags, and see docs/powersave.md.
//
// A dry run counts the time for which nodes would have slept and really were awake, less the reverse, so its total can
// be negative. A hold is logged when its reason changes. Holds and problems that stay the same are repeated every ten
// minutes. A second signal ends the program at once, even under -wake-on-exit.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/metasched/metasched/loadmodel"
)

func main() {
	// Ctrl-C also ends a tee that reads the log, and the nodes must wake all the same. Commands would inherit an Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	os.Exit(run(untilSignal(signals), os.Args[1:], os.Stderr))
}

// untilSignal returns a context that ends at the first of some signals. By then they are no longer caught, so a second
// one ends the program at once.
func untilSignal(signals []os.Signal) context.Context {
	received := make(chan os.Signal, 1)
	signal.Notify(received, signals...)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-received
		signal.Stop(received)
		cancel()
	}()
	return ctx
}

// run returns the exit status.
func run(ctx context.Context, args []string, stderr io.Writer) int {
	o, err := parseFlags(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		fmt.Fprintln(stderr, "powersave:", err)
		return 2
	}
	log := slog.New(o.handler).With("dry_run", !o.act)
	if err := control(ctx, o, log); err != nil {
		log.Error("failed", "error", fieldsAsFlags.Replace(err.Error()))
		return 1
	}
	log.Info("stopped")
	return 0
}

// A cluster is a system that has been connected to.
type cluster struct {
	source loadmodel.Source
	// sourceWithoutSizes takes its place if no node states a capacity to be allocated. It may be nil.
	sourceWithoutSizes loadmodel.Source
	loadmodel.BatchActuator
	// leftAlone says why each node that the actuator does not list is left out, if that is known. It may be nil.
	leftAlone func(context.Context) (map[string]string, error)
	// leftAsleep is true of a sleeping node that -wake-on-exit is not to wake. Nil wakes all.
	leftAsleep func(name string) bool
}

// control returns at once what is wrong at the start. Later failures may pass, and are only logged.
func control(ctx context.Context, o options, log *slog.Logger) error {
	c, err := o.connect()
	if err != nil {
		return err
	}
	actuator := &watched{cluster: c, log: log}
	nodes, err := actuator.Nodes(ctx)
	if err != nil {
		return err
	}
	for _, name := range o.settings.Protected {
		listed := slices.ContainsFunc(nodes, func(n loadmodel.Node) bool { return n.Name == name })
		if !listed && actuator.reasons[name] == "" {
			return fmt.Errorf("-protect has %q, want the name of one of the cluster's nodes", name)
		}
	}
	hasSize := func(n loadmodel.Node) bool { return n.Capacity.CPU > 0 }
	if c.sourceWithoutSizes != nil && len(nodes) > 0 && !slices.ContainsFunc(nodes, hasSize) {
		log.Info("no node states its size, so the load is read from /proc")
		c.source = c.sourceWithoutSizes
	}
	log.Info("started", "nodes", len(nodes))

	decisions := newDecisionLog(log)
	loop := loadmodel.Loop{Source: c.source, Actuator: actuator, Settings: o.settings, Period: o.period}
	loop.Observe = func(d loadmodel.Decision, err error) {
		if ctx.Err() == nil || d.Action != loadmodel.Hold { // an interrupted look is no failure
			decisions.observe(d, err)
		}
	}
	if !o.act {
		pretence, source := newDryRun(actuator, c.source, log)
		defer pretence.logTotal()
		actuator.pretended = func() map[string]loadmodel.State { return pretence.pretended }
		loop.Actuator = pretence
		loop.Source = source
	}
	if err := loop.Run(ctx); ctx.Err() == nil {
		return err
	}
	if !o.act || !o.wakeOnExit {
		return nil
	}
	log.Info("waking nodes before exit; a second signal ends the wait", "timeout", o.exitTimeout.String())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), o.exitTimeout)
	defer cancel()
	defer actuator.warnOfSleepers()
	return wakeAll(ctx, ownSleepers{actuator, c.leftAsleep}, o.period, decisions)
}
