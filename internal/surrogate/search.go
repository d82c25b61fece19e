package surrogate

import (
	"cmp"
	"math"
	"slices"
)

const (
	mostTrials  = 2000 // that a search keeps. It then drops the worse half
	mostPending = 64   // that its model is told of

	mostRandomTrials = 8 // before the first model

	firstFitSteps, mostFitSteps = 10, 4
)

// A search has converged when it has long gained less than this share of what it has gained since its first trials.
const significantGain = 0.003

// A search closes in on one optimum. This file has what it learns, and propose.go what it does with that.
type search struct {
	space   *space
	trials  []trial // in the order in which they came
	pending [][]int // proposed, and not yet among the trials
	fitter  *fitter
	model   *model // nil until the trials tell something

	lowest    float64 // of the costs
	sinceBest int     // the trials since that
	usual     float64 // a middling cost of the first trials
	mark      float64 // the cost after the last significant gain
	sinceMark int

	proposals, probes int
	misses            int // proposals in a row that found no vector to try, and came no nearer to one
}

func newSearch(space *space) *search {
	inf := math.Inf(1)
	return &search{space: space, fitter: newFitter(len(space.free)), lowest: inf, usual: inf, mark: inf}
}

// learn takes in some trials, and makes a new model.
func (s *search) learn(news []trial) {
	if len(news) == 0 {
		return
	}
	for _, t := range news {
		s.pending = slices.DeleteFunc(s.pending, func(x []int) bool { return slices.Equal(x, t.x) })
		s.add(t)
	}
	randomTrials := min(len(s.space.free)+2, mostRandomTrials)
	if len(s.trials) < randomTrials {
		return
	}
	steps := min(len(news), mostFitSteps)
	if s.model == nil {
		steps = firstFitSteps
	}
	s.model = newModel(s.relevant(), s.fitter, steps)
	if s.model == nil {
		return
	}
	for _, x := range s.pending {
		s.model.expect(s.space.locate(nil, x))
	}
}

func (s *search) add(t trial) {
	if len(s.trials) == mostTrials {
		slices.SortStableFunc(s.trials, byCost)
		s.trials = slices.Delete(s.trials, mostTrials/2, mostTrials)
	}
	s.trials = append(s.trials, t)

	const firstTrials, usualRank = 10, 3
	if math.IsInf(s.usual, 1) && len(s.trials) >= firstTrials {
		s.usual = slices.SortedFunc(slices.Values(s.trials), byCost)[usualRank].cost
	}
	s.sinceBest++
	s.sinceMark++
	if t.cost >= s.lowest {
		return
	}
	s.lowest = t.cost
	s.sinceBest = 0
	if math.IsInf(s.usual, 1) || s.mark-t.cost >= significantGain*(s.usual-t.cost) {
		s.mark = t.cost
		s.sinceMark = 0
	}
}

func (s *search) converged() bool {
	const patience, patiencePerPosition = 15, 2
	return s.sinceMark > patience+patiencePerPosition*len(s.space.free)
}

func (s *search) awaits(x []int) bool {
	return slices.ContainsFunc(s.pending, func(pending []int) bool { return slices.Equal(pending, x) })
}

// relevant returns the trials that the model is made from: the nearest to the best, and the latest of the others. That
// bounds the time, and a model of one region fits it better than a model of all.
func (s *search) relevant() []trial {
	const least, perPosition, most = 56, 2, 128
	const nearShare = 0.8
	count := min(least+perPosition*len(s.space.free), most)
	if len(s.trials) <= count {
		return s.trials
	}
	best := slices.MinFunc(s.trials, byCost)
	kernel := s.fitter.kernel()
	distances := make([]float64, len(s.trials))
	order := make([]int, len(s.trials))
	for k, t := range s.trials {
		order[k] = k
		distances[k] = kernel.distance(best.point, t.point)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(distances[a], distances[b]), a-b) })
	nearest := int(nearShare * float64(count))
	slices.SortFunc(order[nearest:], func(a, b int) int { return b - a })

	relevant := make([]trial, count)
	for k := range relevant {
		relevant[k] = s.trials[order[k]]
	}
	return relevant
}
