package hybrid

import (
	"cmp"
	"math"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
)

func hasLocalSearch(run *metasched.Run) bool { return run.Problem().NewLocalSearch != nil }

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
	if best := run.Best(); best != nil && (ant == nil || round == 0) {
		return [][]int{best}
	}
	if ant == nil {
		return nil
	}
	return [][]int{ant}
}

// tooShortForAnts reports whether a colony's trails, one for each position and value, would take up much of
// a time limit.
func tooShortForAnts(run *metasched.Run) bool {
	if run.Batch() > 0 { // its evaluations take far longer
		return false
	}
	const perTrail = 200 * time.Nanosecond // to set it up and use it for some rounds
	limit := run.Options().Time
	trails := 0.0
	for _, size := range run.Problem().Sizes {
		trails += float64(size)
	}
	return limit > 0 && trails*float64(perTrail) > float64(limit)
}
