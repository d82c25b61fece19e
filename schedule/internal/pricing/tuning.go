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
	slotSmoothing     = 0.05 // divided by the tasks of a slot, the last smoothing for times alone, if that is more
	smoothingPerDrift = 2.0  // the next smoothing, for each unit that prices drifted
	fastestSharpening = 0.33 // the least share of the smoothing that an epoch leaves

	mostSurplus = 0.08 // the share of the tasks without room at which an epoch has failed to balance
	setback     = 0.1  // the share by which prices may prove less than earlier ones; see checkpoint.go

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
	mostLeverage   = 50.0 // how many times further it may move where pair costs outweigh time
	resourceRadius = 0.4  // the same for the price of a resource
	mostRadius     = 3.0  // of either, as a share of what a task pays; see trustRegion.begin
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

// The cutoff (cutoff.go).
const (
	cutoffMargin = 0.15 // how far it lies past the relaxation's makespan, in mean tasks
	cutoffFall   = 0.5  // the share of the way down to that which it goes in an epoch
	farCutoff    = 4.0  // it starts at no more than so many times that

	// It is too low if the makespan passes it by so many smoothings. It then rises by
	// at most a share, plus so many smoothings.
	cutoffTolerance                    = 0.25
	cutoffRise, cutoffRisePerSmoothing = 0.03, 0.5
)

// The pairs that a search gets (selection.go, shortlist.go). A reduced cost is in units of Result.Typical.
const (
	searchReach  = 1.2   // the most reduced cost of a pair
	searchJitter = 0.02  // see selection.jitter
	fewTasks     = 32.0  // below this many tasks, the search is coarser
	fewPerNode   = 25.0  // below this many for each node, it reaches further
	manyPerSlot  = 100.0 // above this many for each slot, it reaches less far
	pairsPerSlot = 120.0 // the candidates of all the tasks that a slot will hold

	// A task that pays over dearTask has more candidates in proportion, up to mostScale times as many.
	dearTask, mostScale = 2.0, 4.0

	longShare    = 0.01 // of the makespan, from which a pair is long
	shorterPairs = 5    // for a task whose cheap pairs are all long

	lateOneIn, leastLatePairs = 3, 2 // for so many cheap pairs, one may be late
	lateWeight                = 2.0  // the reduced cost of finishing at twice the cutoff
	lateReach                 = 1.5  // the most reduced cost of a late pair
	lateJitter                = 0.15
)

// The configuration relaxation (configuration.go, knapsack.go).
const (
	fewPerSlot          = 16         // the most tasks for each slot at which it runs
	configurationShare  = 0.25       // the part of a time limit by which it has to end
	untimedKnapsackWork = 10_000_000 // without a time limit, no epoch begins past this

	configurationEpochs = 8
	configurationRounds = 25        // in an epoch
	firstRate, lastRate = 0.3, 0.01 // the share by which a task's profit falls when a slot takes it
	ambition            = 0.1       // how far past the bound an epoch learns, in rates
	mostGain            = 0.1       // the share by which an epoch can raise the bound
	leastProfit         = 0.01      // at the start, in units of Result.Typical

	poolPairs  = 5   // the cheap pairs of each task in the pool
	leaderFill = 2.0 // a node's leaders would fill a slot so many times
	newcomers  = 2   // how many of them join the pool, for each task that a node has

	roundSteps        = 12800.0 // shared by the knapsacks of a round
	fewestSteps       = 100     // of one of them
	provingSteps      = 3       // times as many are allowed in a proof
	knapsackTolerance = 0.002   // the share of its profit that is not worth a branch
)
