package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

type options struct {
	connect  connector
	settings loadmodel.Settings
	period   time.Duration
	handler  slog.Handler

	act, wakeOnExit bool
	exitTimeout     time.Duration
}

// A connector reaches a cluster, and changes nothing.
type connector func() (cluster, error)

// systems has, for each subcommand, the func that declares its flags.
var systems = map[string]func(*flag.FlagSet) connector{"slurm": slurmFlags, "hadoop": hadoopFlags}

const usage = `Usage: powersave slurm [flags]
       powersave hadoop -exclude-file FILE [flags]

Puts spare nodes to sleep, and wakes them as load returns. Without -act it only logs what it would do.
Add -h after slurm or hadoop for the flags.
`

func parseFlags(args []string, stderr io.Writer) (options, error) {
	if len(args) > 0 && slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		fmt.Fprint(stderr, usage)
		return options{}, flag.ErrHelp
	}
	if len(args) == 0 || systems[args[0]] == nil {
		return options{}, errors.New("want slurm or hadoop as the first argument; try -h")
	}
	flags := flag.NewFlagSet("powersave "+args[0], flag.ContinueOnError)
	flags.SetOutput(io.Discard) // or one line of error would be lost in a page of help
	o := options{connect: systems[args[0]](flags), period: 10 * time.Second, exitTimeout: 10 * time.Minute}
	flags.BoolVar(&o.act, "act", false, "carry out the decisions; without it nothing is changed")
	flags.BoolVar(&o.wakeOnExit, "wake-on-exit", false,
		"with -act, wake the nodes that this run put to sleep before exiting")
	positive(flags, &o.exitTimeout, time.ParseDuration, "exit-timeout",
		"longest `time` that -wake-on-exit waits (default 10m)")
	positive(flags, &o.period, time.ParseDuration, "period", "`time` from one decision to the next (default 10s)")
	format := flags.String("log", "text", "`format` of the log: text or json")
	settingsFlags(flags, &o.settings)

	err := flags.Parse(args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(stderr)
		flags.Usage()
		return o, err
	case err != nil:
		return o, fmt.Errorf("%w; try -h", err)
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag; try -h", flags.Arg(0))
	case *format == "text":
		o.handler = slog.NewTextHandler(stderr, nil)
	case *format == "json":
		o.handler = slog.NewJSONHandler(stderr, nil)
	default:
		return o, fmt.Errorf("-log is %q, want text or json", *format)
	}
	if _, err := loadmodel.NewController(o.settings); err != nil {
		return o, errors.New(fieldsAsFlags.Replace(err.Error()))
	}
	return o, nil
}

type quantity interface{ int | float64 | time.Duration }

// positive declares a flag that refuses 0, which the library would take for the default.
func positive[T quantity](flags *flag.FlagSet, field *T, parse func(string) (T, error), name, usage string) {
	flags.Func(name, usage, func(text string) error {
		value, err := parse(text)
		if err == nil && value <= 0 {
			return errors.New("want more than 0")
		}
		*field = value
		return err
	})
}

func optional[T quantity](flags *flag.FlagSet, field **T, parse func(string) (T, error), name, usage string) {
	flags.Func(name, usage, func(text string) error {
		value, err := parse(text)
		*field = &value
		return err
	})
}

// list declares a flag that may be repeated, and takes names with commas between.
func list(flags *flag.FlagSet, field *[]string, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			*field = append(*field, strings.TrimSpace(item))
		}
		return nil
	})
}
