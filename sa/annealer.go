package sa

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched"
)

// An annealer runs chains in rounds. They only read it while they run. Between rounds, it merges what they have
// found, in the order of their indices.
type annealer[S any] struct {
	space[S]
	settings Solver
	budget   *metasched.Budget
	chains   []*chain[S]

	use       use
	timed     bool
	target    float64 // -Inf if there is none
	moveShare float64 // the share of the evaluations that one move of every chain uses
	best      float64 // the lowest cost that was merged

	leastViolating score // that was merged
}

// A use says what an annealer is for, which decides the lengths of its coolings.
type use int

const (
	asSolver      use = iota
	asStep            // see Solver.Stepwise
	asLocalSearch     // see Solver.LocalSearch
)

// newAnnealer returns an annealer without chains, on a budget that so many chains share.
func newAnnealer[S any](budget *metasched.Budget, settings Solver, space space[S], chains int) *annealer[S] {
	options := budget.Options()
	a := &annealer[S]{
		space:    space,
		settings: settings.withDefaults(),
		budget:   budget,
		timed:    options.Time > 0,
		target:   *cmp.Or(options.Target, new(math.Inf(-1))),
		best:     math.Inf(1),

		leastViolating: farthest(),
	}
	if options.Evaluations > 0 {
		a.moveShare = float64(chains) / float64(a.movesPerEvaluation) / float64(options.Evaluations)
	}
	return a
}

// withChains returns an annealer that has the chains which the settings ask for.
func withChains[S any](budget *metasched.Budget, settings Solver, space space[S]) *annealer[S] {
	count := max(settings.Chains, 1)
	if options := budget.Options(); settings.Chains == 0 && options.Time > 0 {
		count = min(options.Workers, maxChains)
	}
	a := newAnnealer(budget, settings, space, count)
	for k := range count {
		a.chains = append(a.chains, newChain(a, k, budget.NewRand()))
	}
	budget.Annotate(a.annotate)
	return a
}

func (a *annealer[S]) annotate(stats *metasched.Stats) {
	var all acceptance
	for _, c := range a.chains {
		all.takeOver(&c.acceptance)
	}
	stats.Temperature = a.chains[0].stage.temperature
	stats.Acceptance = all.share()
}

// An acceptance counts the worsening moves since the last progress report.
type acceptance struct{ offered, taken int64 }

func (a *acceptance) takeOver(other *acceptance) {
	a.offered += other.offered
	a.taken += other.taken
	*other = acceptance{}
}

func (a *acceptance) share() float64 { return float64(a.taken) / float64(max(a.offered, 1)) }

// anneal runs rounds until the budget ends, or all chains have finished.
func (a *annealer[S]) anneal() error {
	chains := a.chains
	unfinished := func(c *chain[S]) bool { return !c.finished }
	for slices.ContainsFunc(chains, unfinished) && a.budget.Next() {
		// A chain needs one evaluation to move, and one to have its best state scored.
		affordable := a.budget.EvaluationsLeft() / 2
		if affordable == 0 {
			a.evaluateCurrent(chains[0])
			continue
		}
		chains = chains[:min(int64(len(chains)), affordable)]

		a.advance(chains)
		var err error
		for _, c := range chains {
			a.merge(c)
			err = cmp.Or(err, c.err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// advance has the chains make the moves of one round.
func (a *annealer[S]) advance(chains []*chain[S]) {
	options := a.budget.Options()
	quota := a.quota(len(chains))
	slice := timeSlice(options, len(chains))
	began := time.Now()
	a.budget.Parallel(len(chains), func(k int) {
		left := slice
		if slice > 0 && len(chains) <= options.Workers { // a worker that woke late must not hold up the others
			left = max(slice-time.Since(began), 1)
		}
		chains[k].advance(quota, left)
	})
}

// quota returns how many moves each chain may make in the next round. It keeps
// back one evaluation a chain, to score what the chain finds.
func (a *annealer[S]) quota(chains int) int64 {
	const rounds, fewestEvaluations = 100, 20
	evaluations := a.budget.Options().Evaluations
	if evaluations == 0 {
		return math.MaxInt64
	}
	each := max(evaluations/rounds/int64(chains), fewestEvaluations)
	each = min(each, a.budget.EvaluationsLeft()/int64(chains)-1)
	return min(each, math.MaxInt64/a.movesPerEvaluation) * a.movesPerEvaluation
}

// timeSlice returns how long each chain may run in a round, or 0 for no limit. Rounds that end by the clock leave
// no worker waiting for another, and long ones lose least to waking the workers.
func timeSlice(options metasched.Options, chains int) time.Duration {
	const shortest, ample, longest = 5 * time.Millisecond, 25 * time.Millisecond, 100 * time.Millisecond
	round := max(options.Time/100, min(options.Time/20, ample), shortest)
	round = min(round, longest, options.Time)
	turns := (chains + options.Workers - 1) / options.Workers
	if turns > 1 && round > 0 {
		return max(min(round, options.Time/100)/time.Duration(turns), 1)
	}
	return round
}

// merge charges a chain's round to the budget, and takes over what it has found.
func (a *annealer[S]) merge(c *chain[S]) {
	if a.incremental {
		a.budget.Count(0, c.spent)
	} else {
		a.budget.Count(c.spent, 0)
	}
	c.spent = 0

	best := c.best()
	nothingFeasible := math.IsInf(min(best.cost, a.budget.Stats().Cost), 1)
	switch {
	case nothingFeasible && c.hasOnlyViolating() && c.err == nil:
		if c.leastViolating.closerThan(a.leastViolating) {
			a.leastViolating = c.leastViolating.score
			a.evaluate(c.leastViolating.state)
		}
	case a.incremental && c.restartBest.cost <= c.target:
		// If the search goes on after this, rounding has put the walker's cost on the wrong
		// side of the target. The chain would wait there for ever, so it stops watching.
		c.restartBest.cost = a.evaluate(c.restartBest.state)
		c.target = math.Inf(-1)
		a.best = min(a.best, c.restartBest.cost)
	case best.cost >= a.best:
	case a.incremental:
		a.best = best.cost
		a.evaluate(best.state)
	default: // Cost itself has given the figure
		a.best = best.cost
		a.keep(best.state, best.cost)
	}
}

// evaluateCurrent scores where a chain stands, or a random state if it has not begun.
func (a *annealer[S]) evaluateCurrent(c *chain[S]) {
	var state S
	if c.mover != nil {
		state = c.save(state)
	} else {
		state, _ = a.draw(a.budget.Rand()) // evaluate finds the same fault
	}
	a.evaluate(state)
}
