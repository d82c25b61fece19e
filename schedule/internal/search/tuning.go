package search

// These constants were chosen by measurement, over public instances and generated families.
// Sizes, reduced costs and energies are in units of what the typical task pays, so none
// depends on the scale of a problem.

// The options (candidates.go, lister.go).
const (
	minMeanSize     = 1.1  // of a slot's options, however low its node's price
	omissionEnergy  = 1000 // of leaving out a task of the lowest priority
	minSlotsOffered = 2    // to a task on each of its nodes, if the node has them
)

// The walker's energy (energy.go, walker.go). Each pair gives a value at the start and at the end of
// a cooling, between which it moves geometrically.
const (
	hotTemperature, coldTemperature = 0.008, 0.0017
	hotSlope, coldSlope             = 0.025, 17.0 // of the penalty above the target
	hotReducedCost, coldReducedCost = 0.7, 0.55   // the most reduced cost that a move may take on
	hotSlack, coldSlack             = 0.44, 1.06  // the target, from the relaxation (0) to the best plan (1)
)

// The penalties' weights (energy.go).
const (
	weightGrowth = 0.43 // the share by which a weight grows while each move of an overloaded slot is drawn once
	adaptation   = 0.37 // what a stage of overload adds to its logarithm
	forgetting   = 0.28 // the share of the logarithm that a stage takes away
	centring     = 0.7  // the same for the mean logarithm
	maxWeight    = 1e6

	minSampleInterval = 16 // the fewest proposals between two samples of the overloaded slots
)

// The target where other terms count beside makespan (target.go).
const (
	minMakespanGap = 0.1  // the share of the gap that is open to makespan
	tightening     = 0.78 // the share of the slack that is left after a target was met with a gain
)

// The walker's moves (chain.go, moves.go).
const (
	overloadShare  = 0.92 // the share of the chains that begin on an overloaded slot, if there is one
	shiftShare     = 0.19 // the share that move a single task
	longestChain   = 10   // the most tasks that one chain moves
	maxChainRise   = 7.0  // the rise in energy, in temperatures, at which a chain is given up
	farEndWeight   = 0.16 // of the penalty that a link causes and the next may take away
	scanWindow     = 192  // the most moves of a slot that a link chooses from
	trackedWindow  = 40   // the same where each takes a look at capacity or response time
	evictionEnergy = 30.0 // the gain of leaving an option that alone ends too late
)

// The builder (builder.go). An option's loss is its reduced cost plus these terms.
const (
	builderSlack     = 0.005 // the share past the estimate from which a finish is late
	builderSlope     = 1.0   // for each unit of size that is late
	builderLevelling = 0.01  // for any finish, to break ties toward the emptier slot
	builderTolerance = 0.05  // the loss above the best option's that quarters desirability
)

// The default budget (space.go). An evaluation is as many moves as there are tasks.
const (
	defaultMoves                   = 3e5
	minEvaluations, maxEvaluations = 50, 2000

	// What features add to the time of a move, as a multiple of a plain move's time.
	slotEffort      = 0.3 // for each doubling of the slots past effortlessSlots
	resourceEffort  = 1.5 // times the square root of the number of resources
	responseEffort  = 4.0
	effortlessSlots = 64
)
