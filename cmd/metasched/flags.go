package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/cmd/metasched/internal/lists"
	"github.com/metasched/metasched/internal/cell"
	"github.com/metasched/metasched/schedule/etc"
)

// A config holds the arguments of a subcommand.
type config struct {
	flags *flag.FlagSet

	file, nodesFile string
	lists           lists.Options
	times           etc.ReadOptions

	search  metasched.Options
	solver  string
	moves   int
	balance bool

	json, csv  bool
	svg, trace string // paths
}

// parseFlags writes the subcommand's help if that is asked for, and then returns [flag.ErrHelp].
func parseFlags(cmd command, args []string, help io.Writer) (*config, error) {
	c := &config{flags: flag.NewFlagSet(cmd.name, flag.ContinueOnError)}
	c.flags.SetOutput(io.Discard) // run prints the error
	c.addCommonFlags()
	cmd.addFlags(c)

	files, err := c.parseAroundFiles(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(help, "usage: metasched %s [flags] FILE\n\n%s\nflags:\n", cmd.name, cmd.help)
		c.flags.SetOutput(help)
		c.flags.PrintDefaults()
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w; see metasched %s -h", err, cmd.name)
	case len(files) != 1:
		return nil, fmt.Errorf("the files are %q, want one FILE, or - for standard input; see metasched %s -h",
			files, cmd.name)
	}
	c.file = files[0]
	return c, c.validate()
}

// parseAroundFiles parses flags on both sides of the other arguments, which it returns.
func (c *config) parseAroundFiles(args []string) (files []string, err error) {
	for {
		if err := c.flags.Parse(args); err != nil {
			return nil, err
		}
		if c.flags.NArg() == 0 {
			return files, nil
		}
		files = append(files, c.flags.Arg(0))
		args = c.flags.Args()[1:]
	}
}

func (c *config) validate() error {
	switch {
	case c.json && c.csv:
		return errors.New("-json and -csv are both set, want one")
	case c.isSet("nodes") && c.isSet("speeds"):
		return errors.New("-nodes and -speeds are both set, want one")
	case c.file == "-" && c.nodesFile == "-":
		return errors.New("FILE and -nodes are both standard input, want a file for one")
	case c.search.Time < 0:
		return fmt.Errorf("-time is %v, want at least 0", c.search.Time)
	case c.search.Workers < 0:
		return fmt.Errorf("-workers is %d, want at least 1", c.search.Workers)
	}
	return c.search.Validate()
}

// isSet reports whether any of some flags was given.
func (c *config) isSet(names ...string) bool { return len(c.given(names)) > 0 }

// given returns those of some flags that were given, with their dashes.
func (c *config) given(names []string) []string {
	var given []string
	c.flags.Visit(func(f *flag.Flag) {
		if slices.Contains(names, f.Name) {
			given = append(given, "-"+f.Name)
		}
	})
	return given
}

// nodeFlags describe the nodes, and so do not apply to ownNodes.
var nodeFlags = []string{"nodes", "speeds", "slots", "capacity", "bandwidth"}

const ownNodes = "a problem with nodes of its own"

// refuse returns an error if any of some flags was given, for a file that is of a form to which they do not apply.
func (c *config) refuse(form string, names ...string) error {
	if given := c.given(names); len(given) > 0 {
		return fmt.Errorf("%s is %s, so leave out %s", displayName(c.file), form, strings.Join(given, " and "))
	}
	return nil
}

func (c *config) addCommonFlags() {
	f := c.flags
	c.search.Time = time.Second
	f.Func("time", "the `duration` of the search; 0 for a fixed budget, with which a seed always gives the same plan "+
		"(default 1s)", func(text string) (err error) {
		c.search.Time, err = cell.Notation{Decimal: '.'}.Duration(text, time.Second)
		return err
	})
	f.IntVar(&c.search.Workers, "workers", runtime.GOMAXPROCS(0), "goroutines that search at once")
	f.Uint64Var(&c.search.Seed, "seed", 0, "random seed")
	f.BoolVar(&c.json, "json", false, "print the plan as one JSON object")
	f.BoolVar(&c.csv, "csv", false, "print the plan as CSV, with a row for each task")

	f.Func("nodes", "a `count` of equal nodes, or a file that lists the nodes", c.setNodes)
	f.Func("capacity", "the `resources` of each node, as in cpu=8,memory=32GB", func(text string) error {
		return c.lists.Cluster.Capacity.Add("-capacity", text)
	})
	f.Func("separator", "the `character` between cells, if the file is ambiguous; \\t for a tab",
		oneOf(&c.lists.Separator, ",;\t| "))
	f.Func("decimal", "the decimal `mark`, if the file is ambiguous", oneOf(&c.lists.Decimal, ".,"))
}

// addTimelineFlags adds the flags of the subcommands whose tasks take time.
func (c *config) addTimelineFlags() {
	f := c.flags
	f.StringVar(&c.svg, "gantt", "", "also draw the plan as a Gantt chart, into this SVG `file`")
	f.StringVar(&c.trace, "trace", "", "also write the plan as a trace for Perfetto, into this JSON `file`")
	f.Func("slots", "the `number` of tasks that each node runs at once (default 1)", func(text string) error {
		slots, err := cell.Notation{}.Whole(text, 1, lists.MaxSlots)
		c.lists.Cluster.Slots = int(slots)
		return err
	})
	f.Func("speeds", "in place of -nodes: a node for each of these `speeds`, as in 1,1.5,2", c.setSpeeds)
	f.Func("start", "the `date` at which the plan starts, as in 2027-03-01 or \"2027-03-01 09:00\"",
		func(text string) (err error) {
			c.lists.Start, _, err = cell.Date(text)
			return err
		})

	f.BoolVar(&c.times.Transpose, "transpose", false, "a table of times has a row for each node, not for each task")
	f.BoolFunc("node-names", "the first row of a table of times names the nodes; -node-names=false if it does not",
		optionalBool(&c.times.NodeNames))
	f.BoolFunc("task-names", "the first column of a table of times names the tasks; -task-names=false if it does not",
		optionalBool(&c.times.TaskNames))
}

func (c *config) setNodes(text string) error {
	count, err := strconv.Atoi(text)
	if err != nil {
		c.nodesFile = text
		c.lists.Cluster.Count = 0
		return nil
	}
	if count < 0 {
		return errors.New("want a count of at least 1, or a file")
	}
	c.nodesFile = ""
	c.lists.Cluster.Count = count
	return nil
}

func (c *config) setSpeeds(text string) error {
	c.lists.Cluster.Speeds = nil
	for word := range strings.SplitSeq(text, ",") {
		speed, err := cell.Notation{Decimal: '.'}.Number(strings.TrimSpace(word))
		if err != nil || speed <= 0 {
			return fmt.Errorf("it has %q, want numbers above 0, with commas between them", word)
		}
		c.lists.Cluster.Speeds = append(c.lists.Cluster.Speeds, speed)
	}
	return nil
}

// oneOf returns the parser of a flag whose value is one of some characters.
func oneOf(into *rune, allowed string) func(string) error {
	return func(text string) error {
		if text == `\t` {
			text = "\t"
		}
		if len(text) != 1 || !strings.Contains(allowed, text) {
			return fmt.Errorf("want one character of %q", allowed)
		}
		*into, _ = utf8.DecodeRuneInString(text)
		return nil
	}
}

func optionalBool(into **bool) func(string) error {
	return func(text string) error {
		value, err := strconv.ParseBool(text)
		*into = &value
		return err
	}
}
