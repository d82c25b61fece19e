package sa

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/localsearch"
)

// LocalSearch returns a [metasched.Problem.NewLocalSearch] for a run whose problem has a walker. Each search is one
// annealing. It is short if the run's budget has room for many, and otherwise takes all of it. Packages ga, aco and
// ls use it for a problem that has no local search of its own. Chains and Reheats are ignored.
func (s Solver) LocalSearch(run *metasched.Run) func(*rand.Rand, func() bool) metasched.LocalSearch[[]int] {
	s.Reheats = nil
	space := vectorSpace(run)
	return func(rng *rand.Rand, _ func() bool) metasched.LocalSearch[[]int] {
		a := newAnnealer(run.Budget, s, space, localsearch.Workers(run.Budget))
		a.use = asLocalSearch
		return &annealing{chain: newChain(a, 0, rng)}
	}
}

// An annealing is a chain that is given a start for each of its coolings.
type annealing struct {
	chain   *chain[[]int]
	start   []int
	current []int // scratch
}

func (l *annealing) Begin(from []int) {
	c := l.chain
	l.start = append(l.start[:0], from...)
	c.annealer.starts = []scored[[]int]{{l.start, unscored()}}
	c.forget()
	c.cooling = cooling{}
	c.descent = nil
	c.finished = false
	c.nextStage()
}

func (l *annealing) Advance(evaluations int64) (spent int64, ended bool) {
	c := l.chain
	perEvaluation := c.annealer.movesPerEvaluation
	c.advance(min(evaluations, math.MaxInt64/perEvaluation)*perEvaluation, 0)
	spent = (c.spent + perEvaluation - 1) / perEvaluation
	c.spent = 0
	c.annealer.best = min(c.annealer.best, c.best().cost)
	return spent, !c.mayMove()
}

// Best returns the least violating state if none was feasible, or else where the chain stands, at a cost of +Inf.
func (l *annealing) Best() ([]int, float64) {
	best := l.chain.best()
	if best.cost < math.Inf(1) {
		return best.state, best.cost
	}
	if l.chain.hasOnlyViolating() {
		return l.chain.leastViolating.state, l.chain.leastViolating.cost
	}
	l.current = l.chain.save(l.current)
	return l.current, best.cost
}

// Err returns the fault of the walker or of the settings that has ended the search.
func (l *annealing) Err() error { return l.chain.err }

// annealAndImprove solves a problem that has a local search of its own. Annealing gets most of what is left of the
// budget, and the local search improves its result, again and again.
func (s Solver) annealAndImprove(run *metasched.Run) error {
	const annealingShare = 0.7
	pool := localsearch.NewPool(run, nil)
	starts := run.Starts()
	for run.Next() {
		annealed, err := run.Sub(annealingAlone{s}, metasched.Phase{Share: annealingShare, Starts: starts})
		if err != nil {
			return err
		}
		best := annealed.Elite[:min(len(annealed.Elite), pool.Size())]
		if annealed.LeastViolating != nil {
			best = [][]int{annealed.LeastViolating}
		}
		if _, err := pool.Improve(best); err != nil {
			return err
		}
		starts = run.Elite()
	}
	return nil
}

// annealingAlone is a solver that leaves the problem's local search unused.
type annealingAlone struct{ settings Solver }

func (a annealingAlone) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	return metasched.Search(ctx, p, o, a.settings.anneal)
}
