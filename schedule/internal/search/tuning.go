package search

// These constants were chosen by measurement, over public instances and generated families.
// Sizes, reduced costs and energies are in units of what the typical task pays, so none
// depends on the scale of a problem.

// The options (candidates.go).
const (
	leastMeanSize  = 1.5  // of a node's options
	omissionEnergy = 1000 // of leaving out a task of the lowest priority
)

// The walker's energy (energy.go, walker.go). Each pair gives a value at the start and at the end of
// a cooling, between which it moves geometrically.
const (
	hotTemperature, coldTemperature = 0.007, 0.003
	hotSlope, coldSlope             = 0.06, 10.0  // of the penalty above the target
	hotCurve, coldCurve             = 0.007, 0.12 // of the penalty on both sides
	hotReach, coldReach             = 1.1, 0.45   // the most reduced cost that a move may take on
	hotEase, coldEase               = 0.45, 1.1   // the target, from the relaxation (0) to the best plan (1)

	leastRoom  = 0.1  // the share of the gap that is open to makespan when other terms count too
	adaptation = 0.3  // how fast a slot's penalty weight follows its overloads
	forgetting = 0.08 // how fast it returns to 1
)

// The walker's moves (chain.go).
const (
	longestChain  = 10   // the most tasks that one move takes
	shiftShare    = 0.1  // the share of moves that take one task only
	scanWindow    = 128  // the most moves of a slot that a link chooses from
	trackedWindow = 40   // the same where each takes a look at capacity or response time
	farEndWeight  = 0.19 // of a penalty that the next link may take away
	hopeless      = 20.0 // the energy, in temperatures, at which a chain is given up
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
	defaultMoves                       = 5e5
	fewestEvaluations, mostEvaluations = 50, 2000

	// What features add to the time of a move, as a multiple of a plain one's.
	slotEffort     = 0.3 // for each doubling of the slots past 64
	resourceEffort = 1.5 // for the square root of their number
	responseEffort = 4.0
)
