package search

// These constants were chosen by measurement, over public instances and generated families.
// Sizes, reduced costs and energies are in units of what the typical task pays, so none
// depends on the scale of a problem.

// The options (candidates.go).
const (
	leastMeanSize  = 1.1  // of a slot's options, however low its node's price
	omissionEnergy = 1000 // of leaving out a task of the lowest priority
)

// The walker's energy (energy.go, walker.go). Each pair gives a value at the start and at the end of
// a cooling, between which it moves geometrically.
const (
	hotTemperature, coldTemperature = 0.008, 0.0017
	hotSlope, coldSlope             = 0.025, 17.0 // of the penalty above the target
	hotReach, coldReach             = 0.7, 0.55   // the most reduced cost that a move may take on
	hotEase, coldEase               = 0.44, 1.06  // the target, from the relaxation (0) to the best plan (1)
)

// The penalties' weights (energy.go).
const (
	stiffening = 0.43 // the share by which one grows while each move of an overloaded slot is drawn once
	adaptation = 0.37 // what a stage of overload adds to its logarithm
	forgetting = 0.28 // the share of the logarithm that a stage takes away
	centring   = 0.7  // the same for the mean logarithm
	mostWeight = 1e6
)

// The target where other terms count beside makespan (target.go).
const (
	leastRoom  = 0.1  // the share of the gap that is open to makespan
	tightening = 0.78 // the share of the ease that is left after a target was met with a gain
)

// The walker's moves (chain.go, moves.go).
const (
	focus          = 0.92 // the share of the chains that begin on an overloaded slot, if there is one
	shiftShare     = 0.19 // the share that move a single task
	longestChain   = 10   // the most tasks that one chain moves
	hopeless       = 7.0  // the rise in energy, in temperatures, at which a chain is given up
	farEndWeight   = 0.16 // of the penalty that a link causes and the next may take away
	scanWindow     = 192  // the most moves of a slot that a link chooses from
	trackedWindow  = 40   // the same where each takes a look at capacity or response time
	evictionEnergy = 30.0 // the gain of leaving an option that alone ends too late
)

// The builder (builder.go). An option's loss is its reduced cost plus these terms.
const (
	builderSlack     = 0.005 // the share past the aim from which a finish is late
	builderSlope     = 1.0   // for each unit of size that is late
	builderLevelling = 0.01  // for any finish, to break ties toward the emptier slot
	builderTolerance = 0.05  // the loss above the best option's that quarters desirability
)

// The default budget (space.go). An evaluation is as many moves as there are tasks.
const (
	defaultMoves                       = 3e5
	fewestEvaluations, mostEvaluations = 50, 2000

	// What features add to the time of a move, as a multiple of a plain one's.
	slotEffort     = 0.3 // for each doubling of the slots past 64
	resourceEffort = 1.5 // for the square root of their number
	responseEffort = 4.0
)
