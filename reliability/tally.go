package reliability

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Tally is all that an estimate of a constant rate needs to know. Keep one up
// to date by adding to its fields, and multiply both by the same factor to
// forget the past. The zero value has seen nothing. It will never gain a field.
type Tally struct {
	// Events is the number of failures, or of repairs. It may be fractional.
	Events float64

	// Exposure is the time during which an event could have happened, whether
	// or not one did.
	Exposure float64
}

// Add returns the two tallies pooled. Adding the result of [Prior] to a node's
// tally draws its estimate toward the fleet's rate. If two valid tallies would
// overflow, both count half, which keeps the pooled rate.
func (t Tally) Add(other Tally) Tally {
	sum := t.plus(other)
	if !sum.valid() && t.valid() && other.valid() {
		return Tally{Events: t.Events/2 + other.Events/2, Exposure: t.Exposure/2 + other.Exposure/2}
	}
	return sum
}

func (t Tally) plus(other Tally) Tally {
	return Tally{Events: t.Events + other.Events, Exposure: t.Exposure + other.Exposure}
}

// Rate returns Events/Exposure, the maximum-likelihood estimate, and allocates
// nothing. It is 0 without events, and +Inf for events without exposure. Both
// fields must be finite and at least 0.
func (t Tally) Rate() (float64, error) {
	if err := t.validate(); err != nil || t.Events == 0 {
		return 0, err
	}
	return t.Events / math.Abs(t.Exposure), nil // Abs, for a negative zero
}

// Interval returns Garwood's two-sided confidence interval for the rate:
//
//	low  = G((1−c)/2; Events)/Exposure
//	high = G((1+c)/2; Events+1)/Exposure
//
// G(p; a) is the p-quantile of the gamma distribution of shape a, and c is the
// confidence, between 0 and 1 exclusive. Without exposure, nothing is known and
// the interval is 0 to +Inf.
//
// For whole Poisson counts the interval holds the true rate at least as often
// as c says. It is approximate for a tally that is discounted or includes a
// prior, and too narrow if events come in bursts.
func (t Tally) Interval(confidence float64) (low, high float64, err error) {
	if err := t.validate(); err != nil {
		return 0, 0, err
	}
	if inRange := confidence > 0 && confidence < 1; !inRange {
		return 0, 0, invalidf("confidence is %v, want above 0 and below 1", confidence)
	}
	if t.Exposure == 0 {
		return 0, math.Inf(1), nil
	}
	tail := (1 - confidence) / 2
	if t.Events > largeCount {
		z := distuv.UnitNormal.Quantile(tail)
		return wilsonHilferty(t.Events, z) / t.Exposure, wilsonHilferty(t.Events+1, -z) / t.Exposure, nil
	}

	// Gamma.Quantile can loop for ever on the tiny shapes that discounting
	// leads to, so invert the distribution function here.
	ceiling := 2*t.Events + 100
	if t.Events > smallCount {
		gamma := distuv.Gamma{Alpha: t.Events, Beta: 1}
		low = lastWhere(ceiling, func(x float64) bool { return gamma.CDF(x) <= tail })
	}
	gamma := distuv.Gamma{Alpha: t.Events + 1, Beta: 1}
	high = lastWhere(ceiling, func(x float64) bool { return gamma.Survival(x) >= tail })
	return low / t.Exposure, high / t.Exposure, nil
}

const (
	// smallCount is a shape whose gamma distribution has a median that underflows to 0.
	smallCount = 1e-4
	// largeCount is the shape beyond which wilsonHilferty gives the quantiles.
	largeCount = 1e5
)

// wilsonHilferty returns the point z standard deviations into a gamma
// distribution of a large shape, whose cube root is very nearly normal.
func wilsonHilferty(shape, z float64) float64 {
	root := 1 - 1/(9*shape) + z/(3*math.Sqrt(shape))
	return shape * root * root * root
}

// lastWhere returns the largest x in (0, ceiling) for which holds is true, or 0.
// Once false, holds must stay false. Positive floats are ordered as their bits
// are, so bisecting the bits finds an x of any magnitude in 64 steps.
func lastWhere(ceiling float64, holds func(x float64) bool) float64 {
	low, high := uint64(0), math.Float64bits(ceiling)
	for high-low > 1 {
		if middle := (low + high) / 2; holds(math.Float64frombits(middle)) {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Float64frombits(low)
}

func (t Tally) valid() bool { return isAmount(t.Events) && isAmount(t.Exposure) }

func (t Tally) validate() error {
	return cmp.Or(checkAmount("Tally.Events", t.Events), checkAmount("Tally.Exposure", t.Exposure))
}

// Prior returns what a fleet says about any one of its nodes, as a tally to add
// to that node's own. The fleet must include the nodes that never failed.
//
// The prior's rate is the fleet's pooled rate. Its size is learnt from how much
// the nodes differ: if by no more than chance, it weighs as much as the whole
// fleet and every node gets about the pooled rate; if widely, it is light and a
// node's own history soon prevails. It is zero for a fleet without exposure.
// Bursts of failures look like differences between nodes and make it too light.
//
// This is an empirical Bayes estimate. Rates are taken to follow a gamma
// distribution, whose shape a = Events is fitted by the method of moments:
//
//	E[Σ(nᵢ/N − wᵢ)²] = (1−W)/N + Σwᵢ²(1 − 2wᵢ + W)/a
//
// Node i has nᵢ of the N events and the share wᵢ of the exposure; W = Σwᵢ².
// Prior takes linear time and allocates nothing.
func Prior(fleet []Tally) (Tally, error) {
	var total Tally
	for i, node := range fleet {
		if total = total.plus(node); !node.valid() || !total.valid() {
			return Tally{}, invalidf("tally %d is %+v, want numbers of at least 0 with a finite total", i, node)
		}
	}
	if total.Exposure == 0 {
		return Tally{}, nil
	}
	if total.Events == 0 {
		return total, nil
	}

	var scatter, squares, cubes float64
	for _, node := range fleet {
		w := node.Exposure / total.Exposure
		residual := node.Events/total.Events - w
		scatter += residual * residual
		squares += w * w
		cubes += w * w * w
	}
	excess := scatter - (1-squares)/total.Events
	leverage := squares - 2*cubes + squares*squares

	shape := total.Events
	switch {
	case leverage < 1e-12:
		// One node has all the exposure, so the spread cannot be seen. Assume a
		// wide one: a standard deviation as large as the mean.
		shape = min(shape, 1)
	case excess > 0:
		shape = min(shape, leverage/excess)
	}
	return Tally{Events: shape, Exposure: total.Exposure * (shape / total.Events)}, nil
}
