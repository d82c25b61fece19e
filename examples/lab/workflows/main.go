// Workflows measures package workflow against the best known objectives.
//
//	workflows -best best-known.csv [-time 1s] [-seeds 1] [-half tune|held-out] [-change NAME] [-each] PATH...
//
// A path is a file or a folder of them: those of package instance, Cicirello's problems of tardiness with
// set-ups (.instance), or the OR-Library's wt100.txt, with wtbest100b.txt beside it.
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

	"gonum.org/v1/gonum/stat"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/examples/lab/internal/bestknown"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow"
)

var solvers = map[string]metasched.Solver{
	"default": nil, "ga": ga.Solver{}, "sa": sa.Solver{}, "ls": ls.Solver{},
	"mag": hybrid.MAG{}, "acosa": hybrid.ACOSA{},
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
	flags.Int64Var(&c.options.Evaluations, "evaluations", 0, "limit of a run, which is repeatable with -time 0")
	flags.IntVar(&c.options.Workers, "workers", 2, "goroutines")
	flags.Uint64Var(&c.seeds, "seeds", 1, "runs for each instance")
	flags.StringVar(&c.solver, "solver", "default", fmt.Sprint("one of ", slices.Sorted(maps.Keys(solvers))))
	flags.StringVar(&c.half, "half", "", "tune for the first, third and so on of a set, or held-out for the others")
	flags.StringVar(&c.change, "change", "none", fmt.Sprint("one of ", slices.Sorted(maps.Keys(changes))))
	flags.BoolVar(&c.each, "each", false, "also print a line for each run")
	if err := flags.Parse(args); err != nil {
		return err
	}
	_, knownSolver := solvers[c.solver]
	knownHalf := slices.Contains([]string{"", "tune", "held-out"}, c.half)
	if !knownSolver || !knownHalf || changes[c.change] == nil || flags.NArg() == 0 {
		return errors.New("want files or folders, and a solver, a change and a half that -h lists")
	}
	if c.best, err = bestknown.Read(*best); err != nil {
		return err
	}
	for _, path := range flags.Args() {
		if err := c.measure(path, out); err != nil {
			return err
		}
	}
	return nil
}

// measure prints a set's figures, in percent.
func (c config) measure(path string, out io.Writer) error {
	set, err := readSet(path, c.best)
	if err != nil {
		return err
	}
	var excess, heftExcess, gaps []float64
	var slowest time.Duration
	for k, b := range set {
		inHalf := c.half == "" || (k%2 == 0) == (c.half == "tune")
		if !inHalf {
			continue
		}
		changes[c.change](&b.problem, time.Duration(b.best*float64(time.Second)))
		heft, err := workflow.HEFT(context.Background(), b.problem)
		if err != nil && !errors.Is(err, metasched.ErrInfeasible) {
			return fmt.Errorf("%s: %w", b.name, err)
		} else if err == nil {
			heftExcess = append(heftExcess, 100*(heft.Objective/b.best-1))
		}
		for c.options.Seed = range c.seeds {
			plan, err := workflow.Solve(context.Background(), b.problem, solvers[c.solver], c.options)
			if err != nil {
				return fmt.Errorf("%s: %w", b.name, err)
			}
			above := 100 * (plan.Objective/b.best - 1)
			excess = append(excess, above)
			gaps = append(gaps, 100*plan.Gap())
			slowest = max(slowest, plan.Stats.Elapsed)
			if c.each {
				fmt.Fprintf(out, "  %-45s %10.3f %6.2f%%  HEFT %10.3f  bound %10.3f  %d evaluations\n",
					b.name, plan.Objective, above, heft.Objective, plan.Bound, plan.Stats.Evaluations)
			}
		}
	}
	if len(excess) == 0 {
		return fmt.Errorf("%s: there is nothing to run", path)
	}
	slices.Sort(excess)
	slices.Sort(gaps)
	reached, _ := slices.BinarySearch(excess, 1e-6)
	fmt.Fprintf(out, "%s: %.2f%% above the best known, reached in %d of %d runs; worst %.2f%%; HEFT %.1f%%; ",
		filepath.Base(path), stat.Mean(excess, nil), reached, len(excess), slices.Max(excess),
		stat.Mean(heftExcess, nil))
	fmt.Fprintf(out, "proven gap %.1f%%, median %.1f%%; slowest %v\n",
		stat.Mean(gaps, nil), gaps[len(gaps)/2], slowest.Round(time.Millisecond))
	return nil
}
