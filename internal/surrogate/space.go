package surrogate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/moves"
	"github.com/metasched/metasched/internal/vector"
)

// The standard deviation of a step is drawn from a range, in which each order of magnitude is as likely.
const (
	widestStep = 0.4 // as a share of a position's range
	stepRange  = 100 // the ratio of the widest to the narrowest
)

// mostTaken bounds the memory for vectors that have been tried. The run catches the ones that are forgotten.
const mostTaken = 1 << 16

// A space makes the candidates for a problem's trials, and tells which may be tried.
type space struct {
	problem metasched.Problem
	rng     *rand.Rand
	moves   moves.Neighbourhood
	free    []int // the positions that have more than one value

	taken  map[uint64]bool // the hashes of the vectors that have been tried or proposed
	faulty []int           // a vector with which one of the problem's funcs has broken its contract

	// Where few vectors are feasible, steps from the least violating candidate find them.
	leastViolating []int
	leastViolation float64
}

func newSpace(problem metasched.Problem, rng *rand.Rand) *space {
	s := &space{problem: problem, rng: rng, moves: moves.For(problem)(), taken: map[uint64]bool{}}
	for i, size := range problem.Sizes {
		if size > 1 {
			s.free = append(s.free, i)
		}
	}
	return s
}

// locate returns the point of x, in the memory of p if that is large enough.
func (s *space) locate(p point, x []int) point {
	p = p[:0]
	for _, i := range s.free {
		v := float64(x[i])
		if s.problem.Ordered[i] {
			v /= float64(s.problem.Sizes[i] - 1)
		}
		p = append(p, v)
	}
	return p
}

func (s *space) take(x []int) {
	if len(s.taken) >= mostTaken {
		clear(s.taken)
	}
	s.taken[vector.Hash(x)] = true
}

// admits reports whether x is worth a trial: it is new, valid and feasible.
func (s *space) admits(x []int) bool {
	if s.problem.Check(x) != nil {
		s.faulty = slices.Clone(x)
		return false
	}
	return !s.taken[vector.Hash(x)] && s.feasible(x)
}

func (s *space) feasible(x []int) bool {
	if s.problem.Violation == nil {
		return true
	}
	violation := s.problem.Violation(x)
	if !(violation >= 0) {
		s.faulty = slices.Clone(x)
		return false
	}
	if s.leastViolating == nil || violation <= s.leastViolation {
		s.leastViolating = append(s.leastViolating[:0], x...)
		s.leastViolation = violation
	}
	return violation == 0
}

// step fills x with a neighbour of another vector. reach scales its distance.
func (s *space) step(x, from []int, reach float64) {
	copy(x, from)
	// The usual moves can keep a sum or a difference, as constraints often ask.
	mayKeepConstraint := s.problem.Violation != nil && s.rng.IntN(2) == 0
	if s.problem.Neighbor != nil || mayKeepConstraint {
		s.moves.Step(s.rng, x)
	} else {
		s.perturb(x, reach)
	}
	s.repair(x)
}

// perturb changes from one to all of the positions of x, and mostly few.
func (s *space) perturb(x []int, reach float64) {
	deviation := reach * widestStep / math.Pow(stepRange, s.rng.Float64())
	count := int(math.Pow(float64(len(s.free)+1), s.rng.Float64()))
	for range count {
		i := s.free[s.rng.IntN(len(s.free))]
		size := s.problem.Sizes[i]
		if !s.problem.Ordered[i] {
			if count == 1 || s.rng.IntN(2) == 0 { // another choice is a long step
				x[i] = s.rng.IntN(size)
			}
			continue
		}
		step := deviation * s.rng.NormFloat64() * float64(size-1)
		if count <= 2 { // or a position of few values would never move
			step = math.Copysign(max(math.Abs(step), 1), step)
		}
		x[i] = moves.Shifted(x[i], math.Round(step), size)
	}
}

// jump fills x with another vector in which position i has a far value. Choices take their turns.
func (s *space) jump(x, from []int, i, turn int) {
	const near = 0.1 // of the range
	copy(x, from)
	size := s.problem.Sizes[i]
	if s.problem.Ordered[i] {
		for math.Abs(float64(x[i]-from[i])) <= near*float64(size) {
			x[i] = s.rng.IntN(size)
		}
	} else {
		x[i] = (from[i] + 1 + turn%(size-1)) % size
	}
	s.repair(x)
}

func (s *space) repair(x []int) {
	if s.problem.Repair != nil {
		s.problem.Repair(s.rng, x)
	}
}
