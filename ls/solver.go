package ls

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/localsearch"
	"github.com/metasched/metasched/internal/moves"
	"github.com/metasched/metasched/sa"
)

// A Solver is iterated local search. It improves the warm starts, or random vectors. Then it perturbs the best
// result by some random moves and improves that, again and again. Its zero value works well.
//
// It uses the problem's NewLocalSearch, or else short annealings of its walker, and also its Shape, Violation, Init,
// Neighbor and Repair. A problem that has neither, or is costly, is left to [sa.Solver].
//
// With Options.Time each worker makes searches of its own. Otherwise two run at once, since the result must not
// depend on the workers. An iteration is a round of about one search each, and at most a hundredth of the budget.
type Solver struct {
	_ [0]func()

	// Once leaves out the perturbations, so the solver finishes when each start has been improved. That suits a
	// phase of a hybrid.
	Once bool
}

// Solve implements [metasched.Solver].
func (s Solver) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	costly := p.Evaluate != nil || p.Costly != nil
	if costly || !localsearch.Offered(p) {
		return s.annealing().Solve(ctx, p, options)
	}
	return metasched.Search(ctx, p, options, s.search)
}

func (s Solver) annealing() metasched.Solver {
	if s.Once {
		return sa.Solver{}.Stepwise()
	}
	return sa.Solver{}
}

func (s Solver) search(run *metasched.Run) error {
	pool := localsearch.NewPool(run, sa.Solver{}.LocalSearch(run))
	chains := s.newChains(run, pool.Size())
	clients := make([]localsearch.Client, len(chains))
	for k, c := range chains {
		clients[k] = c
	}
	for run.Next() {
		busy, err := pool.Round(clients, 1)
		if err != nil || !busy {
			return err
		}
		shareBest(chains)
	}
	return nil
}

func (s Solver) newChains(run *metasched.Run, count int) []*chain {
	newMoves := moves.For(run.Problem())
	starts := run.Starts()
	chains := make([]*chain, count)
	for k := range chains {
		c := &chain{problem: run.Problem(), once: s.Once, mayDraw: len(starts) == 0, moves: newMoves()}
		for i := k; i < len(starts); i += count {
			c.starts = append(c.starts, starts[i])
		}
		chains[k] = c
	}
	return chains
}

// shareBest has the chains that are behind take over the best result.
func shareBest(chains []*chain) {
	var best localsearch.Result
	for _, c := range chains {
		if c.beats(best) {
			best = c.best
		}
	}
	for _, c := range chains {
		if best.X != nil && (c.best.X == nil || localsearch.Compare(best, c.best) < 0) {
			c.best = best
		}
	}
}

// A chain is one worker's series of searches.
type chain struct {
	problem metasched.Problem
	moves   moves.Neighbourhood
	once    bool

	starts  [][]int            // that it has yet to improve
	mayDraw bool               // whether it has yet to improve a random vector
	best    localsearch.Result // its vector is nil at first, and is never changed
}

func (c *chain) beats(other localsearch.Result) bool {
	return c.best.X != nil && (other.X == nil || localsearch.Compare(c.best, other) < 0)
}

func (c *chain) Start(rng *rand.Rand, x []int) bool {
	switch {
	case len(c.starts) > 0:
		copy(x, c.starts[0])
		c.starts = c.starts[1:]
	case c.once && !c.mayDraw:
		return false
	case c.best.X == nil || c.mayDraw:
		c.problem.Draw(rng, x)
		c.mayDraw = false
	default:
		copy(x, c.best.X)
		c.perturb(rng, x)
	}
	return true
}

// perturb makes from 2 moves to one for every fourth position. Each order of magnitude is as likely, since no one
// strength suits every problem.
func (c *chain) perturb(rng *rand.Rand, x []int) {
	const fewest = 2.0
	most := max(float64(len(x))/4, 2*fewest)
	for range int(fewest * math.Pow(most/fewest, rng.Float64())) {
		c.moves.Arrive(x)
		c.moves.Step(rng, x)
	}
	if c.problem.Repair != nil {
		c.problem.Repair(rng, x)
	}
}

// Finish also takes a result that is only as good, so that the chain drifts across plateaus.
func (c *chain) Finish(result localsearch.Result) {
	if !c.beats(result) {
		c.best = result.Clone()
	}
}
