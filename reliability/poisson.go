package reliability

import "math"

const (
	// negligible is the relative size of a term that no longer changes a sum.
	negligible = 0x1p-54
	// seriesLimit is the largest mean whose Poisson terms are summed one by one.
	seriesLimit = 32
	// fractionLimit is the largest mean for which continued fractions serve at every k.
	fractionLimit = 1e10
)

// logPoisson returns ln(mᵏe^(−m)/k!) for a whole k ≥ 0 and a finite m > 0.
func logPoisson(k, m float64) float64 {
	if k < 100 || m < k/2 {
		logFactorial, _ := math.Lgamma(k + 1)
		return k*math.Log(m) - m - logFactorial
	}
	// Those three terms are huge and cancel. Stirling's series for k! lets
	// them cancel on paper instead.
	stirling := (1.0/12 - (1.0/360-1/(1260*k*k))/(k*k)) / k
	return k*math.Log1p((m-k)/k) - (m - k) - math.Log(2*math.Pi*k)/2 - stirling
}

// poissonAtMost returns ln P(N ≤ k) and E[N | N ≤ k] for a Poisson count N with
// finite mean m ≥ 0 and a whole k ≥ 1. The logarithm stays accurate where the
// probability itself rounds to 0 or 1.
func poissonAtMost(k, m float64) (logProbability, mean float64) {
	if m <= seriesLimit {
		return poissonSeries(k, m)
	}

	logLast := logPoisson(k, m)
	if z := (k - m) / math.Sqrt(m); m > fractionLimit && math.Abs(z) < 1 {
		// The fractions below would take up to millions of steps. Edgeworth's
		// series, P = Φ(z) + P(N = k)·(4−z²)/6, errs by less than 1/m.
		last := math.Exp(logLast)
		within := math.Erfc(-z/math.Sqrt2)/2 + last*(4-z*z)/6
		return math.Log(within), m * (1 - last/within)
	}

	// Each tail is P(N = k) times a continued fraction of the incomplete gamma
	// function. Take the smaller tail: its fraction has positive terms only.
	// It takes a few steps far from m = k, and on the order of ∛k near it.
	if m > k {
		shortfall := continuedFraction(func(i float64) (a, b float64) {
			return i * (k + 1 - i), m - k + 2*i
		})
		return logLast - math.Log((m-k+shortfall)/m), k - shortfall
	}
	last := math.Exp(logLast)
	above := m * last / (k - m + 1 + continuedFraction(func(i float64) (a, b float64) {
		return i * m, k - m + 1 + i
	}))
	return math.Log1p(-above), m * (1 - last/(1-above))
}

// poissonSeries is poissonAtMost for a small m. It splits the series of eᵐ
// after term k, so that P(N ≤ k) = head/(head+tail).
func poissonSeries(k, m float64) (logProbability, mean float64) {
	term, head, tail, weighted := 1.0, 1.0, 0.0, 0.0
	i := 1.0
	for ; i <= k && term > 0; i++ {
		term *= m / i
		head += term
		weighted += i * term
	}
	for ; term > tail*negligible; i++ {
		term *= m / i
		tail += term
	}
	return 0 - math.Log1p(tail/head), weighted / head
}

// continuedFraction returns a₁/(b₁ + a₂/(b₂ + …)) by Steed's method. Every b
// must be positive, and every a up to a zero, which ends the fraction.
func continuedFraction(term func(i float64) (a, b float64)) float64 {
	a, b := term(1)
	d := 1 / b
	step := a * d
	sum := step
	for i := 2.0; math.Abs(step) > sum*negligible; i++ {
		a, b = term(i)
		carried := a * d
		d = 1 / (b + carried)
		step *= -carried * d
		sum += step
	}
	return sum
}
