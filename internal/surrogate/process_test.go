package surrogate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// sample returns points of two numbers and a choice, with the values of a function that ignores the second number.
func sample(n int, noise float64) (points []point, values []float64) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range n {
		p := point{rng.Float64(), rng.Float64(), float64(rng.IntN(4))}
		points = append(points, p)
		values = append(values, math.Sin(6*p[0])+p[2]/4+noise*rng.NormFloat64())
	}
	return points, values
}

func mustProcess(t *testing.T, k kernel, points []point, values []float64) *process {
	t.Helper()
	p, ok := newProcess(k, points)
	require.True(t, ok)
	require.True(t, p.setValues(values))
	return p
}

// correlations builds the matrix of a process plainly, for gonum.
func correlations(k kernel, points []point) *mat.Dense {
	m := mat.NewDense(len(points), len(points), nil)
	for a := range points {
		for b := range points {
			correlation, _ := matern(k.distance(points[a], points[b]))
			m.Set(a, b, correlation)
		}
		m.Set(a, a, 1+k.noise)
	}
	return m
}

// explained returns vᵀ·M⁻¹·w.
func explained(t *testing.T, m *mat.Dense, v, w []float64) float64 {
	t.Helper()
	var solved mat.VecDense
	require.NoError(t, solved.SolveVec(m, mat.NewVecDense(len(w), w)))
	return mat.Dot(mat.NewVecDense(len(v), v), &solved)
}

func TestPredictionsAreThoseOfTheTextbook(t *testing.T) {
	k := kernel{weights: []float64{3, 0.5, 0.2}, noise: 0.01}
	points, values := sample(20, 0)
	p := mustProcess(t, k, points, values)
	at := point{0.3, 0.6, 2}
	c := p.appendCorrelations(nil, at)
	m := correlations(k, points)
	variance := explained(t, m, values, values) / 20

	mean, deviation := p.predict(at)
	assert.InDelta(t, explained(t, m, c, values), mean, 1e-9)
	assert.InDelta(t, math.Sqrt(variance*(1-explained(t, m, c, c))), deviation, 1e-9)

	p.expect(point{0.31, 0.6, 2})
	c = p.appendCorrelations(nil, at)
	meanAfter, deviationAfter := p.predict(at)
	assert.Equal(t, mean, meanAfter)
	assert.InDelta(t, math.Sqrt(variance*(1-explained(t, correlations(k, p.points), c, c))), deviationAfter, 1e-9)
	assert.Less(t, deviationAfter, deviation)
}

func TestTheGradientIsThatOfTheLikelihood(t *testing.T) {
	points, values := sample(15, 0.1)
	f := fitter{logs: []float64{1, -1, 0.3, -3}}
	likelihood := func(i int, shift float64) float64 {
		moved := fitter{logs: slices.Clone(f.logs)}
		moved.logs[i] += shift
		m := correlations(moved.kernel(), points)
		logDeterminant, _ := mat.LogDet(m)
		return -(15*math.Log(explained(t, m, values, values)) + logDeterminant) / 2
	}
	const h = 1e-5
	for i, slope := range mustProcess(t, f.kernel(), points, values).gradient() {
		assert.InDelta(t, (likelihood(i, h)-likelihood(i, -h))/(2*h), slope, 1e-5)
	}
}

func TestTheFitterFindsAnIdlePositionAndTheNoise(t *testing.T) {
	for _, noise := range []float64{0.01, 0.2} {
		points, values := sample(80, noise)
		f := newFitter(3)
		for range 40 {
			f.step(mustProcess(t, f.kernel(), points, values))
		}
		k := f.kernel()
		assert.Less(t, k.weights[1], k.weights[0]/20)
		assert.InEpsilon(t, noise, math.Sqrt(k.noise*mustProcess(t, k, points, values).variance), 0.4)
	}
}

func TestExpectedImprovementIsTheIntegral(t *testing.T) {
	for _, mean := range []float64{-3, 0, 1, 8, 13, 30} {
		normal := distuv.Normal{Mu: mean, Sigma: 2}
		want := quad.Fixed(func(v float64) float64 { return -v * normal.Prob(v) }, -20, 0, 500, nil, 0)
		assert.InDelta(t, math.Log(want), logImprovement(0, mean, 2), 0.01, "mean %v", mean)
	}
}

func TestASearchKeepsABoundedNumberOfTrialsAndTheBest(t *testing.T) {
	s := search{lowest: math.Inf(1), usual: math.Inf(1)}
	for k := range 3 * mostTrials {
		s.add(trial{cost: float64(k)})
		require.LessOrEqual(t, len(s.trials), mostTrials)
	}
	assert.Zero(t, slices.MinFunc(s.trials, byCost).cost)
}
