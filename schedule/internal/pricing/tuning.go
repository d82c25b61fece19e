package pricing

// These constants were chosen by measurement, over public instances and generated families.
// None depends on the scale of a problem.

// The budget.
const (
	// TimeShare is the part of a time limit by which prices have to be settled.
	TimeShare = 0.55

	// The epochs look at no more pairs than maxPairs. Without a time limit they stop at
	// untimedPairs, or after untimedPasses over all pairs if that is later.
	maxPairs       = 6e8
	untimedPairs   = 2.5e7
	untimedPasses  = 8
	untimedDivisor = 3 // cuts that budget where pairs have costs or resources, and again without an incumbent
)

// The epochs (epochs.go, sample.go). A smoothing is a share of what a task pays at least.
const (
	maxEpochs          = 60
	firstSmoothing     = 0.4
	lastSmoothing      = 0.001
	roughSmoothing     = 0.02 // the last smoothing for Request.Rough
	slotSmoothing      = 0.05 // for makespan only, the last smoothing is at least this over the tasks of a slot
	smoothingPerDrift  = 2.0  // the next smoothing, for each unit that prices drifted
	minSmoothingFactor = 0.33 // the least share of the smoothing that an epoch leaves

	maxOverload = 0.08 // the share of the tasks without room at which an epoch has failed to balance
	maxSetback  = 0.1  // the share by which prices may prove less than earlier ones; see checkpoint.go

	epochPairs  = 24  // the most nodes that a task considers in an epoch
	epochMargin = 2.5 // by how many smoothings they may cost more than the cheapest
	epochJitter = 1.0 // in smoothings; see selection.jitter

	minDraws       = 10.0 // the fewest sampled tasks that should consider each node
	sampleDraws    = 48.0 // the same where each task ties between two nodes
	sampleGrowth   = 1.3  // from one epoch to the next
	samplePerProbe = 4    // the smallest sample is this many times the tasks whose ties are counted
)

// The rounds within an epoch (balance.go, demand.go).
const (
	roundsPerEpoch    = 12
	balanceTolerance  = 0.05 // the imbalance, in smoothings, at which an epoch ends early
	timeRadius        = 1.0  // how many smoothings a time price may move in an epoch
	resourceRadius    = 0.4  // the same for the price of a resource
	maxRadius         = 3.0  // the limit of either radius, as a share of what a task pays; see trustRegion.begin
	maxStepScale      = 50.0 // how many times further a time price may move where pair costs outweigh time
	minStepsPerRadius = 3    // a price takes at least this many rounds to reach its radius
	damping           = 0.5  // the share of a Newton step that is taken
	momentum          = 0.5  // the share of the last step that is taken again
	maxShareFactor    = 4.0  // limits the ratio that drives balancer.adjustTimeShare, either way
	minWidthDivisor   = 100  // a task that pays nothing is smoothed as if it paid the typical price over this
)

// The sweep over makespans (sweep.go).
const (
	sweepForcedShare = 0.75 // it runs if single tasks or nodes force more than this share of the makespan bound
	sweepSteps       = 128  // how many makespans it tries
	sweepRange       = 64   // the longest of them, as a multiple of the makespan bound
)

// Surrogate constraints (surrogate.go).
const (
	taskCountTolerance = 0.003 // they begin when a node is asked for this share of tasks too many
	surrogateEpochs    = 24
	surrogateSmoothing = 0.02 // the smoothing of the first of those epochs
	maxThetaStep       = 0.25 // the largest change of θ in an epoch
	thetaStepGrowth    = 1.2  // from one epoch to the next, while θ keeps its direction
	maxTheta           = 0.99 // at 1, a node's demand would say nothing of its tasks' times
)

// The cutoff (cutoff.go).
const (
	cutoffMargin = 0.15 // how far past the relaxation's makespan it is wanted, in mean tasks
	cutoffFall   = 0.5  // the share of the way down to the wanted time that it goes in an epoch
	farCutoff    = 4.0  // it starts at no more than this many times the wanted time

	// It is too low if the makespan passes it by cutoffTolerance smoothings. It then rises by
	// at most the share cutoffRise, plus cutoffRisePerSmoothing smoothings.
	cutoffTolerance        = 0.25
	cutoffRise             = 0.03
	cutoffRisePerSmoothing = 0.5
)

// The pairs that a search gets (breadth.go, shortlist.go). A reduced cost is in units of Result.Typical.
const (
	maxReducedCost = 1.2   // of a pair
	searchJitter   = 0.02  // see selection.jitter
	fewTasks       = 32.0  // below this many tasks, the search is hotter
	fewPerNode     = 25.0  // below this many for each node, it allows more reduced cost
	manyPerSlot    = 100.0 // above this many for each slot, it allows less
	pairsPerSlot   = 120.0 // the candidates of all the tasks that a slot will hold

	// A task that pays over expensiveTask has more candidates in proportion, up to maxListScale times as many.
	expensiveTask = 2.0
	maxListScale  = 4.0

	longShare    = 0.01 // the share of the makespan from which a pair is long
	shorterPairs = 5    // for a task whose cheap pairs are all long

	lateOneIn          = 3 // a task gets one late pair for this many cheap ones
	minLatePairs       = 2
	lateWeight         = 2.0 // the reduced cost of finishing at twice the cutoff
	maxLateReducedCost = 1.5
	lateJitter         = 0.15
)

// The configuration relaxation (configuration.go, knapsack.go).
const (
	fewPerSlot          = 16         // the most tasks for each slot at which it runs
	configurationShare  = 0.25       // the part of a time limit by which it has to end
	untimedKnapsackWork = 10_000_000 // without a time limit, no epoch begins past this
	knapsackEffort      = 8          // a knapsack's step or item, in the items of clock.Clock.ExpiredAt

	configurationEpochs = 8
	configurationRounds = 25                      // in an epoch
	warmUpRounds        = configurationRounds / 3 // left out of the mean of the profits

	firstRate, lastRate = 0.3, 0.01 // the share by which a task's profit falls when a slot takes it
	learningLead        = 0.1       // how far past the bound an epoch learns, in rates
	maxEpochGain        = 0.1       // the share by which an epoch can raise the bound
	minProfit           = 0.01      // at the start, in units of Result.Typical

	minCorePairs, maxCorePairs = 2, 5 // the cheap pairs of each task in the core
	listedFill                 = 2.0  // the items that a full knapsack lists would fill a slot this many times
	newColumns                 = 2    // how many of them join the core, for each task that a node has

	roundSteps        = 12800.0 // shared by the knapsacks of a round
	minKnapsackSteps  = 100     // the fewest steps that one of them gets
	provingSteps      = 3       // a proof may take this many times as many
	knapsackTolerance = 0.002   // the share of its profit that is not worth a branch
)
