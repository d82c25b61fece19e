package schedule

// The constants of the default solver, chosen by measurement over public instances and
// generated families. Sizes, regrets and energies are in units of the typical task's priced
// cost, so none depends on the scale of a problem.

// The budget of the set-up.
const (
	pricingShare   = 0.55 // the part of a time limit by which prices have to be settled
	pricingPairs   = 6e8  // the most pairs that pricing looks at
	searchOverhead = 6    // starting and ending a search takes as long as scoring so many plans
)

// The epochs of pricing (settle.go, selection.go). A blur is a share of a task's lowest cost.
const (
	mostEpochs   = 60
	firstBlur    = 0.4
	lastBlur     = 0.001
	blurPerDrift = 2.0  // the next blur, for each unit that prices drifted
	fastestFocus = 0.33 // the least share of the blur that an epoch leaves

	pricingCandidates = 24  // the most nodes that a task considers in an epoch
	pricingMargin     = 2.5 // how many blurs dearer than the cheapest they may be
	pricingJitter     = 1.0 // in blurs; see selection.jitter

	leastDraws   = 10.0 // the fewest sampled tasks that should consider each node
	sampleDraws  = 48.0 // the same where tasks are torn between two nodes
	sampleGrowth = 1.3  // from one epoch to the next
)

// The rounds within an epoch (balance.go).
const (
	roundsPerEpoch = 12
	balanced       = 0.05 // the imbalance, in blurs, at which an epoch ends early
	radiusPerBlur  = 1.0  // how far a time price may move in an epoch
	rentRadius     = 0.4  // the same for the price of a resource
	damping        = 0.5  // the share of a Newton step that is taken
	momentum       = 0.5  // the share of the last step that is taken again
)

// Tilts (headcount.go).
const (
	overbooking  = 0.003 // the share of tasks too many at which tilting begins
	tiltEpochs   = 24
	tiltBlur     = 0.02 // of the first of them
	tiltStep     = 0.25 // the largest change of θ in an epoch
	steepestTilt = 0.99 // at 1, a node's demand would say nothing of its tasks' times
)

// The options that a search gets (selection.go, guide.go).
const (
	searchCandidates = 5    // the most nodes for a task of a large problem
	leastCandidates  = 6    // the fewest where prices only approximate the objective
	searchReach      = 1.2  // the most regret of an option
	searchJitter     = 0.02 // see selection.jitter
	fewTasks         = 32.0 // below this many tasks, the search is coarser
	fewPerNode       = 25.0 // below this many for each node, it reaches further
	rateFloor        = 1.5  // the least size of a node's mean option
)

// The walker's energy (energy.go). Each pair gives a value at the start and at the end of
// a cooling, between which it moves geometrically.
const (
	hotTemperature, coldTemperature = 0.007, 0.003
	hotSlope, coldSlope             = 0.06, 10.0  // of the penalty above the target
	hotCurve, coldCurve             = 0.007, 0.12 // of the penalty on both sides
	hotReach, coldReach             = 1.1, 0.45   // the most regret that a move may take on
	hotEase, coldEase               = 0.45, 1.1   // the target, from the relaxation (0) to the best plan (1)

	leastRoom  = 0.1  // the share of the gap that is open to makespan when other terms count too
	adaptation = 0.3  // how fast a lane's stiffness follows its overloads
	forgetting = 0.08 // how fast it returns to 1
)

// The walker's moves (moves.go).
const (
	longestChain = 10   // the most tasks that one move takes
	shiftShare   = 0.1  // the share of moves that take one task only
	scanWindow   = 128  // the most exits of a lane that a link chooses from
	farEndWeight = 0.19 // of a penalty that the next link may take away
	hopeless     = 20.0 // the energy, in temperatures, at which a chain is given up
)

// The builder (builder.go). An option's loss is its regret plus these terms.
const (
	builderSlack     = 0.005 // the share past the aim from which a finish is late
	builderSlope     = 1.0   // for each unit of size that is late
	builderLevelling = 0.01  // for any finish, to break ties toward the emptier lane
	builderTolerance = 0.05  // the loss above the best option's that quarters desirability
)
