// Danf measures the energy that the loadmodel controller saves on a simulated cluster.
//
//	go run ./examples/lab/danf                  # an invented day on 16 nodes, hour by hour
//	go run ./examples/lab/danf -trace load.csv  # a recorded load, day by day
//	go run ./examples/lab/danf -nodes 1000 -unequal
//	go run ./examples/lab/danf -live 30s        # this Linux machine's load through the filter
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/metasched/metasched/internal/powersim"
	"github.com/metasched/metasched/loadmodel/procload"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "danf:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("danf", flag.ExitOnError)
	trace := flags.String("trace", "", "follow the CPU column of this CSV `file`")
	interval := flags.Duration("interval", 5*time.Minute, "the time between the trace's rows")
	var config powersim.Config
	flags.IntVar(&config.Nodes, "nodes", 16, "the number of simulated nodes")
	flags.BoolVar(&config.Unequal, "unequal", false, "simulate three kinds of node, of unequal capacity and power")
	flags.Uint64Var(&config.Seed, "seed", 0, "the seed of the simulated nodes' differences and noise")
	config.Settings.Burst = flags.Duration("burst", 6*time.Minute, "how long the controller may sit out a burst above the high mark")
	live := flags.Duration("live", 0, "watch this machine's load for this long, and simulate nothing")
	if err := flags.Parse(args); err != nil {
		return err
	}
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })

	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; a trace goes after -trace", flags.Arg(0))
	case given["live"] && len(given) > 1:
		return errors.New("-live takes no other flag")
	case given["live"] && *live < time.Second:
		return fmt.Errorf("-live is %v, want at least 1s", *live)
	case given["live"]:
		return watch(ctx, out, new(procload.Source), *live)
	case config.Nodes < 1 || config.Nodes > maxNodes:
		return fmt.Errorf("-nodes is %d, want 1 to %d", config.Nodes, maxNodes)
	case given["trace"]:
		workload, err := readWorkload(*trace, *interval)
		if err != nil {
			return err
		}
		return simulate(out, config, workload)
	case given["interval"]:
		return errors.New("-interval needs -trace")
	default:
		return simulate(out, config, powersim.Day())
	}
}

// These bound the memory of a simulation, which keeps every node and every period.
const (
	maxNodes = 100_000
	maxTrace = 366 * day
)

func readWorkload(path string, interval time.Duration) (powersim.Workload, error) {
	if interval <= 0 {
		return powersim.Workload{}, fmt.Errorf("-interval is %v, want more than 0s", interval)
	}
	file, err := os.Open(path)
	if err != nil {
		return powersim.Workload{}, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	shares, err := powersim.ReadTrace(file)
	if err != nil {
		return powersim.Workload{}, fmt.Errorf("%s: %w", path, err)
	}
	if interval > maxTrace/time.Duration(len(shares)) {
		return powersim.Workload{}, fmt.Errorf("%s: %d rows of %v are more than %d days", path, len(shares), interval, maxTrace/day)
	}
	return powersim.Series(shares, interval), nil
}
