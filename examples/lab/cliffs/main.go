// Cliffs looks for kinds of workflow on which the default solver falls behind. It draws problems that cross the shape
// of the graph, the objective and four features, and gives each solver the same time.
//
//	cliffs [-problems 72] [-first 1] [-time 1s] [-cpsat "python cpsat.py"]
//
// The rivals are plain annealing of one task at a time, and CP-SAT, which cpsat.py runs with OR-Tools.
// Its plans are checked by workflow.Evaluate.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "cliffs:", err)
		os.Exit(1)
	}
}

// A rival returns the objective that it reaches, or +Inf if it finds no plan.
type rival struct {
	name  string
	solve func(context.Context, workflow.Problem, metasched.Options) (float64, error)
	leads []float64 // by how much it is ahead of the default on each problem for which it has a plan, in percent
}

func run(ctx context.Context, args []string, out io.Writer) error {
	var options metasched.Options
	flags := flag.NewFlagSet("cliffs", flag.ContinueOnError)
	count := flags.Int("problems", 72, "number of problems; every 18 cross all shapes and objectives")
	first := flags.Int("first", 1, "number of the first problem, which is also its seed")
	flags.DurationVar(&options.Time, "time", time.Second, "time limit of a run")
	flags.Int64Var(&options.Evaluations, "evaluations", 0, "limit of a run, which is repeatable with -time 0")
	flags.IntVar(&options.Workers, "workers", 2, "threads of each solver")
	command := flags.String("cpsat", "", "`command` that runs cpsat.py; without it CP-SAT is left out")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *count < 1 || *first < 0 || flags.NArg() > 0 {
		return errors.New("want only flags, with -problems of at least 1 and -first of at least 0")
	}
	rivals := []*rival{{name: "annealing", solve: anneal}}
	if words := strings.Fields(*command); len(words) > 0 {
		rivals = append(rivals, &rival{name: "CP-SAT", solve: cpSAT(words)})
	}

	for number := *first; number < *first+*count; number++ {
		if err := race(ctx, number, rivals, options, out); err != nil {
			return fmt.Errorf("problem %d: %w", number, err)
		}
	}
	for _, r := range rivals {
		r.summarise(out)
	}
	return nil
}

func race(ctx context.Context, number int, rivals []*rival, options metasched.Options, out io.Writer) error {
	p, name := generate(number)
	plan, err := workflow.Solve(ctx, p, nil, options)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%4d %-72s %9.0f", number, name, plan.Objective)
	for _, r := range rivals {
		objective, err := r.solve(ctx, p, options)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		fmt.Fprintf(out, "  %s %9.0f", r.name, objective)
		if !math.IsInf(objective, 1) {
			r.leads = append(r.leads, 100*(plan.Objective/objective-1))
		}
	}
	fmt.Fprintln(out)
	return nil
}

func (r *rival) summarise(out io.Writer) {
	if len(r.leads) == 0 {
		fmt.Fprintf(out, "%s found no plan\n", r.name)
		return
	}
	ahead := slices.DeleteFunc(slices.Clone(r.leads), func(lead float64) bool { return lead <= 0 })
	fmt.Fprintf(out, "default over %s: mean %+.1f%%, worst %+.1f%%, behind on %d of the %d where that has a plan\n",
		r.name, stat.Mean(r.leads, nil), slices.Max(r.leads), len(ahead), len(r.leads))
}
