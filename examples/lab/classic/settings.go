package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/examples/lab/internal/ablation"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/sa"
)

// settings is the command line, checked.
type settings struct {
	files       []string
	solvers     []ablation.Variant
	options     metasched.Options
	seeds       int
	plain, json bool
	records     string
}

func solvers() []ablation.Variant {
	return append([]ablation.Variant{
		{Name: "ga", Solver: ga.Solver{}}, {Name: "aco", Solver: aco.Solver{}}, {Name: "sa", Solver: sa.Solver{}},
		{Name: "mag", Solver: hybrid.MAG{}}, {Name: "acosa", Solver: hybrid.ACOSA{}},
	}, ablation.Variants()...)
}

func parseSettings(args []string, stderr io.Writer) (*settings, error) {
	var s settings
	var known []string
	for _, solver := range solvers() {
		known = append(known, solver.Name)
	}
	flags := flag.NewFlagSet("classic", flag.ContinueOnError)
	flags.SetOutput(stderr)
	names := flags.String("solver", "sa", "`list` of "+strings.Join(known, ", "))
	flags.DurationVar(&s.options.Time, "time", 0, "time limit of a run (default 1s, unless -evaluations is set)")
	flags.Int64Var(&s.options.Evaluations, "evaluations", 0, "limit on a run's evaluations")
	flags.IntVar(&s.options.Workers, "workers", 2, "goroutines of a solver")
	flags.Uint64Var(&s.options.Seed, "seed", 1, "seed of the first run")
	flags.IntVar(&s.seeds, "seeds", 5, "runs for each file and solver, in a table")
	flags.BoolVar(&s.plain, "plain", false, "give solvers only Cost, Shape and Violation")
	flags.BoolVar(&s.json, "json", false, "make one run on one file, and print its cost and its best vector")
	flags.StringVar(&s.records, "records", "", "CSV `file` with the columns file and best_known")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if s.files = flags.Args(); s.options.Time == 0 && s.options.Evaluations == 0 {
		s.options.Time = time.Second
	}
	for name := range strings.SplitSeq(*names, ",") {
		k := slices.Index(known, strings.TrimSpace(name))
		if k < 0 {
			return nil, fmt.Errorf("-solver has %q, want some of %s", name, strings.Join(known, ", "))
		}
		s.solvers = append(s.solvers, solvers()[k])
	}
	const mostSeeds = 10_000
	switch {
	case len(s.files) == 0:
		return nil, errors.New("no files: name some that end in .tsp, .qap, .fsp or .gap (-h lists the flags)")
	case slices.ContainsFunc(s.files, func(file string) bool { return strings.HasPrefix(file, "-") }):
		return nil, errors.New("a flag follows a file: put the flags first")
	case s.json && len(s.files)+len(s.solvers) > 2:
		return nil, errors.New("-json takes one solver and one file")
	case s.seeds < 1 || s.seeds > mostSeeds:
		return nil, fmt.Errorf("-seeds is %d, want 1 to %d", s.seeds, mostSeeds)
	}
	return &s, s.options.Validate()
}

// load reads a file's problem, without its accelerators if -plain is set.
func (s *settings) load(file string) (metasched.Problem, error) {
	problem, err := readProblem(file)
	if s.plain {
		problem.NewWalker, problem.NewBuilder = nil, nil
	}
	return problem, err
}
