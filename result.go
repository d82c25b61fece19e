package metasched

import (
	"fmt"
	"time"
)

// A Result is the outcome of a search. It shares no memory with anything else.
// It is zero if the search could not begin.
type Result struct {
	_ [0]func()

	// Best is the vector with the lowest cost, or nil if none was feasible.
	Best []int

	// Elite holds the best distinct feasible vectors that were scored, best
	// first. It can serve as the next search's [Options.Starts].
	Elite [][]int

	// EliteCosts holds the cost of each vector of Elite.
	EliteCosts []float64

	// LeastViolating comes with [ErrInfeasible], or with any other end before a vector was feasible. It is the
	// vector that came nearest, and Stats.Violation tells how near. Of several such it is the cheapest, or in a costly
	// search the first. It shows which constraints are hard to keep, and can be the next search's warm start. It is nil
	// if there is a Best, or no [Problem.Violation].
	LeastViolating []int `json:",omitzero"`

	leastViolatingCost float64 // for the run of which this was a phase

	Stats
}

// String gives the best vector and a summary of the search.
func (r Result) String() string { return fmt.Sprintf("%v: %v", r.Best, r.Stats) }

// Stats describes a search, finished or under way.
type Stats struct {
	_ [0]func()

	Cost        float64       // the lowest cost so far; +Inf before a feasible one
	Evaluations int64         // calls of Cost and the work of local searches, or a costly search's distinct vectors
	Moves       int64         // calls of Walker.Propose
	Iterations  int64         // generations, ant iterations and annealing stages
	Elapsed     time.Duration // wall-clock time since the search began
	Stop        Stop          // why the search ended; 0 while it runs, or if none ran

	// Replayed is how many of a [Costly] search's Evaluations came from its journal, and Failures how
	// many count as infeasible because all their attempts failed.
	Replayed, Failures int64 `json:",omitzero"`

	// Violation is the lowest so far, until a vector is feasible. Then it is 0.
	Violation float64 `json:",omitzero"`

	// BestSoFar is a copy of the vector whose cost is Cost, to show or to save. It is set only in the progress reports
	// of a [Solver], once a vector is feasible.
	BestSoFar []int `json:"-"`

	// The rest tell why a search stalls. They are set only in progress reports, and only by the
	// searches that they describe.

	// Temperature is the first chain's, and Acceptance the share of the worsening moves
	// that the chains took since the last report. Near 1 a chain wanders, and at 0 it is frozen.
	Temperature, Acceptance float64 `json:",omitzero"`

	// Diversity is the mean share of its genes, or in a tour of its edges, in which a member of a
	// population differs from the best. Near 0, crossover has nothing to combine.
	Diversity float64 `json:",omitzero"`

	// Convergence is 0 while a colony's trails are all equal, and 1 when each position has all but one
	// of them at the floor. Near 1, ants only vary one vector.
	Convergence float64 `json:",omitzero"`
}

// String summarises the search in a line. It leaves out Elapsed, so that a seeded
// search always prints the same.
func (s Stats) String() string {
	if s.Stop == 0 && s.Evaluations == 0 {
		return "no search"
	}
	text := fmt.Sprintf("cost %g after %d evaluations and %d moves", s.Cost, s.Evaluations, s.Moves)
	if s.Stop != 0 {
		text += fmt.Sprintf(" (%v)", s.Stop)
	}
	return text
}

// Stop is the reason why a search ended. Later releases may add reasons.
type Stop int

// The reasons to stop.
const (
	StopFinished    Stop = iota + 1 // the solver had nothing left to try
	StopTime                        // Options.Time ran out
	StopEvaluations                 // Options.Evaluations, or the default budget, ran out
	StopStall                       // Options.Stall iterations brought nothing better
	StopTarget                      // Options.Target was reached
	StopContext                     // the context ended
	StopError                       // something failed; the returned error says what
)

// String returns the reason in a few words.
func (s Stop) String() string {
	names := [...]string{
		"none", "finished", "time limit", "evaluation limit", "stalled", "target reached", "context ended", "error",
	}
	if s < 0 || int(s) >= len(names) {
		return fmt.Sprintf("Stop(%d)", int(s))
	}
	return names[s]
}
