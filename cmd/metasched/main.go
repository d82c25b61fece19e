// Metasched plans the tasks in a file.
//
//	metasched solve    [flags] FILE   independent tasks, to finish them all soonest
//	metasched workflow [flags] FILE   tasks that wait for each other, or are due
//	metasched place    [flags] FILE   services that stay, on the fewest nodes
//
// FILE is a list of tasks from a spreadsheet, a table of times, the planner's Problem as JSON, or a public benchmark's
// instance. A FILE of "-" is standard input. Ctrl-C prints the best plan so far. Run "metasched solve -h" for the
// flags, and see docs/command.md for the files.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/cmd/metasched/internal/report"
)

const usage = `metasched plans the tasks in a file.

usage:
  metasched solve    [flags] FILE   independent tasks, to finish them all soonest
  metasched workflow [flags] FILE   tasks that wait for each other, or are due
  metasched place    [flags] FILE   services that stay, on the fewest nodes
  metasched help SUBCOMMAND         its files and its flags
  metasched version

FILE is a spreadsheet saved as CSV, or JSON; - is standard input. For example, with this tasks.csv,

  task,duration,after
  fetch,90,
  build,2m,fetch
  docs,1m,fetch

run: metasched workflow -nodes 2 -gantt plan.svg tasks.csv

The exit code is 0 with a plan, 1 if output could not be written, 2 for bad input, and 3 if no plan was found.
`

// The exit codes.
const (
	exitOK = iota
	exitWriteFailed
	exitBadInput
	exitNoPlan
)

func main() {
	debug.SetGCPercent(25) // the largest files make a problem of gigabytes, which the default would double
	info, err := os.Stderr.Stat()
	terminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	os.Exit(run(context.Background(), os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr, terminal}))
}

type streams struct {
	in       io.Reader
	out, err io.Writer
	terminal bool // whether err is one
}

// say writes a line to standard error.
func (s streams) say(message string) { fmt.Fprintln(s.err, "metasched:", report.Printable(message)) }

// run returns the exit code.
func run(ctx context.Context, args []string, std streams) int {
	if len(args) == 0 {
		fmt.Fprint(std.err, usage)
		return exitBadInput
	}
	err := dispatch(ctx, args[0], args[1:], std)
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return exitOK
	}

	std.say(err.Error())
	switch {
	case errors.Is(err, errWrite):
		return exitWriteFailed
	case errors.Is(err, metasched.ErrInfeasible), errors.Is(err, context.Canceled):
		return exitNoPlan
	}
	return exitBadInput
}

func dispatch(ctx context.Context, name string, args []string, std streams) error {
	switch name {
	case "solve":
		return execute(ctx, solveCommand, args, std)
	case "workflow":
		return execute(ctx, workflowCommand, args, std)
	case "place":
		return execute(ctx, placeCommand, args, std)
	case "help", "-h", "-help", "--help":
		if len(args) > 0 && args[0] != "-h" {
			return dispatch(ctx, args[0], []string{"-h"}, std)
		}
		fmt.Fprint(std.out, usage)
		return nil
	case "version", "-version", "--version":
		fmt.Fprintln(std.out, "metasched", version())
		return nil
	}
	return fmt.Errorf("the subcommand is %q, want solve, workflow or place; see metasched help", name)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
