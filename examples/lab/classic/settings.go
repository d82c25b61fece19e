package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/examples/lab/internal/ablation"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/sa"
)

// settings is the command line, checked.
type settings struct {
	files       []string
	solvers     []ablation.Variant
	options     metasched.Options
	seeds       int
	plain, json bool
	colours     int
	records     map[string]float64 // the best known costs, by the names of their files
}

func solvers() []ablation.Variant {
	return append([]ablation.Variant{
		{Name: "ga", Solver: ga.Solver{}}, {Name: "aco", Solver: aco.Solver{}}, {Name: "sa", Solver: sa.Solver{}},
		{Name: "mag", Solver: hybrid.MAG{}}, {Name: "acosa", Solver: hybrid.ACOSA{}}, {Name: "ls", Solver: ls.Solver{}},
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
	flags.IntVar(&s.colours, "colours", 0, "colours for a graph (default its best known number)")
	records := flags.String("records", "", "CSV `file` with the columns file and best_known")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	s.files = flags.Args()
	if s.options.Time == 0 && s.options.Evaluations == 0 {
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
		return nil, fmt.Errorf("no files: name some that end in %s (-h lists the flags)", suffixes)
	case slices.ContainsFunc(s.files, func(file string) bool { return strings.HasPrefix(file, "-") }):
		return nil, errors.New("a flag follows a file: put the flags first")
	case s.json && len(s.files)+len(s.solvers) > 2:
		return nil, errors.New("-json takes one solver and one file")
	case s.seeds < 1 || s.seeds > mostSeeds:
		return nil, fmt.Errorf("-seeds is %d, want 1 to %d", s.seeds, mostSeeds)
	}
	var err error
	s.records, err = readRecords(*records)
	return &s, cmp.Or(s.options.Validate(), err)
}

// load reads a file's problem, without its accelerators if -plain is set.
func (s *settings) load(file string) (metasched.Problem, error) {
	problem, err := readProblem(file, cmp.Or(s.colours, int(s.records[filepath.Base(file)])))
	if s.plain {
		problem = metasched.Problem{
			Sizes:     problem.Sizes,
			Shape:     problem.Shape,
			Cost:      problem.Cost,
			Violation: problem.Violation,
		}
	}
	return problem, err
}
