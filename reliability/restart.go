package reliability

import "math"

// restart returns ln P and the mean number of recoveries given success, for a
// task that begins again after each of at most k recoveries. It needs finite
// x = σt > 0, 0 < u ≤ 1 and k ≥ 1; k may be +Inf.
//
// A try succeeds with q = e^(−x) and leads to another with r = u(1−q), so the
// number of recoveries is geometric.
func restart(x, u, k float64) (logSuccess, recoveries float64) {
	// Take whichever of q and 1−q is small directly, so that both are accurate.
	var q, failed float64
	if x < math.Ln2 {
		failed = -math.Expm1(-x)
		q = 1 - failed
	} else {
		q = math.Exp(-x)
		failed = 1 - q
	}
	r := u * failed
	stop := (1 - u) + u*q // 1−r

	// With no cap P = q/(1−r), which is 1 if every failure is recoverable.
	switch {
	case u == 1:
	case q > 1e-300:
		logSuccess = -math.Log1p((1 - u) * failed / q)
	default:
		logSuccess = -x - math.Log(stop)
	}
	if math.IsInf(k, 1) {
		return logSuccess, r / stop
	}

	// A cap of n tries multiplies P by 1−rⁿ.
	n := k + 1
	if r < 0.5 {
		rn := math.Pow(r, n)
		return logSuccess + math.Log1p(-rn), r/stop - n*rn/(1-rn)
	}
	if stop < 1e-300 {
		// r is 1 to any precision: each try is as likely to be the lucky one.
		return math.Log(n) - x, k / 2
	}
	// Near r = 1 the two terms of the mean above cancel. With r = e^(−h), the
	// parts that cancel are both 1/h and drop out.
	h := -math.Log1p(-stop)
	return logSuccess + logOneMinusExp(n*h), n*truncatedMean(n*h) - truncatedMean(h)
}

// truncatedMean returns 1/x − 1/(eˣ−1) for x ≥ 0: the mean of an exponential
// variable of rate x, given that it is below 1. At x = σt this is the share of
// a task that is done when a try fails.
func truncatedMean(x float64) float64 {
	if x < 0.1 {
		// The Taylor series, since the two terms cancel.
		s := x * x
		return 0.5 - x*(1.0/12-s*(1.0/720-s*(1.0/30240-s*(1.0/1209600))))
	}
	return 1/x - 1/math.Expm1(x)
}

// logOneMinusExp returns ln(1 − e^(−x)) for x > 0.
func logOneMinusExp(x float64) float64 {
	if x < math.Ln2 {
		return math.Log(-math.Expm1(-x))
	}
	return math.Log1p(-math.Exp(-x))
}
