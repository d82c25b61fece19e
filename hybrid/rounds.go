package hybrid

import (
	"cmp"
	"math"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
)

func hasLocalSearch(run *metasched.Run) bool { return run.Problem().NewLocalSearch != nil }

// timeLimit returns Options.Time. It does not ask a costly run, which would take the question for a plan that depends
// on its budget.
func timeLimit(run *metasched.Run) time.Duration {
	if run.Batch() > 0 {
		return 0
	}
	return run.Options().Time
}

// forImprovedAnts fills in the defaults of a colony whose ants are improved by a search. It has few rounds, so it
// must learn fast, and its ants must stray far enough that the search does not just lead them back.
func forImprovedAnts(colony aco.Solver, run *metasched.Run) aco.Solver {
	colony.Ants = cmp.Or(colony.Ants, run.Batch(), 4)
	colony.Evaporation = cmp.Or(colony.Evaporation, 0.5)
	colony.Strays = cmp.Or(colony.Strays, min(15, float64(len(run.Problem().Sizes))/3))
	return colony
}

// untilDone returns the phase of an annealing that ends by itself. It takes no share, since that would
// make a costly search start afresh with each stage of its budget.
func untilDone(run *metasched.Run) metasched.Phase {
	if run.Batch() > 0 {
		return metasched.Phase{Evaluations: math.MaxInt64}
	}
	return metasched.Phase{}
}

// startFrom returns the start of a round's annealing: the ant, unless there is none. The first round may
// be the only one, so it takes the best that is known, which may be a warm start.
func startFrom(run *metasched.Run, ant []int, round int) [][]int {
	if elite := run.Elite(); len(elite) > 0 && (ant == nil || round == 0) {
		return elite[:1]
	}
	if ant == nil {
		return nil
	}
	return [][]int{ant}
}

// found returns a phase's elite, or its least violating vector if nothing was feasible.
func found(result metasched.Result) [][]int {
	if result.LeastViolating != nil {
		return [][]int{result.LeastViolating}
	}
	return result.Elite
}

// bestOf returns the first of what a phase has found, or nil, and its cost with any penalty.
func bestOf(run *metasched.Run, result metasched.Result) (x []int, cost float64) {
	if result.LeastViolating != nil {
		return result.LeastViolating, run.Evaluate(result.LeastViolating)
	}
	return result.Best, result.Cost
}

// tooShortForAnts reports whether a colony's trails, one for each position and value, would take up much of
// a time limit.
func tooShortForAnts(problem metasched.Problem, limit time.Duration) bool {
	if problem.Evaluate != nil || problem.Costly != nil { // its evaluations take far longer
		return false
	}
	const perTrail = 200 * time.Nanosecond // to set it up and use it for some rounds
	const fewTrails = 32                   // the most for links, or for the ranges of an ordered position
	trails := 0.0
	for i, size := range problem.Sizes {
		ranges := len(problem.Ordered) > i && problem.Ordered[i] && problem.Labels == nil
		if problem.NewBuilder == nil && (problem.Link != nil || ranges) {
			size = min(size, fewTrails)
		}
		trails += float64(size)
	}
	return limit > 0 && trails*float64(perTrail) > float64(limit)
}
