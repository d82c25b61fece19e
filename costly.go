package metasched

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/metasched/metasched/internal/costly"
)

// Costly holds the settings of a search whose evaluations are slow or can fail. Its zero value works well.
//
// Such a search needs [Options.Evaluations] or [Options.Time]. It evaluates no vector twice and none that has a
// violation, and its budget counts distinct vectors. It proposes them in rounds, which [Options.Workers] evaluate at
// once. It uses no [Walker] or [LocalSearch]. It ends with [StopFinished] if it has seen the whole space, or if its
// solver has long proposed only vectors that are known or have a violation.
//
// Unless Options.Time or Async is set, a search makes the same evaluations first whatever its budget, so a larger
// budget goes on where a smaller one ended. [Search] says what that means for a solver.
//
// Options.Starts are its first round, even past the budget. Stall counts rounds, Target ends it after the round that
// reaches it, and Time lets the evaluations under way finish. To cut those off, use the context.
type Costly struct {
	_ [0]func()

	// Journal is the path of a file, created if need be, to which each evaluation is appended when
	// its call returns. A search that is killed and run again repeats only the calls that were under way, and the
	// check that Unchecked describes. Unless Options.Time or Async is set, it ends with the answer of an unbroken run.
	// The answer is never worse than the best in the file, whichever search wrote that. "" means no journal.
	//
	// A file that is damaged, is of another problem or cost, or is in use is left untouched, and the error
	// matches [ErrJournal]. So does the error of a failed write.
	//
	// A torn last record is dropped. To keep the records before other damage, cut a copy of the file off at the byte
	// that the error names. The file is synced after a write if a second has passed since the last sync, and at the
	// end.
	Journal string

	// Name stands for the cost in the journal, which is refused under any other name. Change it
	// whenever a vector's cost changes: the check that Unchecked describes looks at only one vector.
	Name string

	// Known holds results to start from, such as those of [ReadJournal]. They are not evaluated again, do not count
	// toward the budget, and are not written to the journal. The answer is never worse than the best of them.
	Known []Trial

	// Unchecked takes the journal and Known on trust. Otherwise a search begins by evaluating the best of their vectors
	// again, outside its budget. One evaluation is enough if it gives the same cost. If not, the cost is noisy or has
	// changed, and there are up to seven more. The search goes on as soon as the earlier cost is within eight standard
	// deviations of their mean, and otherwise ends with [ErrJournal], or for Known with [ErrCost].
	Unchecked bool

	// Async keeps all workers busy when evaluations take unequal times: no round waits for its slowest. The answer then
	// depends on Options.Workers, and on the order in which calls finish. Each call has one vector. A search cannot
	// retrace such a path, so it starts from all the results in its journal, which count toward its budget.
	Async bool

	// Batch is the number of vectors in a round, up to 100,000, unless a solver's own settings give
	// one, as a population does. More keep more workers busy, and fewer make better use of each
	// evaluation. The answer depends on it. 0 means 32, or 8 if the problem has Ordered positions.
	Batch int

	// PerCall is the most vectors in one call of [Problem.Evaluate]. 0 means 1, which suits an Evaluate
	// that takes them in turn. One that spreads them out itself gets whole rounds with [math.MaxInt].
	// The answer does not depend on it.
	PerCall int

	// Attempts is how often a vector is tried, in calls of its own, before it counts as infeasible.
	// The journal records that too. 0 means that the first error from Evaluate ends the search, and
	// that the failures in a journal are tried again. So are those of a journal in which nothing has succeeded.
	Attempts int

	// Memory limits the cache of known vectors, in bytes. A full cache is emptied, and
	// the vectors that it held may then be evaluated and counted again. 0 means 1 GiB, which holds
	// more than 3 million vectors of 50 positions with up to 256 values each.
	Memory int64

	cache *cache // in the problem that a run gives to its solver
}

const maxBatch = 100_000

func (p Problem) isCostly() bool { return p.Evaluate != nil || p.Costly != nil }

func (c *Costly) validate(p *Problem) error {
	switch {
	case c == nil:
		return nil
	case c.Batch < 0 || c.Batch > maxBatch:
		return Invalidf("metasched: Costly.Batch is %d, want 0 to %d", c.Batch, maxBatch)
	case c.PerCall < 0:
		return Invalidf("metasched: Costly.PerCall is %d, want at least 0", c.PerCall)
	case c.Attempts < 0:
		return Invalidf("metasched: Costly.Attempts is %d, want at least 0", c.Attempts)
	case c.Memory < 0:
		return Invalidf("metasched: Costly.Memory is %d, want at least 0", c.Memory)
	}
	for k, trial := range c.Known {
		if err := trial.validate(p, fmt.Sprintf("Costly.Known[%d]", k)); err != nil {
			return err
		}
	}
	return nil
}

// Batch returns the number of vectors that a solver should propose at once, which is [Costly.Batch] or its
// default. It is 0 if the problem is not costly.
func (r *Run) Batch() int {
	if r.problem.Costly == nil {
		return 0
	}
	if slices.Contains(r.problem.Ordered, true) {
		return cmp.Or(r.problem.Costly.Batch, costly.DefaultOrderedBatch)
	}
	return cmp.Or(r.problem.Costly.Batch, costly.DefaultBatch)
}
