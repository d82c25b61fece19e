package ga

import (
	"fmt"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/pareto"
)

// A Front is the outcome of a search with several objectives: feasible vectors of which none
// dominates another or has the same costs. It shares no memory with anything else, and is zero if
// the search could not begin.
type Front struct {
	_ [0]func()

	// Vectors is sorted by the first cost, then by the second, and so on. It is empty if none
	// was feasible, and can serve as the next search's [metasched.Options.Starts].
	Vectors [][]int

	// Costs holds the costs of each of Vectors.
	Costs [][]float64

	// Stats describes the search. Its Cost is the lowest in the first objective.
	Stats metasched.Stats
}

// String summarises the front and the search in a line.
func (f Front) String() string {
	return fmt.Sprintf("a front of %d after %d evaluations (%v)", len(f.Vectors), f.Stats.Evaluations, f.Stats.Stop)
}

// defaultFront is the most vectors in a front, unless Options.Elite says otherwise.
const defaultFront = 1000

// An archive holds the front during a search.
type archive struct {
	pareto.Archive
	size int // of the front that is returned
}

// add reports whether a feasible individual has joined the front.
func (a *archive) add(one *individual) bool {
	if !a.Add(one.x, one.costs) {
		return false
	}
	// A vector that is dropped cannot keep out the ones that it dominates, so more are held than returned.
	if held := max(a.size, defaultFront); len(a.Costs)/2 > held {
		a.Thin(held + held/2)
	}
	return true
}

func (a *archive) front(stats metasched.Stats) Front {
	a.Thin(a.size)
	return Front{Vectors: a.Vectors, Costs: a.Costs, Stats: stats}
}
