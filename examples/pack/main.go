// Pack places services on nodes: those of a small cluster, or of a file that package instance reads.
//
//	go run ./examples/pack [-time 1s] [-workers N] [-seed N] [-json] [-nodes NODES.csv] [FILE]
//
// FILE is a vector-packing instance (.vbp), or with -nodes a list of pods from the cluster openb, where the aim is the
// most GPU placed. Ctrl-C prints the best plan so far.
//
// Begin with cluster.go, which builds a problem, and report.go, which reads a plan.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/place/instance"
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
	options := metasched.Options{Progress: progress(log)}
	flags := flag.NewFlagSet("pack", flag.ContinueOnError)
	flags.SetOutput(log)
	flags.DurationVar(&options.Time, "time", time.Second,
		"time limit; 0 for a fixed budget, with which a seed always gives the same plan")
	flags.IntVar(&options.Workers, "workers", runtime.GOMAXPROCS(0), "goroutines")
	flags.Uint64Var(&options.Seed, "seed", 0, "random seed")
	asJSON := flags.Bool("json", false, "print the plan as JSON")
	nodes := flags.String("nodes", "", "CSV `file` of openb's nodes, for a list of its pods")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 1 {
		return fmt.Errorf("%q follows the file, want one file, and the flags before it", flags.Arg(1))
	}
	problem, negative, err := load(flags.Arg(0), *nodes)
	if err != nil {
		return err
	}

	// A nil solver is the default. A search that is interrupted still returns its best plan.
	plan, err := place.Solve(ctx, problem, nil, options)
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	if len(negative) > 0 {
		plan.Bound = boundByTotals(problem, negative)
	}
	if *asJSON {
		return writeJSON(out, plan)
	}
	return writeText(out, problem, plan)
}

func load(path, nodes string) (p place.Problem, negative map[string]int64, err error) {
	switch {
	case path == "" && nodes != "":
		return p, nil, errors.New("-nodes has no list of pods, want that as the last argument")
	case path == "":
		return cluster(), nil, nil
	case nodes == "":
		err = open(path, func(r io.Reader) (err error) { p, negative, err = instance.ReadVectorPacking(r); return err })
		if err != nil && strings.EqualFold(filepath.Ext(path), ".csv") {
			err = fmt.Errorf("%w; a list of pods needs -nodes", err)
		}
		return p, negative, err
	}
	err = errors.Join(
		open(nodes, func(r io.Reader) (err error) { p.Nodes, err = instance.ReadOpenbNodes(r); return err }),
		open(path, func(r io.Reader) (err error) { p.Tasks, err = instance.ReadOpenbPods(r); return err }),
	)
	return p, nil, err
}

// boundByTotals is for a file with demands below 0, which the plan's own bound has taken as 0.
func boundByTotals(p place.Problem, negative map[string]int64) (nodes float64) {
	for _, node := range p.Nodes[:min(len(p.Nodes), 1)] {
		for resource, capacity := range node.Capacity {
			total := float64(negative[resource])
			for _, t := range p.Tasks {
				total += float64(t.Demand[resource])
			}
			nodes = max(nodes, math.Ceil(total/float64(max(capacity, 1))))
		}
	}
	return nodes
}

func open(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	if err := errors.Join(read(file), file.Close()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// progress prints a line every few seconds, so a short run prints none.
func progress(log io.Writer) func(metasched.Stats) {
	const interval = 2500 * time.Millisecond
	next := interval
	return func(stats metasched.Stats) {
		if stats.Elapsed >= next && stats.Stop == 0 {
			next = stats.Elapsed + interval
			fmt.Fprintf(log, "%4.0f s: the best cost is %.10g, after %d steps\n", stats.Elapsed.Seconds(), stats.Cost,
				stats.Evaluations)
		}
	}
}
