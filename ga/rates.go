package ga

// A Rate returns the probability, from 0 to 1, that an operator is applied to an
// individual of fitness f, in a population whose feasible members have the given
// mean and best fitness. Fitness is the cost negated, so higher is better and an
// infeasible individual has -Inf.
type Rate func(f, mean, best float64) float64

// Adaptive returns the rate of MAG's equations 2 (Pc) and 3 (Pm), which spares the
// fit and stirs up the rest:
//
//	high − (high − low)·(f − mean)/(best − mean)   if f ≥ mean
//	high                                           if f < mean, or best = mean
//
// Both arguments are probabilities. The equations are reconstructed; the usual
// values are 0.9 and 0.6 for crossover, 0.1 and 0.001 for mutation.
func Adaptive(high, low float64) Rate {
	return func(f, mean, best float64) float64 {
		if f < mean || best <= mean {
			return high
		}
		return high - (high-low)*lead(f, mean, best)
	}
}

// SrinivasPatnaik returns the original adaptive rate of Srinivas and Patnaik,
// which leaves the best individual untouched:
//
//	k·(best − f)/(best − mean)   if f ≥ mean
//	below                        if f < mean, or best = mean
//
// Both arguments are probabilities.
func SrinivasPatnaik(k, below float64) Rate {
	return func(f, mean, best float64) float64 {
		if f < mean || best <= mean {
			return below
		}
		return k * (1 - lead(f, mean, best))
	}
}

// Fixed returns a rate that is always p.
func Fixed(p float64) Rate {
	return func(_, _, _ float64) float64 { return p }
}

// lead is (f − mean)/(best − mean), for mean ≤ f ≤ best and mean < best.
func lead(f, mean, best float64) float64 {
	if mean < -1 && best > 1 { // the difference may overflow
		return (f/2 - mean/2) / (best/2 - mean/2)
	}
	return (f - mean) / (best - mean)
}
