package execution

// These constants were chosen by measurement, on generated build graphs. The program is examples/lab/execution.

// The work of planning, which is counted in units of about a nanosecond.
const (
	workPerEvent   = 2e6 // at an Effort of 1
	maxWorkPerPlan = 4e7 // until what is left takes no more, a run keeps the plan that it has

	greedyShare        = 0.35 // of a search's work, for greedy schedules
	maxGreedy          = 12   // the most such schedules
	evaluationsPerTask = 4    // the most moves of the annealing, at an Effort of up to 1
)

// The search.
const (
	rankNoise       = 0.25 // in the times that rank the tasks of a greedy schedule
	maxWeightFactor = 4.5  // by which a greedy schedule's time weight may differ from the first's
	temperature     = 3e-4 // as a share of the time that is left
)

// The expected cost.
const (
	overrunScale   = 3  // of a task's overruns, as a multiple of its time and the spread
	deadlineWeight = 10 // what a second past a deadline counts for, in seconds of makespan

	// The weight of the nodes' time rises with the spread of the errors, until that is the usual one.
	maxLoadWeight = 0.25
	usualSpread   = 0.3

	// greedyLoadWeight is how many seconds a task waits, between plans, to save a second of an average slot.
	greedyLoadWeight = 20
)
