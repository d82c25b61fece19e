// Tuning compares the library's costly searches with Optuna's TPE and with random search, on 24 problems of mixed
// settings. It needs a Python that has Optuna, unless the file of -tpe already holds its results.
//
//	go run ./examples/lab/tuning -python python3 -tpe tpe.json
//
// A figure is the median regret over the seeds, as a share of TPE's after as many trials. The regret is how far the
// cost of the answer, without its noise, lies above the optimum.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
)

type settings struct {
	python, tpe string
	searches    []string
	seeds       int
	half        string
	each        bool
}

func main() {
	var s settings
	flag.StringVar(&s.python, "python", "python3", "a Python `program` that has Optuna")
	flag.StringVar(&s.tpe, "tpe", "tpe.json", "the `file` that keeps Optuna's results; missing ones are added")
	flag.IntVar(&s.seeds, "seeds", 11, "the number of seeds")
	flag.StringVar(&s.half, "half", "", "run only the problems of one half: tuning or held-out")
	flag.BoolVar(&s.each, "each", false, "print a line for each problem")
	names := flag.String("searches", "sa1,sa8,random", "some of "+strings.Join(slices.Sorted(maps.Keys(searches)), ","))
	optima := flag.Bool("optima", false, "only print the lowest costs that a long search finds")
	flag.Parse()
	s.searches = strings.Split(*names, ",")

	run := s.compare
	if *optima {
		run = printOptima
	}
	if err := run(context.Background(), os.Stdout); err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
}

// groups returns the sets of problems that the report sums up. The first has all that are run.
func (s settings) groups() ([]group, error) {
	tuning, heldOut := problems()
	groups := []group{{"all", slices.Concat(tuning, heldOut)}, {"tuning", tuning}, {"held-out", heldOut}}
	if s.half != "" {
		groups = slices.DeleteFunc(groups, func(g group) bool { return g.name != s.half })
	}
	if len(groups) == 0 {
		return nil, fmt.Errorf("-half is %q, want tuning or held-out", s.half)
	}
	noisy := slices.DeleteFunc(slices.Clone(groups[0].problems), func(p problem) bool { return p.noise == 0 })
	return append(groups, group{"noisy", noisy}), nil
}

func (s settings) compare(ctx context.Context, out io.Writer) error {
	groups, err := s.groups()
	if err != nil {
		return err
	}
	if s.seeds < 1 {
		return fmt.Errorf("-seeds is %d, want at least 1", s.seeds)
	}
	for _, name := range s.searches {
		if searches[name] == nil {
			return fmt.Errorf("there is no search %q", name)
		}
	}
	all := groups[0].problems
	tpe, err := readTPE(s.tpe)
	if err != nil {
		return err
	}
	if err := tpe.complete(ctx, s.python, s.tpe, all, s.seeds); err != nil {
		return err
	}
	if s.each {
		for _, p := range all {
			groups = append(groups, group{p.name, []problem{p}})
		}
	}
	for _, name := range s.searches {
		ours, err := runAll(ctx, searches[name], all, s.seeds)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		report(out, name, groups, ours, tpe)
	}
	return nil
}

func runAll(ctx context.Context, run search, problems []problem, seeds int) (results, error) {
	all := results{}
	for _, p := range problems {
		for seed := range uint64(seeds) {
			found, err := run(ctx, p, seed)
			if err != nil {
				return nil, fmt.Errorf("%s, seed %d: %w", p.name, seed, err)
			}
			all[p.name] = append(all[p.name], found)
		}
	}
	return all, nil
}

func printOptima(ctx context.Context, out io.Writer) error {
	for _, p := range slices.Concat(problems()) {
		lowest, err := optimum(ctx, p)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%-12s %.8g, and the benchmark has %.8g\n", p.name, lowest, p.lowest)
	}
	return nil
}
