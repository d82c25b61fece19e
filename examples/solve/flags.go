package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

var solvers = map[string]metasched.Solver{
	"default": nil, "sa": sa.Solver{}, "ga": ga.Solver{}, "aco": aco.Solver{}, "mag": hybrid.MAG{}, "acosa": hybrid.ACOSA{},
}

var heuristics = map[string]func(context.Context, schedule.Problem) (schedule.Plan, error){
	"fifo": schedule.FIFO, "mct": schedule.MCT, "longest": schedule.LongestFirst,
	"minmin": schedule.MinMin, "maxmin": schedule.MaxMin, "sufferage": schedule.Sufferage,
}

// optionsAsFlags turns the reader's advice to set an option into advice to pass a flag.
var optionsAsFlags = strings.NewReplacer(
	"set Separator", "set -separator", "set Decimal", "set -decimal", "set NodeNames", "set -node-names",
	"set TaskNames", "set -task-names", "set Nodes", "set -nodes", " Nodes is ", " -nodes is ", " Transpose is ", " -transpose is ",
)

type config struct {
	file, solver string
	json         bool
	options      metasched.Options
	read         etc.ReadOptions
}

func parseFlags(args []string, help io.Writer) (config, error) {
	var c config
	names := slices.Concat(slices.Sorted(maps.Keys(solvers)), slices.Sorted(maps.Keys(heuristics)))
	flags := flag.NewFlagSet("solve", flag.ContinueOnError)
	flags.StringVar(&c.solver, "solver", "default", "one of "+strings.Join(names, ", "))
	flags.DurationVar(&c.options.Time, "time", time.Second, "time limit of a search; 0 for a fixed budget, with which a seed repeats exactly")
	flags.IntVar(&c.options.Workers, "workers", runtime.GOMAXPROCS(0), "goroutines that search at once")
	flags.Uint64Var(&c.options.Seed, "seed", 0, "random seed")
	flags.BoolVar(&c.json, "json", false, "print one JSON object")
	flags.IntVar(&c.read.Nodes, "nodes", 0, "number of nodes, for a list of times with no first line")
	flags.BoolVar(&c.read.Transpose, "transpose", false, "the file has a row for each node and a column for each task")
	flags.Func("separator", "the `character` between a table's cells, if the file is ambiguous; \\t for a tab", character(&c.read.Separator))
	flags.Func("decimal", "the decimal `mark`, if the file is ambiguous", character(&c.read.Decimal))
	flags.BoolFunc("node-names", "the first row (with -transpose, column) names the nodes; -node-names=false if it does not", boolean(&c.read.NodeNames))
	flags.BoolFunc("task-names", "the first column (with -transpose, row) names the tasks; -task-names=false if it does not", boolean(&c.read.TaskNames))

	flags.SetOutput(io.Discard) // main prints the error
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintln(help, "usage: solve [flags] FILE")
		flags.SetOutput(help)
		flags.PrintDefaults()
		return c, err
	case err != nil:
		return c, fmt.Errorf("%w; see solve -h", err)
	case flags.NArg() != 1:
		return c, fmt.Errorf("the arguments after the flags are %q, want one FILE; see solve -h", flags.Args())
	case !slices.Contains(names, c.solver):
		return c, fmt.Errorf("-solver is %q, want one of %s", c.solver, strings.Join(names, ", "))
	}
	c.file = flags.Arg(0)
	return c, c.options.Validate()
}

func character(into *rune) func(string) error {
	return func(text string) error {
		if text == `\t` {
			text = "\t"
		}
		if utf8.RuneCountInString(text) != 1 {
			return errors.New("want one character")
		}
		*into, _ = utf8.DecodeRuneInString(text)
		return nil
	}
}

func boolean(into **bool) func(string) error {
	return func(text string) error {
		value, err := strconv.ParseBool(text)
		*into = &value
		return err
	}
}
