package search

// These constants were chosen by measurement, on half of each public set and on generated problems.

// The default solver (default.go).
const (
	trialShare         = 0.1   // of the budget, for each solver of a race
	defaultWork        = 1.6e8 // in units of a few nanoseconds
	evaluationsPerTask = 500   // the most in the default budget
)

// The population (memetic.go). Its founders are a factor times the root of all its births.
const (
	listSizeFactor, tabuSizeFactor = 0.3, 0.8
	listRoundWork, tabuRoundWork   = 12_000, 1_000_000 // a breeder's evaluations in a round, times the tasks
	maxGenes                       = 4e6               // members times tasks
	maxBreeders                    = 256
)

// New schedules (crossover.go and moves.go).
const (
	blendSpread    = 0.2 // how far from half way a blend may be
	openShare      = 0.4 // of the splices, which open machines
	maxOpened      = 20
	listPerMachine = 8 // another machine is as far as this part of the list

	mutations   = 2   // of a spliced child
	maxNoise    = 0.6 // on a drawn list's ranks, as a share of the highest
	hastenShare = 0.4 // of the mutations, while a task is late
	swapReach   = 16  // how far apart in the list two tasks may be to swap machines
)
