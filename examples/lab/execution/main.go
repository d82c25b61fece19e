// Execution measures how workflows end when their estimates are wrong. It runs each graph under a [workflow.Runner] and
// under a dynamic critical-path list, with the same luck, and prints by how much the runner's makespan is longer.
//
//	execution [-sets builds,affinity] [-graphs 8] [-runs 10] [-first 0] [-tasks 80] [-policy runner] [FILE...]
//
// The files, such as recorded workflows, form one more set. A problem without nodes runs on four of speeds 1, 1.5, 2
// and 3, with 4 slots each and 12,500,000 bytes a second. Nothing depends on the clock, so the figures repeat.
//
// The list gives each ready task the slot on which it would finish first, and waits for that slot if it is busy. Noise
// is a log-normal factor with a σ of 0.3. One task in 20 is a straggler, and takes four times as long. A worker is lost
// at 20% to 60% of HEFT's makespan.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/metasched/metasched/examples/lab/internal/estimate"
	"github.com/metasched/metasched/schedule/workflow"
)

type config struct {
	graphs, runs, first uint64
	tasks               int
	policy              string
	scenarios           []string
	options             workflow.RunOptions
}

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "execution:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	var c config
	flags := flag.NewFlagSet("execution", flag.ContinueOnError)
	sets := flags.String("sets", "builds,affinity", fmt.Sprint("some of ", slices.Sorted(maps.Keys(shapes))))
	chosen := flags.String("scenarios", "exact,noise,stragglers,lost",
		fmt.Sprint("some of ", slices.Sorted(maps.Keys(scenarios))))
	flags.StringVar(&c.policy, "policy", "runner", fmt.Sprint("one of ", slices.Sorted(maps.Keys(policies))))
	flags.Uint64Var(&c.graphs, "graphs", 8, "graphs in each generated set")
	flags.Uint64Var(&c.first, "first", 0, "seed of the first graph")
	flags.Uint64Var(&c.runs, "runs", 10, "runs of each graph")
	flags.IntVar(&c.tasks, "tasks", 80, "tasks in each generated graph")
	flags.Float64Var(&c.options.Effort, "effort", 0, "the runner's Effort")
	flags.Int64Var(&c.options.Search.Evaluations, "evaluations", 0, "limit of the search for each first plan")
	if err := flags.Parse(args); err != nil {
		return err
	}
	c.scenarios = strings.Split(*chosen, ",")
	generated := strings.FieldsFunc(*sets, func(r rune) bool { return r == ',' })
	if !allIn(shapes, generated...) || !allIn(scenarios, c.scenarios...) || !allIn(policies, c.policy) {
		return errors.New("want sets, scenarios and a policy that -h lists")
	}
	if c.graphs == 0 || c.runs == 0 || c.tasks < 1 {
		return errors.New("want at least one graph, one run and one task")
	}

	fmt.Fprintf(out, "| %% over the list | %s |\n", strings.Join(c.scenarios, " | "))
	fmt.Fprintf(out, "|---|%s\n", strings.Repeat("---|", len(c.scenarios)))
	for _, name := range generated {
		var problems []workflow.Problem
		for k := range c.graphs {
			problems = append(problems, shapes[name](c.first+k, c.tasks))
		}
		if err := c.printRow(ctx, out, name, problems); err != nil {
			return err
		}
	}
	if flags.NArg() == 0 {
		return nil
	}
	problems, err := readFiles(flags.Args())
	if err != nil {
		return err
	}
	return c.printRow(ctx, out, "files", problems)
}

func allIn[V any](known map[string]V, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, found := known[name]
		return !found
	})
}

// printRow prints, for each scenario, the geometric mean of the ratios with its 95% interval. Runs of one graph are not
// independent, so each graph is one sample.
func (c config) printRow(ctx context.Context, out io.Writer, name string, problems []workflow.Problem) error {
	samples := make([][]float64, len(c.scenarios))
	for k, p := range problems {
		w, err := newWorld(ctx, p, c.first+uint64(k), c.options)
		if err != nil {
			return err
		}
		for column, scenario := range c.scenarios {
			sample, err := c.meanLogRatio(ctx, w, scenarios[scenario])
			if err != nil {
				return fmt.Errorf("%s, graph %d, %s: %w", name, k, scenario, err)
			}
			samples[column] = append(samples[column], sample)
		}
	}

	fmt.Fprintf(out, "| %s |", name)
	for _, column := range samples {
		mean := estimate.Of(column)
		ratio := math.Exp(mean.Value)
		mean.Value = 100 * (ratio - 1)
		mean.Margin *= 100 * ratio
		fmt.Fprintf(out, " %s |", mean.Text(1))
	}
	fmt.Fprintln(out)
	return nil
}

// meanLogRatio returns the mean, over the runs of a graph, of the logarithm of the policy's makespan over the list's.
func (c config) meanLogRatio(ctx context.Context, w *world, s scenario) (float64, error) {
	runs := c.runs
	if s == (scenario{}) {
		runs = 1 // all would be the same
	}

	sum := 0.0
	for seed := range runs {
		luck := s.draw(w, seed)
		baseline, err := simulate(ctx, w, luck, newList)
		if err != nil {
			return 0, err
		}
		makespan, err := simulate(ctx, w, luck, policies[c.policy])
		if err != nil {
			return 0, err
		}
		sum += math.Log(makespan.Seconds() / baseline.Seconds())
	}
	return sum / float64(runs), nil
}
