package search

import (
	"context"
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/tabu"
)

// Default returns the best solver for the space's problem, given a bound on the makespan. It needs a warm start.
//
// Two structures have a method that is known to suit them. On any other, the methods race. So a
// problem that is nearly one of the two still goes to that method, unless another does better.
func (s *Space) Default(bound int64) metasched.Solver {
	m := s.model
	onGraph, onLists, annealed := memetic{s, true, bound}, memetic{s, false, bound}, annealing{s}
	plain := m.Weights.MakespanAlone() && s.previous == nil
	switch {
	case plain && isShop(m) && tabu.Suits(m):
		return onGraph
	case tabu.Suits(m):
		return race{onGraph, onLists, annealed}
	case plain && len(m.Machines) == 1: // a project
		return onLists
	}
	return race{onLists, annealed}
}

// isShop reports whether the tasks compete only for nodes that run one at a time.
func isShop(m *model.Model) bool {
	return !slices.ContainsFunc(m.Nodes, func(n model.Node) bool { return n.Slots > 1 }) && len(m.Shared) == 0
}

// DefaultEvaluations returns a budget that takes about a second, and less for a small problem.
func (s *Space) DefaultEvaluations() int64 {
	work := 1000.0 // of one evaluation
	for _, i := range s.model.Pending {
		t := &s.model.Tasks[i]
		work += float64(50 + 5*len(t.Parents) + 4*len(t.Machines))
	}
	for j := range s.model.Nodes {
		work += float64(10 + 20*len(s.model.Nodes[j].Calendar))
	}
	return int64(min(max(defaultWork/work, 1), evaluationsPerTask*float64(len(s.model.Pending))))
}

// A race tries each solver from the same starts, and gives the rest of the budget to the one that does best.
type race []metasched.Solver

func (r race) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	return metasched.Search(ctx, problem, options, func(run *metasched.Run) error {
		winner, lowest := r[0], math.Inf(1)
		for k, solver := range r {
			result, err := run.Sub(solver, metasched.Phase{Share: trialShare / (1 - trialShare*float64(k)), Starts: run.Starts()})
			if err != nil {
				return err
			}
			if result.Cost < lowest {
				winner, lowest = solver, result.Cost
			}
		}
		_, err := run.Sub(winner, metasched.Phase{Starts: run.Elite()})
		return err
	})
}
