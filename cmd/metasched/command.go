package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/cmd/metasched/internal/lists"
	"github.com/metasched/metasched/cmd/metasched/internal/report"
	"github.com/metasched/metasched/schedule/workflow/instance"
)

// A command is what is particular to one subcommand.
type command struct {
	name     string
	help     string // stands between the usage line and the flags
	addFlags func(*config)
	load     func(*config, *source) (job, error)

	// takesChoice says that load can pick one problem from a file of several, by FILE#3 or FILE#name.
	takesChoice bool
}

// A job is a problem that has been read.
type job struct {
	lists.Reading

	// contents says what the problem has, as in "8 tasks on 3 nodes".
	contents string

	// describeCost words the cost of the best plan so far.
	describeCost func(cost float64) string

	// solve returns the best plan so far, and no error, if ctx ends.
	solve func(ctx context.Context, options metasched.Options) (result, error)
}

// A result is a plan, ready to be written.
type result struct {
	report.Report
	drawSVG, drawTrace func(io.Writer) error

	// shortfall, if not "", says what the plan leaves undone.
	shortfall string
}

// execute runs a subcommand from its arguments to its output.
func execute(ctx context.Context, cmd command, args []string, std streams) error {
	c, err := parseFlags(cmd, args, std.out)
	if err != nil {
		return err
	}
	if err := c.checkOutputs(std); err != nil {
		return err
	}
	j, err := c.load(cmd, std.in)
	if err != nil {
		return err
	}

	// Until here there is no plan to save, so a signal ends the program at once, even in a read that never returns.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // and so does a second one

	std.say(fmt.Sprintf("read %s as %s: %s", displayName(c.file), j.Form, j.contents))
	for _, note := range j.Notes {
		std.say(note)
	}
	r, err := search(ctx, j, c.search, std)
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		std.say("interrupted: this is the best plan so far")
	}
	if r.shortfall != "" {
		std.say(r.shortfall)
	}
	return c.write(r, std.out)
}

// load reads the files.
func (c *config) load(cmd command, stdin io.Reader) (job, error) {
	path := c.file
	if cmd.takesChoice {
		path, _ = instance.SplitPath(path)
	}
	src, err := open(path, stdin)
	if err != nil {
		return job{}, err
	}
	defer src.close()

	if c.nodesFile != "" {
		c.lists.Cluster.File, err = readList(c.nodesFile, stdin)
		if err != nil {
			return job{}, fmt.Errorf("-nodes is a count or a file: %w", err)
		}
	}
	return cmd.load(c, src)
}

// search solves a job. On a terminal it keeps one line of progress up to date, and wipes it at the end.
func search(ctx context.Context, j job, options metasched.Options, std streams) (result, error) {
	if !std.terminal {
		return j.solve(ctx, options)
	}
	const (
		width    = 60
		interval = 100 * time.Millisecond
	)
	var next time.Duration
	options.Progress = func(stats metasched.Stats) {
		if stats.Elapsed < next {
			return
		}
		next = stats.Elapsed + interval
		best := "no plan yet"
		if !math.IsInf(stats.Cost, 1) {
			best = "best " + j.describeCost(stats.Cost)
		}
		fmt.Fprintf(std.err, "\r%-*s", width, fmt.Sprintf("%6.1f s  %s", stats.Elapsed.Seconds(), best))
	}
	defer fmt.Fprintf(std.err, "\r%*s\r", width, "")
	return j.solve(ctx, options)
}

func describeObjective(cost float64) string { return fmt.Sprintf("objective %.10g", cost) }

// unlessInterrupted returns a planner's error, or nil if the planner was only interrupted and has a plan.
func unlessInterrupted(err error, assignment []int) error {
	if errors.Is(err, context.Canceled) && assignment != nil {
		return nil
	}
	return err
}
