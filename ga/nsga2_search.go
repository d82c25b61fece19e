package ga

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// A frontSearch is one run of NSGA-II. It breeds as a [Solver] does, but parents and children compete for the
// places in the next generation.
type frontSearch struct {
	budget    *metasched.Budget
	operators *operators
	evaluator multiEvaluator
	archive   *archive
	survivors func(candidates []*individual, size int) []*individual // best first
	rng       *rand.Rand

	members []*individual // best first
	matings []mating      // one for each child of a generation
}

func (s *frontSearch) run(starts [][]int) error {
	// A journal resumes only along the stream that wrote it.
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], s.budget.Options().Seed)
	s.rng = rand.New(rand.NewChaCha8(seed))

	hasChoice := len(s.operators.free) > 0
	size := s.operators.settings.Population
	if !hasChoice {
		size = 1
	}
	s.matings = make([]mating, size)
	for k := range s.matings {
		s.matings[k].rng = rand.New(rand.NewPCG(s.rng.Uint64(), s.rng.Uint64()))
	}

	err := s.populate(slices.Concat(starts, s.evaluator.begin(s.budget)))
	for err == nil && hasChoice && !s.evaluator.exhausted() && s.budget.Next() {
		err = s.evolve()
	}
	_, lateErr := s.accept(s.evaluator.end(s.budget))
	return cmp.Or(err, lateErr)
}

// populate makes a first generation of the warm starts and of random vectors.
func (s *frontSearch) populate(starts [][]int) error {
	size := len(s.matings)
	copyStart := func(k int, x []int) { copy(x, starts[k]) }
	members, err := s.evaluate(batch{size: len(starts), required: true, fill: copyStart})
	if err != nil {
		return err
	}

	draw := func(k int, x []int) { s.operators.problem.Draw(s.matings[k].rng, x) }
	drawn, err := s.evaluate(batch{size: max(size-len(starts), 0), fill: draw, vary: s.vary})
	if err == nil && len(members)+len(drawn) == 0 { // however short the time, the caller gets a vector
		drawn, err = s.evaluate(batch{size: 1, required: true, fill: draw})
	}
	s.members = s.survivors(append(members, drawn...), size)
	return err
}

// evolve makes the next generation. A member's cost, for selection and for the rates, is its rank.
func (s *frontSearch) evolve() error {
	ranks := make([]float64, len(s.members))
	for k := range ranks {
		ranks[k] = float64(k)
	}
	if err := s.operators.pair(s.rng, ranks, s.matings, make([]int, 2*len(s.matings))); err != nil {
		return err
	}
	children, err := s.evaluate(batch{size: len(s.matings), fill: s.breed, vary: s.vary})
	s.members = s.survivors(slices.Concat(children, s.members), len(s.matings))
	return err
}

func (s *frontSearch) breed(k int, child []int) {
	m := s.matings[k]
	s.operators.breed(m.rng, m.rates, child, s.members[m.first].x, s.members[m.second].x)
}

func (s *frontSearch) vary(k int, child []int) { s.operators.vary(s.matings[k].rng, child) }

// evaluate offers a batch to the front. It returns the individuals that met no limit and no error, and the
// first error.
func (s *frontSearch) evaluate(b batch) ([]*individual, error) {
	return s.accept(s.evaluator.evaluate(s.budget, b))
}

func (s *frontSearch) accept(outcomes []outcome, err error) ([]*individual, error) {
	var scored []*individual
	for _, o := range outcomes {
		switch {
		case o.err == nil && o.individual != nil:
			s.record(o.individual)
			scored = append(scored, o.individual)
		case err == nil:
			err = o.err
		}
	}
	return scored, err
}

func (s *frontSearch) record(one *individual) {
	if one.infinite() {
		return
	}
	s.budget.Record(one.costs[0], one.violation)
	if one.violation == 0 && s.archive.add(one) {
		s.budget.ResetStall()
	}
}
