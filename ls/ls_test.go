package ls_test

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/solvertest"
)

func TestContracts(t *testing.T) {
	for name, solver := range map[string]ls.Solver{"iterated": {}, "once": {Once: true}} {
		t.Run(name, func(t *testing.T) {
			solvertest.Check(t, solver)
			solvertest.CheckExtras(t, solver, solvertest.Shapes, solvertest.Scoring, solvertest.LocalSearches)
		})
	}
	solvertest.CheckExtras(t, ls.Solver{}, solvertest.Violations)
}

func TestPerturbationsLeadOutOfLocalOptima(t *testing.T) {
	problem := testproblem.Traps(6)
	once := testproblem.MeanCost(t, ls.Solver{Once: true}, problem, 300_000)
	assert.Less(t, testproblem.MeanCost(t, ls.Solver{}, problem, 300_000), 0.7*once)
}

func TestOnceImprovesEachStartAndFinishes(t *testing.T) {
	starts := [][]int{{1, 1, 1, 1, 1, 0, 1, 0, 1, 0}, {0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, {0, 0, 1, 1, 1, 1, 1, 1, 1, 1}}
	result, err := ls.Solver{Once: true}.Solve(t.Context(), testproblem.Traps(2), metasched.Options{Starts: starts})
	require.NoError(t, err)
	assert.Equal(t, metasched.StopFinished, result.Stop)
	assert.Zero(t, result.Cost)
	assert.InDelta(t, 3+3*10, result.Evaluations, 10)
}

// A point's level counts before its offset, and only the level shows in its cost.
type point struct{ level, offset int }

func compare(a, b *point) int { return cmp.Or(a.level-b.level, a.offset-b.offset) }

// A stepper changes its point in place. It lowers the level while the offset is odd, or else the offset.
type stepper struct {
	lowersLevel bool
	at          point
}

func (s *stepper) Begin(from *point) { s.at = *from }

func (s *stepper) Advance(int64) (int64, bool) {
	odd := s.at.offset%2 == 1
	if s.lowersLevel && odd && s.at.level > 0 {
		s.at = point{s.at.level - 1, s.at.offset + 1}
	} else if !s.lowersLevel && s.at.offset > 0 {
		s.at.offset--
	}
	return 1, false
}

func (s *stepper) Best() (*point, float64) { return &s.at, float64(s.at.level) }

func steppers() ls.Problem[*point] {
	return ls.Problem[*point]{
		Start:   &point{5, 40},
		Cost:    func(p *point) float64 { return float64(p.level) },
		Compare: compare,
		Clone:   func(p *point) *point { return new(*p) },
		NewLocalSearch: func(k int, _ *rand.Rand, _ func() bool) metasched.LocalSearch[*point] {
			return &stepper{lowersLevel: k == 0}
		},
	}
}

// Neither search gets far alone, and most gains show only to Compare.
func TestSearchesOfDifferentKindsBuildOnEachOther(t *testing.T) {
	problem := steppers()
	best, stats, err := ls.Improve(t.Context(), problem, metasched.Options{Stall: 3, Workers: 2})
	require.NoError(t, err)
	assert.Equal(t, point{}, *best)
	assert.Equal(t, metasched.StopStall, stats.Stop)
	assert.Zero(t, stats.Cost)
	assert.Equal(t, point{5, 40}, *problem.Start)
}

// A wanderer ends after each step, which is as likely to be bad as good. It forgets its start.
type wanderer struct {
	rng *rand.Rand
	x   float64
}

func (w *wanderer) Begin(from float64) { w.x = from }

func (w *wanderer) Advance(int64) (int64, bool) {
	w.x += w.rng.NormFloat64()
	return 1, true
}

func (w *wanderer) Best() (float64, float64) { return w.x, math.Abs(w.x) }

func TestASearchThatHasEndedBeginsAgainFromTheBest(t *testing.T) {
	problem := ls.Problem[float64]{Start: 100, Cost: math.Abs}
	problem.NewLocalSearch = func(_ int, rng *rand.Rand, _ func() bool) metasched.LocalSearch[float64] {
		return &wanderer{rng: rng}
	}
	alone, stats, err := ls.Improve(t.Context(), problem, metasched.Options{Evaluations: 1001})
	require.NoError(t, err)
	assert.InDelta(t, 0, alone, 0.02)
	assert.Equal(t, math.Abs(alone), stats.Cost)
	assert.EqualValues(t, 1001, stats.Evaluations)

	together, _, err := ls.Improve(t.Context(), problem, metasched.Options{Evaluations: 1001, Workers: 5})
	require.NoError(t, err)
	assert.Equal(t, alone, together)
}

func TestImproveReturnsTheStartWithAnError(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	best, _, err := ls.Improve(ended, steppers(), metasched.Options{})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, point{5, 40}, *best)

	for want, spoil := range map[string]func(*ls.Problem[*point], *metasched.Options){
		"NewLocalSearch is nil": func(p *ls.Problem[*point], _ *metasched.Options) { p.Cost = nil },
		"Round is -1":           func(p *ls.Problem[*point], _ *metasched.Options) { p.Round = -1 },
		"Elite is set":          func(_ *ls.Problem[*point], o *metasched.Options) { o.Elite = 1 },
		"Workers is -1":         func(_ *ls.Problem[*point], o *metasched.Options) { o.Workers = -1 },
	} {
		problem, options := steppers(), metasched.Options{}
		spoil(&problem, &options)
		best, _, err := ls.Improve(t.Context(), problem, options)
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
		assert.Same(t, problem.Start, best)
	}
}
