package sa

// These constants were chosen by measurement, on tours, quadratic and generalised assignment, flow shops, routing and
// rosters.

// The descent (descent.go).
const (
	descentShare           = 0.15  // of a cooling's budget
	briskParts, briskMoves = 4, 20 // it takes another share after a gain for one in so many parts, or moves
	fewestDescentMoves     = 100
	idleShare              = 0.25 // it ends when this share of its moves, the last ones, gained nothing
	uncalibratedUnit       = 10   // stands for its length, for each part of the state, if there is none
)

// Calibration (calibration.go). A temperature is a factor times a quantile of the descent's gains.
const (
	lateShare                  = 0.25 // of the gains, the last ones, from which start and end are taken
	startFactor, startQuantile = 0.6, 0.7
	endFactor, endQuantile     = 0.25, 0.3
	topFactor, topQuantile     = 0.7, 0.95
	smallFactor, smallQuantile = 0.5, 0.02 // of gains and losses, for the end
	leastSpan                  = 5         // start over end

	// The start also takes this share of the descent's last losses, if that needs no more than so many times the top.
	startAcceptance, mostAboveTop = 0.2, 4

	// The budgets, in moves for each part, below which the temperatures are the fine ones, and above which they cover
	// all steps.
	fineBelow, wideAbove = 1000.0, 4000.0

	// The ratio between two sizes of deltas above which the larger is likely to be a penalty, and above which it surely is.
	likelyGap, sureGap = 6, 200

	roundingNoise = 1e-13 // the share of the largest delta below which one is a rounding error
)

// The weight of violation (penalty.go).
const (
	feasibleShare = 0.002 // of a stage's moves, above which it falls, and otherwise rises
	weightStep    = 1.06
	mostStepsDown = 4   // after one stage
	weightRange   = 1e4 // how far it may go from its first value

	lateFrom, lateWeightStep = 0.65, 1.4 // past this share of a cooling's stages, the step after one with nothing feasible

	seekingDepth = 3 // the penalty of a small rise of the violation, in temperatures, when a cooling begins to seek
	seekingStep  = 1.03
	leastRises   = 0.5  // of the violation, in as many moves as the state has parts; with fewer, the weight falls
	longestHold  = 0.85 // the share of a cooling for which it may stay hot
)

// The annealing of a costly problem (costly.go, costly_chain.go).
const (
	costlyHeat = 0.5 // the factor on the calibrated temperatures, since budgets are small
	nearTries  = 8   // how many known neighbours a trial draws before it goes farther
)

// The coolings (schedule.go). A length is in descents.
const (
	stretch      = 3    // a cooling takes the whole budget if that is less than so many times its length
	leastSplit   = 400  // it does so too if the budget is less than this
	frozenLength = 2    // a cooling ends after so long with no worsening move,
	frozenShare  = 0.05 // if that is also this share of its moves
	reheatFactor = 2    // on a start temperature at which none was taken
	hotEvery     = 3    // of a stepwise solver's coolings, one in so many is as hot as one from a random state
	patience     = 3    // how many reheats in a row may fail before a chain begins afresh
)

// A series is the shape of the default coolings.
type series struct {
	stages float64 // of a whole cooling

	// Cooling number k is first·k^growth times as long as the descent, or as the state's size under guidance.
	first, growth float64

	leastShare float64 // of the budget, for a cooling

	// A reheat goes back to a random point between these two on the way from the
	// start temperature (0) to the end (1).
	hottestReheat, coldestReheat float64

	perStep int // the coolings of one call of a stepwise solver
}

// seriesFor returns the series for a walker. A guided one gains more from many short
// coolings than from a few long ones.
func seriesFor(guided bool, use use) series {
	switch {
	case guided:
		return series{stages: 30, first: 14, growth: 0.25, hottestReheat: 0.1, coldestReheat: 0.35, perStep: 10}
	case use == asLocalSearch:
		return series{stages: 20, first: 3, leastShare: 0.01, coldestReheat: 0.3, perStep: 1}
	case use == asStep:
		return series{stages: 30, first: 3, growth: 2, coldestReheat: 0.3, perStep: 1}
	}
	return series{stages: 70, first: 8, growth: 2, coldestReheat: 0.5}
}
