// Solve schedules the matrix of run times in a file: a row for each task and a column for
// each node, or with -transpose the other way round, in any form that package etc reads.
//
//	solve [-solver default] [-time 1s] [-workers N] [-seed N] [-nodes N] [-transpose] [-json] FILE
//
// A FILE of "-" is standard input. Ctrl-C prints the best plan so far. Run solve -h for
// the other flags.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"time"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

func main() {
	debug.SetGCPercent(25) // the largest files make a problem of gigabytes, which the default would double
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	info, err := os.Stderr.Stat()
	terminal := err == nil && info.Mode()&os.ModeCharDevice != 0

	if err := run(ctx, os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr, terminal}); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "solve:", err)
		os.Exit(1)
	}
}

type streams struct {
	in       io.Reader
	out, err io.Writer
	terminal bool // whether err is one
}

func run(ctx context.Context, args []string, std streams) error {
	c, err := parseFlags(args, std.err)
	if err != nil {
		return err
	}
	var matrix etc.Matrix
	if c.file == "-" {
		matrix, err = etc.Read(std.in, c.read)
	} else {
		matrix, err = etc.ReadFile(c.file, c.read)
	}
	if err != nil {
		return errors.New(optionsAsFlags.Replace(err.Error()))
	}
	scale := scaleOf(matrix.Times)
	problem := scale.problem(matrix.Times)

	if std.terminal {
		c.options.Progress = progressLine(std.err, scale)
	}
	began := time.Now()
	var plan schedule.Plan
	if heuristic, ok := heuristics[c.solver]; ok {
		plan, err = heuristic(ctx, problem)
	} else {
		plan, err = schedule.Solve(ctx, problem, solvers[c.solver], c.options)
	}
	if interrupted := errors.Is(err, context.Canceled); err != nil && (!interrupted || plan.Assignment == nil) {
		return err
	}

	r, err := newReport(c.solver, matrix, plan, scale, time.Since(began))
	if err != nil {
		return err
	}
	if c.json {
		return r.writeJSON(std.out)
	}
	return r.writeText(std.out)
}
