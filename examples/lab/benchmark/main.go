// Benchmark measures how close schedulers come to the shortest makespan in a given time.
//
// Usage:
//
//	benchmark [flags] [folder or file ...]
//
// Files hold times in seconds, in any form that package etc reads; -families adds
// generated instances. Every solver runs on every instance, with every budget and
// seed, one run at a time. The program prints tables, and writes benchmark.csv, with a
// row for each run, and benchmark.png, which plots gap against time, or for the sweep the
// worst cases against the tasks for each node. After an interrupt it reports the instances
// that it finished.
//
//	benchmark -budgets 10ms,1s -records records.csv instances/braun
//	benchmark -families integer -budgets 1s -highs-budgets 60s
//	benchmark -families identical:3000x12 -budgets 10ms -solvers default
//	benchmark -families sweep -budgets 1s,5s -seeds 1 -solvers default,capped
//
// A gap is measured from the instance's LP bound if -records gives one, and otherwise
// from the best bound that any run proved. Its 95% confidence interval is over the
// seeds, each of which gives one mean over the instances. Times include the set-up.
// Memory is the most that the Go runtime held, the instance included.
//
// The records are a CSV file with the columns file, lp_bound and best_known. A row
// belongs to the instance whose path ends in its file, and an empty cell means unknown.
//
// The family sweep is 120 instances of many shapes, made to find those on which a solver does badly.
//
// The solver capped is the default one with long pairs of task and node ruled out by hand.
// The solver highs is the MIP solver HiGHS (https://highs.dev), which must be on the PATH.
//
// The sweep has 120 instances of up to 4,096 tasks on 8 to 256 nodes. It crosses consistent and inconsistent times,
// several ranges and tails, and 2 to 100 tasks a node. HiGHS runs if its program is on the PATH. It gets the usual
// assignment model and a tolerance of 0, and is not charged for the writing of the model.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		log.Fatal("benchmark: ", err)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s, err := parseSettings(args, stderr)
	if err != nil {
		return err
	}
	instances, err := s.instances()
	if err != nil {
		return err
	}
	for _, folder := range []string{s.out, s.save} {
		if folder == "" {
			continue
		}
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}

	results, err := s.measureAll(ctx, instances, stderr)
	if len(results) == 0 {
		return err
	}
	// The files come first, so that a closed pipe does not lose the measurements.
	table, picture := filepath.Join(s.out, "benchmark.csv"), filepath.Join(s.out, "benchmark.png")
	writeErr := errors.Join(s.writeCSV(table, results), s.plot(picture, results))
	s.report(stdout, results)
	if writeErr == nil {
		fmt.Fprintf(stdout, "\nWrote %s and %s.\n", table, picture)
	}
	return errors.Join(err, writeErr)
}
