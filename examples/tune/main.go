// Tune finds good settings for a service whose every trial is slow, and may crash. Kill it at any moment and run it
// again: it loses no finished trial. A second run with more -trials goes on where the first ended.
//
//	go run ./examples/tune -journal tune.journal
//
// Other ranges need another journal, and can start from the trials of the first:
//
//	go run ./examples/tune -journal wider.journal -from tune.journal -threads 128
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/signal"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/tune"
)

type flags struct {
	journal, from    string
	trials           int64
	workers, threads int
}

// newSpace names the settings. Where doubling one matters as much at the low end as at the high, it gets a log scale.
func newSpace(f flags) (*tune.Space, error) {
	settings := []tune.Setting{
		tune.LogInt("threads", 1, f.threads),
		tune.LogInt("batch", 1, 32),
		tune.Real("lingerMs", 0, 16),
		tune.Log("cacheMB", 8, 1024),
		tune.LogInt("connections", 2, 64),
		tune.Choice("codec", "none", "lz4", "zstd", "gzip"),
	}
	if f.from == "" {
		return tune.NewSpace(settings)
	}
	known, err := tune.ReadJournal(f.from)
	if err != nil {
		return nil, err
	}
	return tune.NewSpace(settings, known...)
}

// trial is called by all the workers at once.
func trial(ctx context.Context, v tune.Values) (float64, error) {
	return loadTest(ctx, config{
		threads:     v.Int("threads"),
		batch:       v.Int("batch"),
		lingerMs:    v.Float("lingerMs"),
		cacheMB:     v.Float("cacheMB"),
		connections: v.Int("connections"),
		codec:       v.Choice("codec"),
	})
}

func search(ctx context.Context, f flags, out io.Writer) error {
	space, err := newSpace(f)
	if err != nil {
		return err
	}
	problem := space.Problem(trial, metasched.Costly{
		Journal: f.journal,
		// The journal is refused under another name. Change it when the load test changes.
		Name: "p99 latency, load test 2",
		// A trial that fails twice is infeasible. Without this, the first failure would end the search.
		Attempts: 2,
		// A worker gets its next trial as soon as it is free. Without this, every run would give the same answer, but
		// each round of trials would wait for its slowest.
		Async: true,
	})

	options := metasched.Options{Evaluations: f.trials, Workers: f.workers, Progress: showGains(out)}
	result, err := sa.Solver{}.Solve(ctx, problem, options)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d trials, %d from the journal, %d crashed\n",
		result.Evaluations, result.Replayed, result.Failures)
	fmt.Fprintf(out, "a p99 of %.2f ms with %v\n", result.Cost, space.Decode(result.Best))
	return nil
}

// showGains returns a func that prints a line for each better cost.
func showGains(out io.Writer) func(metasched.Stats) {
	shown := math.Inf(1)
	return func(s metasched.Stats) {
		if s.Cost < shown {
			shown = s.Cost
			fmt.Fprintf(out, "%8.2f ms after %d trials\n", s.Cost, s.Evaluations)
		}
	}
}

func main() {
	var f flags
	flag.StringVar(&f.journal, "journal", "", "the `file` that keeps finished trials, for a later run to resume from")
	flag.StringVar(&f.from, "from", "", "the journal `file` of another search, whose trials to start from")
	flag.Int64Var(&f.trials, "trials", 100, "the number of trials")
	flag.IntVar(&f.workers, "workers", 8, "the number of trials that run at once")
	flag.IntVar(&f.threads, "threads", 64, "the most threads to try")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 || f.trials < 1 {
		log.Fatal("usage: tune [-journal FILE] [-from FILE] [-trials N] [-workers N] [-threads N], with N at least 1")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := search(ctx, f, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
