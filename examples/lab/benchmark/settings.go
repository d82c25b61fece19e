package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// settings is the command line, checked.
type settings struct {
	paths, families []string
	draws           int
	familySeed      uint64
	records         string

	entries []entry
	workers int

	each      bool
	out, save string
}

// An entry is a solver with a budget: one row of a table.
type entry struct {
	solver
	budget time.Duration // 0 for a heuristic
	seeds  int
}

const mostCount = 10_000

func parseSettings(args []string, stderr io.Writer) (*settings, error) {
	var s settings
	flags := flag.NewFlagSet("benchmark", flag.ContinueOnError)
	flags.SetOutput(stderr)
	usual := "default,minmin"
	if _, err := exec.LookPath(highsName); err == nil {
		usual += "," + highsName
	}
	names := flags.String("solvers", usual, "`list` of "+solverNames())
	budgets := flags.String("budgets", "10ms,100ms", "`list` of time limits")
	seeds := flags.Int("seeds", 5, "runs for each instance, solver and budget")
	highsBudgets := flags.String("highs-budgets", "10s", "`list` of time limits for highs")
	highsSeeds := flags.Int("highs-seeds", 1, "runs of highs for each instance and budget")
	families := flags.String("families", "", "`list` of "+familyNames()+"; a size may follow, as in identical:3000x12")
	flags.IntVar(&s.draws, "draws", 1, "instances for each family and size")
	flags.Uint64Var(&s.familySeed, "family-seed", 1, "seed of a family's first instance")
	flags.StringVar(&s.records, "records", "", "CSV `file` with the columns file, lp_bound and best_known")
	flags.IntVar(&s.workers, "workers", 2, "goroutines of a solver, and threads of highs")
	flags.BoolVar(&s.each, "each", false, "also print a row for each instance")
	flags.StringVar(&s.out, "out", "out", "`folder` for benchmark.csv and benchmark.png")
	flags.StringVar(&s.save, "save", "", "`folder` for the schedules that beat a best known makespan")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	s.paths, s.families = flags.Args(), splitList(*families)

	ours, oursErr := parseBudgets("-budgets", *budgets)
	theirs, theirsErr := parseBudgets("-highs-budgets", *highsBudgets)
	if err := errors.Join(oursErr, theirsErr, checkCount("-seeds", *seeds), checkCount("-highs-seeds", *highsSeeds),
		checkCount("-draws", s.draws), checkCount("-workers", s.workers)); err != nil {
		return nil, err
	}
	for _, name := range splitList(*names) {
		chosen, err := findSolver(name)
		if err != nil {
			return nil, err
		}
		limits, count := ours, *seeds
		switch {
		case name == highsName:
			limits, count = theirs, *highsSeeds
		case chosen.heuristic:
			limits, count = []time.Duration{0}, 1
		}
		for _, limit := range limits {
			s.entries = append(s.entries, entry{chosen, limit, count})
		}
	}

	switch {
	case len(s.entries) == 0:
		return nil, fmt.Errorf("-solvers is empty, want some of %s", solverNames())
	case len(s.paths)+len(s.families) == 0:
		return nil, errors.New("no instances: name folders or files, or set -families (-h lists the flags)")
	case s.save != "" && s.records == "":
		return nil, errors.New("-save needs -records, which gives the makespans to beat")
	}
	return &s, nil
}

// splitList returns the distinct items of a comma-separated list, in order.
func splitList(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

func parseBudgets(name, list string) ([]time.Duration, error) {
	var budgets []time.Duration
	for _, item := range splitList(list) {
		budget, err := time.ParseDuration(item)
		if err != nil || budget <= 0 {
			return nil, fmt.Errorf("%s has %q, want a time above 0 such as 100ms", name, item)
		}
		budgets = append(budgets, budget)
	}
	if len(budgets) == 0 {
		return nil, fmt.Errorf("%s is empty, want times such as 10ms,1s", name)
	}
	slices.Sort(budgets)
	return slices.Compact(budgets), nil
}

func checkCount(name string, count int) error {
	if count < 1 || count > mostCount {
		return fmt.Errorf("%s is %d, want 1 to %d", name, count, mostCount)
	}
	return nil
}
