package schedule

// The constants of the default solver. Sizes, regrets and energies are in units of
// the typical task's priced cost, so none depends on the scale of a problem.

// Pricing (market.go, balance.go).
const (
	firstBlur         = 0.4
	lastBlur          = 0.001
	mostEpochs        = 60
	leastDraws        = 10.0
	sampleGrowth      = 1.3
	sampleDraws       = 48.0
	pricingPairs      = 6e8
	blurPerDrift      = 2.0
	fastestFocus      = 0.33
	rentRadius        = 0.4
	balanced          = 0.05
	radiusPerBlur     = 1.0
	roundsPerEpoch    = 12
	pricingCandidates = 24
	pricingMargin     = 2.5
	pricingJitter     = 1.0
	damping           = 0.5
	momentum          = 0.5
)

// The options that a search gets (shortlist.go, guide.go).
const (
	searchCandidates = 5
	leastCandidates  = 6
	searchReach      = 1.2
	searchJitter     = 0.02
	fewTasks         = 32.0
	fewPerNode       = 25.0
	rateFloor        = 1.5
)

// The walker's energy (walker.go).
const (
	hotTemperature  = 0.007
	coldTemperature = 0.003
	hotSlope        = 0.06
	coldSlope       = 10.0
	hotCurve        = 0.007
	coldCurve       = 0.12
	hotReach        = 1.1
	coldReach       = 0.45
	hotEase         = 0.45
	leastRoom       = 0.1
	coldEase        = 1.1
	adaptation      = 0.3
	forgetting      = 0.08
)

// The walker's moves (moves.go).
const (
	chainDepth   = 10
	scanWindow   = 128
	farEndWeight = 0.19
	hopeless     = 20.0
	shiftShare   = 0.1
)

// The builder (builder.go).
const (
	builderTolerance = 0.05
	builderSlope     = 1.0
	builderLevelling = 0.01
	builderSlack     = 0.005
)
