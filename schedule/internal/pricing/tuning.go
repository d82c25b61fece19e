package pricing

// These constants were chosen by measurement, over public instances and generated families.
// None depends on the scale of a problem.

// The budget.
const (
	// TimeShare is the part of a time limit by which prices have to be settled.
	TimeShare = 0.55

	// The epochs look at no more pairs than mostPairs. Without a time limit they stop at
	// untimedPairs, or after untimedPasses over all pairs if that is later.
	mostPairs     = 6e8
	untimedPairs  = 2.5e7
	untimedPasses = 8
)

// The epochs (epochs.go, selection.go). A smoothing is a share of what a task pays at least.
const (
	mostEpochs        = 60
	firstSmoothing    = 0.4
	lastSmoothing     = 0.001
	smoothingPerDrift = 2.0  // the next smoothing, for each unit that prices drifted
	fastestSharpening = 0.33 // the least share of the smoothing that an epoch leaves

	epochPairs  = 24  // the most nodes that a task considers in an epoch
	epochMargin = 2.5 // how many smoothings dearer than the cheapest they may be
	epochJitter = 1.0 // in smoothings; see selection.jitter

	leastDraws   = 10.0 // the fewest sampled tasks that should consider each node
	sampleDraws  = 48.0 // the same where tasks are torn between two nodes
	sampleGrowth = 1.3  // from one epoch to the next
)

// The rounds within an epoch (balance.go).
const (
	roundsPerEpoch = 12
	balanced       = 0.05 // the imbalance, in smoothings, at which an epoch ends early
	timeRadius     = 1.0  // how many smoothings a time price may move in an epoch
	resourceRadius = 0.4  // the same for the price of a resource
	damping        = 0.5  // the share of a Newton step that is taken
	momentum       = 0.5  // the share of the last step that is taken again
)

// Surrogate constraints (surrogate.go).
const (
	overbooking        = 0.003 // the share of tasks too many at which they begin
	surrogateEpochs    = 24
	surrogateSmoothing = 0.02 // of the first of them
	thetaStep          = 0.25 // the largest change of θ in an epoch
	mostTheta          = 0.99 // at 1, a node's demand would say nothing of its tasks' times
)

// The pairs that a search gets (selection.go). A reduced cost is in units of Result.Typical.
const (
	searchReach  = 1.2  // the most reduced cost of a pair
	searchJitter = 0.02 // see selection.jitter
	fewTasks     = 32.0 // below this many tasks, the search is coarser
	fewPerNode   = 25.0 // below this many for each node, it reaches further
)
