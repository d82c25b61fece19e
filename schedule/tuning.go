package schedule

// The constants of the default solver. Sizes, regrets and energies are in units of
// the typical task's priced cost, so none depends on the scale of a problem.

// Pricing (market.go, balance.go).
const (
	firstBlur         = 0.4
	lastBlur          = 0.001
	mostEpochs        = 10.0
	roundsPerEpoch    = 10.0
	pricingCandidates = 24
	pricingMargin     = 2.5
	pricingJitter     = 1.0
	damping           = 0.5
	momentum          = 0.5
)

// The options that a search gets (shortlist.go, guide.go).
const (
	searchCandidates = 12
	leastCandidates  = 6
	searchReach      = 0.9
	searchJitter     = 0.02
	fewTasks         = 32.0
	rateFloor        = 0.3
)

// The walker's energy (walker.go).
const (
	hotTemperature  = 0.01
	coldTemperature = 0.002
	hotSlope        = 0.06
	coldSlope       = 4.5
	hotCurve        = 0.01
	coldCurve       = 0.11
	hotReach        = 0.85
	coldReach       = 0.18
	hotLift         = 1.3
	coldLift        = 2.1
	liftLimit       = 0.9
	adaptation      = 0.5
	forgetting      = 0.055
)

// The walker's moves (moves.go).
const (
	chainDepth   = 6
	scanWindow   = 50
	farEndWeight = 0.14
	hopeless     = 40.0
	shiftShare   = 0.12
)

// The builder (builder.go).
const (
	builderTolerance = 0.05
	builderSlope     = 1.0
	builderLevelling = 0.01
	builderSlack     = 0.005
)
