package surrogate

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A point is a vector in the model's units. An ordered position runs from 0 to 1, and a choice keeps its value.
type point []float64

// gap is the squared distance of two values. Choices that differ are as far apart as the ends of a range.
func gap(a, b float64) float64 {
	d := (a - b) * (a - b)
	if d > 1 {
		return 1
	}
	return d
}

// A kernel tells how alike the costs of two points are. It is Matérn's, with a smoothness of 5/2.
type kernel struct {
	weights []float64 // for each position, 1 over the square of its length scale. An idle one has a small weight
	noise   float64   // the variance of a trial, as a share of the cost's
}

// distance returns the squared distance of two points, in length scales.
func (k kernel) distance(a, b point) (sum float64) {
	for i, weight := range k.weights {
		sum += weight * gap(a[i], b[i])
	}
	return sum
}

// matern returns the correlation at a squared distance, and its derivative by that.
func matern(distance float64) (correlation, slope float64) {
	r := math.Sqrt(5 * distance)
	decay := math.Exp(-r)
	return (1 + r + r*r/3) * decay, -5.0 / 6 * (1 + r) * decay
}

// A process is a Gaussian process with a mean of 0, conditioned on the values at some points.
type process struct {
	kernel   kernel
	points   []point   // the ones that have values, and then the ones that are expected
	factor   cholesky  // of the points' correlations
	slopes   []float64 // of the correlation of each point that has a value with each earlier one
	alpha    []float64 // the values, times the inverse of their points' correlations
	variance float64   // of the values, at its most likely

	scratch []float64
}

// newProcess returns false if the correlations are singular. The process has yet to get its values.
func newProcess(k kernel, points []point) (*process, bool) {
	n := len(points)
	p := &process{kernel: k, points: points[:n:n], slopes: make([]float64, 0, n*n/2)}
	for b, at := range points {
		row := make([]float64, b+1)
		for a, earlier := range points[:b] {
			correlation, slope := matern(k.distance(earlier, at))
			row[a] = correlation
			p.slopes = append(p.slopes, slope)
		}
		row[b] = 1 + k.noise
		if !p.factor.extend(row) {
			return nil, false
		}
	}
	return p, true
}

// setValues takes a value for each point, and reports whether they vary. No point may be expected yet.
func (p *process) setValues(values []float64) bool {
	p.alpha = append(p.alpha[:0], values...)
	p.factor.solve(p.alpha)
	p.variance = floats.Dot(p.alpha, values) / float64(len(values))
	return p.variance > 0
}

// appendCorrelations appends the correlation of a point with each of the process's.
func (p *process) appendCorrelations(to []float64, at point) []float64 {
	for _, other := range p.points {
		correlation, _ := matern(p.kernel.distance(at, other))
		to = append(to, correlation)
	}
	return to
}

// predict returns the mean and the standard deviation of the value at a point, without its noise.
func (p *process) predict(at point) (mean, deviation float64) {
	const leastUnexplained = 1e-14 // rounding can take it below 0
	p.scratch = p.appendCorrelations(p.scratch[:0], at)
	mean = floats.Dot(p.alpha, p.scratch[:len(p.alpha)])
	p.factor.forward(0, p.scratch)
	unexplained := max(1-floats.Dot(p.scratch, p.scratch), leastUnexplained)
	return mean, math.Sqrt(p.variance * unexplained)
}

// expect takes a point to have the value that is predicted for it. That leaves every mean as it is, and lowers the
// deviations nearby, so that trials which run at once spread out (the "kriging believer").
func (p *process) expect(at point) {
	row := p.appendCorrelations(make([]float64, 0, len(p.points)+1), at)
	if p.factor.extend(append(row, 1+p.kernel.noise)) {
		p.points = append(p.points, at)
	}
}

// gradient returns the derivatives of the logarithm of the values' likelihood, by the logarithms of the kernel's
// weights, and last by the logarithm of its noise. No point may be expected yet.
func (p *process) gradient() []float64 {
	inverse := p.factor.inverse()
	misfit := func(a, b int) float64 { return p.alpha[a]*p.alpha[b]/p.variance - inverse(a, b) }
	positions := len(p.kernel.weights)
	gradient := make([]float64, positions+1)
	pair := 0
	for b, at := range p.points {
		for a, earlier := range p.points[:b] {
			pull := misfit(a, b) * p.slopes[pair]
			pair++
			for i, v := range earlier {
				gradient[i] += pull * gap(at[i], v)
			}
		}
		gradient[positions] += misfit(b, b) * p.kernel.noise / 2
	}
	floats.Mul(gradient[:positions], p.kernel.weights)
	return gradient
}

// logImprovement returns the logarithm of the expected improvement on the lowest value, where a value is normal.
func logImprovement(lowest, mean, deviation float64) float64 {
	const tail = -6 // below this the exact form cancels itself out
	z := (lowest - mean) / deviation
	logDensity := -z*z/2 - math.Log(2*math.Pi)/2
	if z < tail {
		return math.Log(deviation) + logDensity - math.Log(z*z+3)
	}
	return math.Log(deviation * (z*math.Erfc(-z/math.Sqrt2)/2 + math.Exp(logDensity)))
}
