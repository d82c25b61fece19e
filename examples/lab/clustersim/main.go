// Clustersim compares the dispatcher with simple masters on a simulated cluster of 29
// unequal workers, and shows what each of its parts contributes.
//
// Usage:
//
//	clustersim [-seeds 30] [-first 1] [-jobs 90] [-gap 30s] [-polled] [-scenario paper] [-trace jobs.tsv] [-masters dispatcher,fifo]
//
// Without a trace, jobs of the MAG paper's three types arrive at random. A trace is in
// the format of https://github.com/SWIMProjectUCB/SWIM. The output depends on the
// options alone.
//
// Each worker has 4 cores, 6 map slots and 2 reduce slots. Speeds run from 0.5 to 2, and differ from what a worker
// reports by a hidden 20% or so. Three workers fail a task every 200 s, and the rest every 20,000 s. Each crashes about
// once a day, for 10 minutes. Every master meets the same cluster and the same luck, and sees only what a real one
// would. A trace names no programs, so a job's type is guessed from its bytes.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/metasched/metasched/examples/lab/internal/clustersim"
	"github.com/metasched/metasched/internal/parallel"
)

type options struct {
	seeds, jobs              int
	first                    uint64
	gap                      time.Duration
	polled                   bool
	trace, masters, scenario string
}

func main() {
	log.SetFlags(0)
	var o options
	flag.IntVar(&o.seeds, "seeds", 30, "number of clusters to simulate")
	flag.Uint64Var(&o.first, "first", 1, "first seed")
	flag.IntVar(&o.jobs, "jobs", 0, "number of jobs; 0 means 90, or all of a trace")
	flag.DurationVar(&o.gap, "gap", 0, "mean time between generated jobs; 0 means 30s")
	flag.BoolVar(&o.polled, "polled", false, "let workers pull only with a heartbeat or a report")
	flag.StringVar(&o.scenario, "scenario", "paper", fmt.Sprint("one of ", slices.Sorted(maps.Keys(scenarios))))
	flag.StringVar(&o.trace, "trace", "", "`path` of a SWIM trace to replay")
	flag.StringVar(&o.masters, "masters", everything, "masters to run; the first is compared with the rest, and no-plans+no-pheromone takes two parts out")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("clustersim: unexpected argument %q; give a trace with -trace", flag.Arg(0))
	}
	if err := run(context.Background(), os.Stdout, o); err != nil {
		log.Fatal("clustersim: ", err)
	}
}

func run(ctx context.Context, w io.Writer, o options) error {
	switch {
	case o.seeds < 2 || o.seeds > 1000:
		return fmt.Errorf("-seeds is %d, want 2 to 1000", o.seeds)
	case o.jobs < 0 || o.jobs > 100_000:
		return fmt.Errorf("-jobs is %d, want 0 to 100000", o.jobs)
	case o.gap < 0 || o.gap > time.Hour:
		return fmt.Errorf("-gap is %v, want 0 to 1h", o.gap)
	case scenarios[cmp.Or(o.scenario, "paper")] == nil:
		return fmt.Errorf("-scenario is %q, want one of %v", o.scenario, slices.Sorted(maps.Keys(scenarios)))
	case o.gap > 0 && o.trace != "":
		return errors.New("-gap is for generated jobs, and a trace has its own times")
	}
	masters, err := parseMasters(o.masters)
	if err != nil {
		return err
	}
	workload, err := o.workload()
	if err != nil {
		return err
	}
	results := make([][]clustersim.Result, len(masters))
	for k, m := range masters {
		results[k] = make([]clustersim.Result, o.seeds)
		errs := make([]error, o.seeds)
		parallel.For(runtime.GOMAXPROCS(0), o.seeds, func(i int) {
			results[k][i], errs[i] = o.simulate(ctx, m, workload, o.first+uint64(i))
		})
		for i, err := range errs {
			if err != nil {
				return fmt.Errorf("%s, seed %d: %w", m.name, o.first+uint64(i), err)
			}
		}
	}
	return report(w, masters, results)
}

func (o options) simulate(ctx context.Context, m master, workload func(uint64) []clustersim.Job, seed uint64) (clustersim.Result, error) {
	master, err := m.create(seed)
	if err != nil {
		return clustersim.Result{}, err
	}
	cluster := clustersim.PaperCluster(seed)
	cluster.Polled = o.polled
	scenarios[cmp.Or(o.scenario, "paper")](&cluster)
	return clustersim.Run(ctx, cluster, workload(seed), master, seed)
}

// workload returns the source of each seed's jobs.
func (o options) workload() (func(seed uint64) []clustersim.Job, error) {
	if o.trace == "" {
		count, gap := cmp.Or(o.jobs, 90), cmp.Or(o.gap, 30*time.Second)
		return func(seed uint64) []clustersim.Job { return clustersim.PaperJobs(seed, count, gap) }, nil
	}
	file, err := os.Open(o.trace)
	if err != nil {
		return nil, err
	}
	jobs, err := clustersim.ReadTrace(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", o.trace, err)
	}
	if o.jobs > 0 {
		jobs = jobs[:min(o.jobs, len(jobs))]
	}
	return func(uint64) []clustersim.Job { return jobs }, nil
}
