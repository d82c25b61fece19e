package metasched

import (
	"cmp"
	"math"
	"slices"
)

// A Run does the bookkeeping of one call of [Search]. To its [Budget] it adds the vectors: it scores them, and
// keeps the best.
//
// Its methods belong to the goroutine that called Search. Inside [Budget.Parallel], only [Budget.Stopped] and
// [Budget.Used] may be called.
type Run struct {
	*Budget

	problem   Problem
	evaluator evaluator
	starts    []scored // best first
	elite     elite
	penalty   penalty

	leastViolating scored // until a vector is feasible; its x is nil if there is none
}

// Next is [Budget.Next]. It also adapts the penalty for a violation; see [Run.Evaluate].
func (r *Run) Next() bool {
	if !r.Budget.Next() {
		return false
	}
	r.penalty.adapt()
	return true
}

// Problem returns the problem that is being solved. If that has a Link, it also has the Init and the NewWalker that
// follow from it, unless it has its own. In a costly run it has no Link, NewWalker or NewLocalSearch, and has
// both a Cost and an Evaluate, which go through the cache and the journal. A solver may call or wrap either.
// They give +Inf for a new vector once the search has failed, its context has ended or its evaluations are spent.
func (r *Run) Problem() Problem { return r.problem }

// Best returns a copy of the best vector so far, or nil if none was feasible.
func (r *Run) Best() []int {
	if len(r.elite.members) == 0 {
		return nil
	}
	return copyVectors(r.elite.members[:1])[0]
}

// Elite returns copies of the best distinct vectors so far, best first, to serve as a phase's warm starts. Until a
// vector is feasible, it holds the least violating one.
func (r *Run) Elite() [][]int { return copyVectors(r.kept()) }

func (r *Run) kept() []scored {
	if r.leastViolating.x != nil {
		return []scored{r.leastViolating}
	}
	return r.elite.members
}

// Starts returns copies of the warm starts, best first.
func (r *Run) Starts() [][]int { return copyVectors(r.starts) }

// StartScore returns the cost and the violation of warm start k of [Run.Starts], so that no solver need
// score it again, and the figure that [Run.Evaluate] would now give it.
func (r *Run) StartScore(k int) (cost, violation, penalized float64) {
	start := r.starts[k]
	return start.cost, start.violation, r.penalty.apply(start.score)
}

// setStarts scores the warm starts. It puts the feasible ones first, and the others by their violation.
func (r *Run) setStarts(xs [][]int) {
	r.starts = r.evaluatePastLimits(xs)
	slices.SortStableFunc(r.starts, func(a, b scored) int {
		return cmp.Or(cmp.Compare(a.violation, b.violation), cmp.Compare(a.cost, b.cost))
	})
}

// restartFromElite prepares the run for another call of its solver.
func (r *Run) restartFromElite() {
	r.annotators = nil
	if len(r.kept()) == 0 {
		return
	}
	r.starts = r.starts[:0]
	for _, member := range r.kept() {
		r.starts = append(r.starts, scored{slices.Clone(member.x), member.score})
	}
}

// addBestToReports sets [Stats.BestSoFar], unless a phase that is under way has a better vector.
func (r *Run) addBestToReports() {
	progress := r.options.Progress
	if progress == nil {
		return
	}
	r.options.Progress = func(stats Stats) {
		if len(r.elite.members) > 0 && r.elite.members[0].cost <= stats.Cost {
			stats.BestSoFar = r.Best()
		}
		progress(stats)
	}
}

func (r *Run) result() (Result, error) {
	r.stats.Cost = math.Inf(1) // only a vector that was kept counts
	result := Result{
		Best:               r.Best(),
		Elite:              copyVectors(r.elite.members),
		LeastViolating:     r.leastViolating.x,
		leastViolatingCost: r.leastViolating.cost,
	}
	for _, member := range r.elite.members {
		result.EliteCosts = append(result.EliteCosts, member.cost)
		r.stats.Cost = min(r.stats.Cost, member.cost)
	}
	var err error
	result.Stats, err = r.finish()
	return result, err
}
