// Workflow plans tasks that wait for each other: a small pipeline, or a file that package instance reads.
//
//	go run ./examples/workflow [-time 1s] [-workers N] [-seed N] [-json] [-gantt plan.svg] [FILE]
//
// FILE is a job shop (.jsp), a flexible one (.fjs), a PSPLIB project (.sm, .mm) or a recorded workflow (.json), for
// which -speeds, -slots and -bandwidth describe the cluster. Ctrl-C prints the best plan so far.
//
// Begin with pipeline.go, which builds a problem, and report.go, which reads a plan.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
	"github.com/metasched/metasched/schedule/workflow/instance"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out, log io.Writer) error {
	c, err := parseFlags(args, log)
	if err != nil {
		return err
	}
	problem, err := c.problem()
	if err != nil {
		return err
	}

	// A nil solver is the default. A search that is interrupted still returns its best plan, if it has one.
	c.options.Progress = progress(log)
	plan, err := workflow.Solve(ctx, problem, nil, c.options)
	interrupted := errors.Is(err, context.Canceled) && !errors.Is(err, metasched.ErrInfeasible)
	if err != nil && !interrupted {
		return err
	}

	if c.json {
		err = writeJSON(out, plan)
	} else {
		err = writeText(out, plan)
	}
	if err != nil || c.gantt == "" {
		return err
	}
	return os.WriteFile(c.gantt, gantt(plan), 0o644)
}

func (c config) problem() (workflow.Problem, error) {
	if c.file == "" {
		return pipeline(), nil
	}
	problem, err := instance.ReadFile(c.file)
	if c.isWfFormat() { // which says nothing of the nodes
		problem.Nodes = c.cluster
	}
	return problem, err
}

func (c config) isWfFormat() bool { return strings.EqualFold(filepath.Ext(c.file), ".json") }

// progress prints a line every other second, so a short run prints none.
func progress(log io.Writer) func(metasched.Stats) {
	const interval = 2 * time.Second
	next := interval
	return func(stats metasched.Stats) {
		if stats.Elapsed >= next && stats.Stop == 0 {
			next = stats.Elapsed + interval
			fmt.Fprintf(log, "%4.0f s: the best objective is %.10g, after %d evaluations\n", stats.Elapsed.Seconds(), stats.Cost, stats.Evaluations)
		}
	}
}
