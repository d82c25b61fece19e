package sa

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/metasched/metasched"
)

// A mover is a [metasched.Walker] over states of any type.
type mover interface {
	Propose(rng *rand.Rand) (delta float64, ok bool)
	Accept()
	Cost() float64
}

// A landscape is what annealing needs to know about states of type S.
type landscape[S any] struct {
	size        int  // how many parts a state has, roughly
	incremental bool // whether a move is cheap, or a whole evaluation

	// The chains begin at the starts, in turn. Without any, and to begin afresh, they draw.
	starts []S
	draw   func(rng *rand.Rand) S

	// walk returns a mover that stands on state, and a func that returns a copy of
	// where the mover stands, for which it may reuse an earlier copy.
	walk func(state S) (w mover, save func(reuse S) S)

	// submit has the run score a state, and returns its cost.
	submit func(state S) float64
}

func (l landscape[S]) start(chain int, rng *rand.Rand) S {
	if len(l.starts) == 0 {
		return l.draw(rng)
	}
	return l.starts[chain%len(l.starts)]
}

// A team is what the chains share. They only read it while they run; between
// rounds, their findings are merged in index order.
type team[S any] struct {
	landscape[S]
	settings Solver
	run      *metasched.Run
	timed    bool
	target   float64
	perMove  float64 // the share of the evaluations that one move of every chain uses

	best float64 // the lowest cost that was submitted
}

// anneal runs the chains in rounds until the run ends.
func anneal[S any](run *metasched.Run, settings Solver, space landscape[S]) error {
	options := run.Options()
	t := &team[S]{
		landscape: space,
		settings:  settings,
		run:       run,
		timed:     options.Time > 0,
		target:    math.Inf(-1),
		best:      math.Inf(1),
	}
	if t.settings.Cooling == nil {
		t.settings.Cooling = Geometric
	}
	if options.Target != nil {
		t.target = *options.Target
	}
	count := max(settings.Chains, 1)
	if settings.Chains == 0 && t.timed {
		count = min(options.Workers, maxChains)
	}
	if options.Evaluations > 0 {
		t.perMove = float64(count) / float64(t.movesPerEvaluation()) / float64(options.Evaluations)
	}
	chains := make([]*chain[S], count)
	for k := range chains {
		chains[k] = newChain(t, k)
	}

	for run.Next() {
		// A chain needs one evaluation to move and one to have its find scored.
		chains = chains[:min(int64(len(chains)), run.EvaluationsLeft()/2)]
		if len(chains) == 0 {
			t.submit(t.start(0, run.Rand()))
			continue
		}
		quota, slice, began := t.quota(len(chains)), timeSlice(options, len(chains)), time.Now()
		run.Parallel(len(chains), func(k int) {
			left := slice
			if slice > 0 && len(chains) <= options.Workers { // a worker that woke late must not hold up the others
				left = max(slice-time.Since(began), 1)
			}
			chains[k].advance(quota, left)
		})
		for _, c := range chains {
			if err := t.merge(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *team[S]) movesPerEvaluation() int64 {
	if t.incremental {
		return int64(t.size)
	}
	return 1
}

// quota returns how many moves each chain may make in the next round. It keeps
// back one evaluation a chain, to score what the chain finds.
func (t *team[S]) quota(chains int) int64 {
	budget := t.run.Options().Evaluations
	if budget == 0 {
		return math.MaxInt64
	}
	each := min(max(budget/100/int64(chains), 20), t.run.EvaluationsLeft()/int64(chains)-1)
	return min(each, math.MaxInt64/t.movesPerEvaluation()) * t.movesPerEvaluation()
}

// timeSlice returns how long each chain may run in a round, or 0 for no limit.
// Rounds that end by the clock leave no worker waiting for another, and long ones
// lose least to waking the workers.
func timeSlice(options metasched.Options, chains int) time.Duration {
	round := min(max(options.Time/100, min(options.Time/20, 25*time.Millisecond), 5*time.Millisecond), 100*time.Millisecond, options.Time)
	if turns := (chains + options.Workers - 1) / options.Workers; turns > 1 && round > 0 {
		return max(min(round, options.Time/100)/time.Duration(turns), 1)
	}
	return round
}

// merge charges a chain's round to the run and takes over what it found.
func (t *team[S]) merge(c *chain[S]) error {
	if t.incremental {
		t.run.Count(0, c.spent)
	} else {
		t.run.Count(c.spent, 0)
	}
	c.spent = 0
	if c.err != nil {
		return c.err
	}
	switch best := c.best(); {
	case c.lead.cost <= c.target:
		// If the run goes on after this, rounding has put the walker's cost on the wrong
		// side of the target. The chain would wait there for ever, so it stops watching.
		c.lead.cost, c.target = t.submit(c.lead.state), math.Inf(-1)
		t.best = min(t.best, c.lead.cost)
	case best.cost < t.best:
		t.best = best.cost
		t.submit(best.state)
	}
	return nil
}
