package search

// These constants were checked on half of the public packing instances and on openb, and have not been tuned further.

// An evaluation is about 10 µs of work. For each search, that is so much of its own.
const (
	exchangesPerEvaluation = 500
	looksPerEvaluation     = 5000 // at whether a node has room, in ruin and recreate
	looksPerMove           = 200  // what it takes to find a move its turn
	looksPerStep           = 1000 // what a step takes beside placing its tasks
)

// Rounds and chains.
const (
	roundEvaluations   = 200 // what a chain spends in a round
	itemsPerEvaluation = 20  // in a larger model, a round has an evaluation for so many tasks and nodes
	evaluationsPerTask = 200 // in the default budget
	mostEvaluations    = 50_000
	restRounds         = 8   // the rounds of ruin and recreate after the overload search has found nothing to try
	idleRounds         = 100 // without a gain, after which the local search of a vector ends
	stepsPerStopCheck  = 8   // the steps of ruin and recreate between two looks at the limits
)

// The shares of the rounds. A search has its base credit, and 1 more for each round in which it gains.
const (
	creditDecay    = 0.98 // what is left of that after each round
	overloadCredit = 1
	packingCredit  = 0.06 // of ruin and recreate, while only the cost of the nodes is left to lower
	repairCredit   = 2    // of ruin and recreate otherwise
)

// oneIn(n) is the probability 1/n.
type oneIn int

// Ruin: what is removed. The operators and their weights are in removal.go.
const (
	moreNodesChance   = oneIn(2) // the node of a further random task is ruined too
	anyNodeChance     = oneIn(8) // with it comes a node that is drawn from all, in use or not
	uniformNodeChance = oneIn(2) // a candidate for the light node is drawn uniformly, and not through a task
	partialRuinChance = oneIn(2) // a node with few tasks loses a random number of them, and not all
	kinChance         = oneIn(2) // a repair also ruins nodes of the task's rules
	wholeGroupChance  = oneIn(2) // it sends the task's companions to another domain
	freeMovesChance   = oneIn(2) // it recalls the moves from some node

	mostLightCandidates = 8   // the nodes among which the light node is chosen
	mostNodeDraws       = 128 // the draws to find a node that could hold a waiting task
	mostRemoved         = 8   // the tasks taken from a node that is not to be emptied
)

// Recreate: how tasks are placed again.
const (
	perturbStepChance   = oneIn(3) // a step perturbs the greedy rule
	perturbChoiceChance = oneIn(3) // such a step takes the worse of two choices
	similarSampleChance = oneIn(2) // the sampled waiting tasks are like the target, and not random
	boostWaitingChance  = oneIn(2) // a waiting task's size is multiplied by waitingBoost, so that it goes early
	targetFirstChance   = oneIn(2) // the target goes first, even before the tasks that have a current node
	wholeUnitChance     = oneIn(2) // a waiting task's tied unit is placed as a whole
	considerMoveChance  = oneIn(3) // a task that could return to its current node looks at others too
	forceMoveChance     = oneIn(2) // it then forgets its current node, and takes the best that it finds
	avoidOpeningChance  = oneIn(2) // a task that would open a ruined node looks at the nodes in use first

	sampledWaiting  = 4                  // the waiting tasks that join the removed ones, the target included
	mostSampleDraws = 4 * sampledWaiting // the draws to find them
	waitingBoost    = 100
	mostTied        = 64  // the largest unit that is placed as a whole
	scanCandidates  = 8   // a scan ends once so many nodes could take the task
	scanNodes       = 128 // or once it has looked at so many
)

// Acceptance among equal scores.
const (
	plateauSlack   = 0.01 // the mean loss of concentration that is let pass
	resourceWeight = 0.3  // what a node's resource counts in the concentration, where a card counts 1
)

// positionsPerHint is how many positions of an initial vector there are for each that names a random node.
const positionsPerHint = 16
