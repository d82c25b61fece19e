package main

import (
	"math"
	"math/rand/v2"
)

// budgets are the numbers of trials after which the answers are compared.
var budgets = [...]int{50, 100, 300}

const mostTrials = 300

// answers holds, for each budget, the cost without noise of the trial that had looked best by then.
// It is [math.MaxFloat64] if all had failed, since JSON has no infinity.
type answers [len(budgets)]float64

// A study is the trials of one search on one problem.
type study struct {
	problem problem
	noise   *rand.Rand

	trials       int
	lowestSeen   float64 // with its noise
	costOfLowest float64 // without
	answers      answers
}

func newStudy(p problem, seed uint64) *study {
	return &study{problem: p, noise: rand.New(rand.NewPCG(seed, 1)), lowestSeen: failed, costOfLowest: math.MaxFloat64}
}

// try returns what a search sees of a trial.
func (s *study) try(values []float64) float64 {
	cost := s.problem.cost(values)
	seen := cost * math.Exp(s.problem.noise*s.noise.NormFloat64())
	if seen < s.lowestSeen {
		s.lowestSeen = seen
		s.costOfLowest = cost
	}
	s.trials++
	for k, budget := range budgets {
		if s.trials <= budget {
			s.answers[k] = s.costOfLowest
		}
	}
	return seen
}
