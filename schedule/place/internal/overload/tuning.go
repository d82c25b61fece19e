package overload

// These constants were checked on half of the public packing instances, and on some seeds of the lab's clusters.

// Work is counted in exchanges whose gain is estimated.
const (
	stepWork         = 4000    // what a step may do
	checkWork        = 4       // a look at whether a task may go to a node, or at its cards
	probeWork        = 16      // a look at a task's rules
	orderWork        = 24      // for each move, to find an order
	workPerStopCheck = 100_000 // between two looks at the limits

	firstPatience = 8_000_000 // without progress, after which an attempt is given up; more after many failures
	batchPatience = 400_000   // the same for an attempt that makes several changes at once
)

// Goals.
const (
	mostMisses       = 8   // the tries to begin an attempt, after which the search rests
	urgentGoalOdds   = 3   // to 1 that a goal is chosen, and none of the less urgent
	mostBatch        = 256 // the changes that an attempt makes at once
	mostWaitingDraws = 16  // the waiting tasks among which the smallest is placed
	mostMendDraws    = 32  // the draws to find a task that breaks a rule and has a better node
	mostKin          = 256 // the most tasks that are placed or recalled as one

	closableSample = 256  // for each trade, the nodes among which those to give up are chosen
	emptyingNoise  = 0.2  // the most by which chance raises a node's load, as a share, in that choice
	mostTradeDraws = 16   // the random trades among which the best is made
	mostOpenedLog  = 3    // a trade opens at most 2 to this power of nodes
	leastShare     = 1e-3 // the share of the room that a trade counts as taking, if it takes none
)

// Steps.
const (
	mostSampled    = 24   // the tasks of a node that an exchange is sought among
	weightStep     = 1    // what a weight gains at a local minimum, in units of its first value
	decayEvery     = 50   // the mean number of local minima for each node between two decays of the weights
	leastGain      = 1e-9 // the share of a figure by which it has to change, to be more than rounding
	scarceMoveCost = 0.1  // what a move counts against a gain, where an overload by one mean demand counts 1
	groupChances   = 2    // a group is exchanged at so many local minima, of as many as its domain has nodes
	repackSteps    = 64   // of the search for a node's cards
)

// mostTableEntries limits the memory of one search to some hundreds of megabytes.
const mostTableEntries = 20_000_000
