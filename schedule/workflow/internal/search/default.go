package search

import (
	"context"

	"github.com/metasched/metasched"
)

// A method is a solver with the operators that it is to use.
type method struct {
	solver metasched.Solver
	operators
}

func (m method) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	p.NewLocalSearch = m.newLocalSearch
	p.Crossover = m.crossover
	p.Repair = nil // the local searches justify, and the walker needs none
	return m.solver.Solve(ctx, p, o)
}

func (s *Space) makespanAlone() bool { return s.model.Weights.MakespanAlone() && s.previous == nil }

// isProject reports whether the only choice is the order of the tasks, and the only aim the makespan.
func (s *Space) isProject() bool { return s.makespanAlone() && len(s.model.Machines) == 1 }

// DefaultEvaluations returns a budget that takes about a second, and less for a small problem.
func (s *Space) DefaultEvaluations() int64 {
	work := 1000.0 // of one evaluation
	for _, i := range s.model.Pending {
		t := &s.model.Tasks[i]
		work += float64(50 + 5*len(t.Parents) + 4*len(t.Machines))
	}
	work += float64(10 * len(s.model.Nodes))
	if s.model.HasBreaks() {
		work *= breaksFactor
	}
	return int64(min(max(defaultWork/work, 1), evaluationsPerTask*float64(len(s.model.Pending))))
}
