package search

// These constants were chosen by measurement, on half of each public set and on generated problems.

// The default budget (default.go).
const (
	defaultWork        = 1.6e8 // in units of a few nanoseconds
	evaluationsPerTask = 500   // the most in the default budget
	breaksFactor       = 1.5   // how much longer an evaluation takes with breaks
)

// Random schedules (worker.go).
const maxNoise = 0.6 // on the ranks, as a share of the highest rank

// Crossovers (crossover.go).
const (
	blendSpread           = 0.2 // how far from half way a blend may be
	unassignShare         = 0.4 // the share of two-point crossovers that unassign tasks
	maxUnassigned         = 20  // the most tasks that such a crossover unassigns
	mutations             = 2   // after a two-point crossover
	machineChangesPerList = 8   // in a distance, so many changes of machine count as the length of the list
)

// The search for modes (modes.go).
const (
	idleModeSteps = 4   // in a row without a gain end a search, if all tasks have modes
	aimShare      = 0.7 // of the steps change modes
	kickShare     = 0.5 // of those begin with a random switch
	aimWork       = 2   // in evaluations
)

// Moves (moves.go).
const (
	advanceShare    = 0.4 // the share of mutations that advance a late task, while there is one
	modeShare       = 0.5 // the share of mutations that switch a mode, if all tasks have modes
	maxSwapDistance = 16  // how far apart in the list two tasks may be to swap machines
)

// Moves of several tasks (groupmoves.go, walker.go).
const (
	runShare              = 0.15 // of a walker's moves, if there are set-ups
	swapShare             = 0.25 // of the others, unless it is a project's makespan that counts
	unassignChangedShare  = 0.3  // of all its moves, likewise
	advanceUnassignsOneIn = 2    // of the tasks that move
)

// The order of whole jobs (joborder.go).
const (
	maxSharedByJobs     = 0.1  // of the tasks
	jobOrderShare       = 0.8  // of the budget, at most
	evaluationsPerJob   = 150  // at most
	maxTasksForJobOrder = 5000 // beyond which no budget is enough
)

// loadWeights are the ones that a [jobWalker] tries.
var loadWeights = []float64{0, 1, 4, 16, 64}

// What a problem may have, and still count as a job shop (traits.go).
const (
	fewTasks    = 0.1  // the share that need a resource, or can run on a node of several slots
	fewDueTasks = 0.01 // the share that are due, or else one task
	shortSetups = 0.02 // as a share of the work, in an order that ignores them
	smallPrices = 0.05 // as a share of the makespan's term
)
