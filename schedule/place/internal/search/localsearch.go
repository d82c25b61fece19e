package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A vectorSearch is a chain as the local search of a [Space]. It ends when it has long found nothing better.
//
// A vector holds no cards, so it may decode to a worse placement than the chain's. Solvers score it anew.
type vectorSearch struct {
	space *Space
	chain *chain
	best  state.Score
	idle  int // rounds since that improved
}

func (sp *Space) newLocalSearch(rng *rand.Rand, stop func() bool) metasched.LocalSearch[[]int] {
	c := newChain(state.New(sp.model), sp.scalarizer, rng, stop)
	return &vectorSearch{space: sp, chain: c}
}

func (v *vectorSearch) Begin(from []int) {
	start := v.space.Decode(from).Snapshot()
	v.chain.Begin(start)
	v.best = start.Score
	v.idle = 0
}

// Advance makes one round of the chain, or less.
func (v *vectorSearch) Advance(evaluations int64) (spent int64, ended bool) {
	perEvaluation := v.space.StepsPerEvaluation()
	spent = min(evaluations, (roundEvaluations+perEvaluation-1)/perEvaluation)
	v.chain.Advance(min(spent*perEvaluation, roundEvaluations))

	v.idle++
	if score := v.chain.state.Score(); score.Compare(v.best) < 0 {
		v.best = score
		v.idle = 0
	}
	return spent, v.idle >= idleRounds
}

func (v *vectorSearch) Best() ([]int, float64) {
	return v.space.Encode(v.chain.state), v.space.scalarizer.Cost(v.best)
}
