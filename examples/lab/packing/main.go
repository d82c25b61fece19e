// Packing measures package place on vector-packing instances whose optimum is proven.
//
//	packing -best best-known.csv [-time 1s] [-seed N] [-half tune|held-out] [-each] FOLDER...
//
// The CSV file has the columns file, lower_bound, best_known and best_heuristic, with paths from its own folder.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/examples/lab/internal/bestknown"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/place/instance"
)

type config struct {
	options metasched.Options
	half    string
	each    bool
	records bestknown.Table
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "packing:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) (err error) {
	var c config
	flags := flag.NewFlagSet("packing", flag.ContinueOnError)
	best := flags.String("best", "best-known.csv", "CSV `file` of the bounds and the best known results")
	flags.DurationVar(&c.options.Time, "time", time.Second, "time limit of a run")
	flags.IntVar(&c.options.Workers, "workers", 2, "goroutines")
	flags.Uint64Var(&c.options.Seed, "seed", 0, "random seed")
	flags.StringVar(&c.half, "half", "", "tune for the first, third and so on of a folder's files, or held-out for the others")
	flags.BoolVar(&c.each, "each", false, "also print a line for each run")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if !slices.Contains([]string{"", "tune", "held-out"}, c.half) || flags.NArg() == 0 {
		return errors.New("want folders, and a half that -h lists")
	}
	if c.records, err = bestknown.Read(*best); err != nil {
		return err
	}
	for _, folder := range flags.Args() {
		if err := c.measure(folder, out); err != nil {
			return err
		}
	}
	return nil
}

// measure prints a folder's means, in percent.
func (c config) measure(folder string, out io.Writer) error {
	files, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var runs, excess, greedyExcess, publishedExcess, reached float64
	for k, file := range files {
		path := filepath.Join(folder, file.Name())
		record := c.records.Of(path)
		if c.half != "" && (k%2 == 0) != (c.half == "tune") || record.Best == 0 || record.Bound != record.Best {
			continue
		}
		greedy, plan, err := c.solve(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		above := func(nodes float64) float64 { return 100 * (nodes/record.Best - 1) }
		runs, excess, greedyExcess, publishedExcess = runs+1, excess+above(plan.Objective), greedyExcess+above(greedy.Objective), publishedExcess+above(record.Heuristic)
		if plan.Objective == record.Best {
			reached++
		}
		if c.each {
			fmt.Fprintf(out, "  %-24s %4.0f, optimum %4.0f, best fit %4.0f, bound %4.0f\n", file.Name(), plan.Objective, record.Best, greedy.Objective, plan.Bound)
		}
	}
	fmt.Fprintf(out, "%s: %.2f%% above the optimum, reached in %.0f of %.0f runs; best fit %.1f%%; the best published heuristic %.1f%%\n",
		filepath.Base(folder), excess/runs, reached, runs, greedyExcess/runs, publishedExcess/runs)
	return nil
}

func (c config) solve(path string) (greedy, plan place.Plan, err error) {
	file, err := os.Open(path)
	if err != nil {
		return greedy, plan, err
	}
	p, _, err := instance.ReadVectorPacking(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return greedy, plan, err
	}
	if greedy, err = place.BestFit(context.Background(), p); err == nil {
		plan, err = place.Solve(context.Background(), p, nil, c.options)
	}
	return greedy, plan, err
}
