// Workflows measures package workflow against the best known makespans.
//
//	workflows -best best-known.csv [-time 1s] [-seeds 1] [-half tune|held-out] [-change NAME] [-each] FOLDER...
//
// The CSV file has the columns file and best_known, with paths from its own folder. A .json file runs on four nodes of
// speeds 1, 1.5, 2 and 3, with 4 slots each and 12,500,000 bytes a second. A change adds one feature to every instance,
// in a way that leaves the best known makespan about as reachable as it was.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/examples/lab/internal/bestknown"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow"
	"github.com/metasched/metasched/schedule/workflow/instance"
)

var solvers = map[string]metasched.Solver{
	"default": nil, "ga": ga.Solver{}, "sa": sa.Solver{}, "ls": ls.Solver{}, "mag": hybrid.MAG{}, "acosa": hybrid.ACOSA{},
}

type config struct {
	options              metasched.Options
	seeds                uint64
	solver, half, change string
	each                 bool
	best                 bestknown.Table
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "workflows:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) (err error) {
	var c config
	flags := flag.NewFlagSet("workflows", flag.ContinueOnError)
	best := flags.String("best", "best-known.csv", "CSV `file` of the best known makespans")
	flags.DurationVar(&c.options.Time, "time", time.Second, "time limit of a run")
	flags.IntVar(&c.options.Workers, "workers", 2, "goroutines")
	flags.Uint64Var(&c.seeds, "seeds", 1, "runs for each instance")
	flags.StringVar(&c.solver, "solver", "default", fmt.Sprint("one of ", slices.Sorted(maps.Keys(solvers))))
	flags.StringVar(&c.half, "half", "", "tune for the first, third and so on of a folder's files, or held-out for the others")
	flags.StringVar(&c.change, "change", "none", fmt.Sprint("one of ", slices.Sorted(maps.Keys(changes))))
	flags.BoolVar(&c.each, "each", false, "also print a line for each run")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if _, ok := solvers[c.solver]; !ok || changes[c.change] == nil || !slices.Contains([]string{"", "tune", "held-out"}, c.half) || flags.NArg() == 0 {
		return errors.New("want folders, and a solver, a change and a half that -h lists")
	}
	if c.best, err = bestknown.Read(*best); err != nil {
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
	var runs, excess, heftExcess, gap, reached float64
	var slowest time.Duration
	for k, file := range files {
		if c.half != "" && (k%2 == 0) != (c.half == "tune") {
			continue
		}
		p, best, err := c.load(folder, file.Name())
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
		heft, err := workflow.HEFT(context.Background(), p)
		if err != nil {
			return err
		}
		for c.options.Seed = range c.seeds {
			plan, err := workflow.Solve(context.Background(), p, solvers[c.solver], c.options)
			if err != nil {
				return err
			}
			above := 100 * (plan.Objective/best - 1)
			runs, excess, heftExcess, gap = runs+1, excess+above, heftExcess+100*(heft.Objective/best-1), gap+100*plan.Gap()
			if slowest = max(slowest, plan.Stats.Elapsed); above < 1e-9 {
				reached++
			}
			if c.each {
				fmt.Fprintf(out, "  %-45s %10.3f %6.2f%%  HEFT %10.3f  bound %10.3f  %d evaluations\n", file.Name(), plan.Objective, above, heft.Objective, plan.Bound, plan.Stats.Evaluations)
			}
		}
	}
	fmt.Fprintf(out, "%s: %.2f%% above the best known, reached in %.0f of %.0f runs; HEFT %.1f%%; proven gap %.1f%%; slowest %v\n",
		filepath.Base(folder), excess/runs, reached, runs, heftExcess/runs, gap/runs, slowest.Round(time.Millisecond))
	return nil
}

func (c config) load(folder, name string) (p workflow.Problem, best float64, err error) {
	if best = c.best.Of(filepath.Join(folder, name)).Best; !(best > 0) {
		return p, 0, errors.New("it has no best known makespan")
	}
	if p, err = instance.ReadFile(filepath.Join(folder, name)); err != nil {
		return p, 0, err
	}
	if filepath.Ext(name) == ".json" {
		for _, speed := range []float64{1, 1.5, 2, 3} {
			p.Nodes = append(p.Nodes, workflow.Node{Speed: speed, Slots: 4, Bandwidth: 12_500_000})
		}
	}
	if len(p.Tasks) == 0 {
		return p, 0, errors.New("it has no tasks")
	}
	changes[c.change](&p, time.Duration(best*float64(time.Second)))
	return p, best, nil
}
