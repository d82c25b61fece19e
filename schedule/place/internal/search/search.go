// Package search improves a placement, and makes a [metasched.Problem] of one for other solvers.
package search

import (
	"context"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// DefaultEvaluations returns a budget of some tenths of a second at most.
func DefaultEvaluations(m *model.Model) int64 {
	return min(evaluationsPerTask*int64(len(m.Tasks)+1), mostEvaluations)
}

// A chain improves a state of its own, on one goroutine at a time.
type chain struct {
	state *state.State
	score state.Score // as of the end of its last round

	ruinRecreate *ruinRecreate
	overload     *overloadSearch // nil for a chain that only ruins and recreates
	attempting   bool            // whether an attempt of the overload search is under way
	rest         int             // the rounds for which the overload search still rests; it runs below 0
}

// Improve is the default search. Its chains work in rounds, and after each round the chains that are behind take over
// the best state. It leaves that state in s. The options have no starts, and their costs come from [Scalarizer].
func Improve(ctx context.Context, s *state.State, options metasched.Options) (metasched.Stats, error) {
	// A vector cannot hold the cards, so the run keeps its books on a stand-in.
	scalarizer, standIn := NewScalarizer(s.Model), []int{0}
	first := scalarizer.Cost(s.Score())
	options.Starts = [][]int{standIn}
	result, err := metasched.Search(ctx, metasched.Problem{Sizes: []int{2}, Cost: func([]int) float64 { return first }}, options, func(run *metasched.Run) error {
		chains := newChains(s, run)
		best := chains[0]
		for run.Next() {
			quota := max(min(roundEvaluations, run.EvaluationsLeft()/int64(len(chains))), 1)
			run.Parallel(len(chains), func(k int) { chains[k].work(quota, run.Stopped) })
			run.Count(min(quota*int64(len(chains)), run.EvaluationsLeft()), 0)
			best = slices.MinFunc(chains, func(a, b *chain) int { return a.score.Compare(b.score) })
			for _, c := range chains {
				if best.score.Compare(c.score) < 0 {
					c.state.CopyFrom(best.state)
					c.attempting = false
				}
			}
			run.Keep(standIn, scalarizer.Cost(best.score))
		}
		s.CopyFrom(best.state)
		return nil
	})
	return result.Stats, err
}

// newChains gives the overload search to every other chain, or to all if nothing but it is needed.
func newChains(s *state.State, run *metasched.Run) []*chain {
	m, chains := s.Model, make([]*chain, 2) // without a time limit, the result must not depend on the workers
	if o := run.Options(); o.Time > 0 {
		chains = make([]*chain, min(max(o.Workers, 2), mostChains))
	}
	binPacking := s.Waiting.Len() == 0 && !slices.ContainsFunc(m.Tasks, func(t model.Task) bool { return !t.Unplaceable && !plain(&t) }) &&
		!slices.ContainsFunc(m.Nodes, func(n model.Node) bool { return n.Cost != m.Nodes[0].Cost || !slices.Equal(n.Free, m.Nodes[0].Free) })
	for k := range chains {
		c, rng := &chain{state: s}, run.NewRand()
		if k > 0 {
			c.state = state.New(m)
			c.state.CopyFrom(s)
		}
		if c.ruinRecreate = newRuinRecreate(c.state, rng); k%2 == 0 || binPacking {
			c.overload = newOverloadSearch(c.state, rng)
		}
		chains[k] = c
	}
	return chains
}

// work is one round of so many evaluations. It runs the overload search if that has something to try, and otherwise
// ruin and recreate.
func (c *chain) work(quota int64, stop func() bool) {
	c.rest--
	if c.overloadDue() {
		c.runOverload(quota*workPerEvaluation, stop)
	}
	if !c.overloadDue() { // it may just have begun to rest
		c.runRuinRecreate(quota, stop)
	}

	c.state.Refresh()
	c.score = c.state.ScoreReusing(c.score)
}

func (c *chain) overloadDue() bool { return c.overload != nil && c.rest < 0 }

// runOverload makes one attempt after another, until the work is done. If there is none to make, the search rests.
func (c *chain) runOverload(work int64, stop func() bool) {
	for work > 0 && !stop() {
		if !c.attempting {
			work -= int64(len(c.state.Node)) // begin looks at every task
			c.attempting = c.overload.begin()
			if !c.attempting {
				c.rest = restRounds
				return
			}
		}

		spent, ended := c.overload.advance(max(work, 1))
		work -= spent + workPerEvaluation // even an attempt that ends at once takes time
		c.attempting = !ended
	}
}

func (c *chain) runRuinRecreate(steps int64, stop func() bool) {
	for k := range steps {
		if k%stepsPerStopCheck == 0 && stop() {
			return
		}
		c.ruinRecreate.step()
	}
}
