package costly

import (
	"math"
	"sync/atomic"
)

// firstStageRounds is the length of the first stage. Each later one is as long as all before it.
const firstStageRounds = 8

// A Stage is the part of its budget that a search shows to a solver that plans by one. The lengths of stages do
// not depend on the real budget, which only cuts the last one short. So the evaluations of a small budget are the
// first ones of a large budget, and a journal serves both.
type Stage struct {
	batch        int64
	from, length int64       // in evaluations
	planned      atomic.Bool // whether the solver has asked for the length. Until then, the stage does not end
}

// NewStage returns the stage of a search whose rounds have so many vectors. It has yet to begin.
func NewStage(batch int) *Stage { return &Stage{batch: int64(batch)} }

// Begin begins a stage, after so many evaluations.
func (s *Stage) Begin(spent int64) {
	s.from = spent
	s.length = max(spent/s.batch, firstStageRounds) * s.batch
}

// End ends a stage, and reports whether another is of use: the solver has planned by this one, and has evaluated
// something in it.
func (s *Stage) End(spent int64) (again bool) {
	planned := s.planned.Swap(false)
	return planned && spent > s.from
}

// Plan returns the length of the stage, which from then on limits the search. Any goroutine may call it.
func (s *Stage) Plan() int64 {
	s.planned.Store(true)
	return s.length
}

// Left returns what is left of the stage after so many evaluations of the search. A nil stage sets no limit.
func (s *Stage) Left(spent int64) int64 {
	if s == nil || !s.planned.Load() {
		return math.MaxInt64
	}
	return max(s.from+s.length-spent, 0)
}
