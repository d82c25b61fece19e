package reliability

import (
	"cmp"
	"math"
)

// Reliability returns R(t) = e^(−λt) (reconstructed), the probability of no
// failure in a time t at the rate λ. Both must be finite and at least 0.
func Reliability(rate, t float64) (float64, error) {
	return FailureCount(rate, t, 0)
}

// Unreliability returns F(t) = 1 − R(t) (reconstructed), the probability of at
// least one failure, on the domain of [Reliability]. Unlike the subtraction, it
// is accurate when failure is rare.
func Unreliability(rate, t float64) (float64, error) {
	if err := cmp.Or(checkAmount("rate", rate), checkAmount("t", t)); err != nil {
		return 0, err
	}
	return -math.Expm1(-rate * t), nil
}

// Hazard returns −R′/R (reconstructed), the rate at which survivors fail. In
// this model it is the same λ at every age, so one point of the curve fixes it:
// λ = −ln(1−F)/t, for something that fails within t with the probability
// F = unreliability. It needs 0 ≤ F ≤ 1 and a finite t > 0; F = 1 gives +Inf.
func Hazard(unreliability, t float64) (float64, error) {
	if err := checkProbability("unreliability", unreliability); err != nil {
		return 0, err
	}
	if !isAmount(t) || t == 0 {
		return 0, invalidf("t is %v, want a finite number above 0", t)
	}
	return -math.Log1p(-unreliability) / t, nil
}

// FailureCount returns (λt)ᵖe^(−λt)/p!, the probability of exactly p = count
// failures, for p ≥ 0 on the domain of [Reliability]. It is repaired: the paper
// omits (λt)ᵖ, without which the probabilities do not sum to 1.
func FailureCount(rate, t float64, count int) (float64, error) {
	if err := cmp.Or(checkAmount("rate", rate), checkAmount("t", t), checkCount("count", count)); err != nil {
		return 0, err
	}
	mean := rate * t
	switch {
	case count == 0:
		return math.Exp(-mean), nil
	case mean == 0 || math.IsInf(mean, 1):
		return 0, nil
	}
	return math.Exp(logPoisson(float64(count), mean)), nil
}
