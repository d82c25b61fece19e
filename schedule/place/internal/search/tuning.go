package search

// These constants were checked on half of the public packing instances and on openb, and have not been tuned further.

// Rounds (search.go).
const (
	roundEvaluations   = 200 // of a chain
	workPerEvaluation  = 500 // exchanges that the overload search tries in about the time of a ruin
	evaluationsPerTask = 200 // in the default budget
	mostEvaluations    = 50_000
	restRounds         = 8 // of ruin and recreate, after the overload search has found nothing to try
	mostChains         = 64
)

// Ruin and recreate (ruin.go).
const (
	mostRuined     = 8   // tasks of a node that is not to be emptied
	sampledWaiting = 4   // tasks that join them
	mostTied       = 64  // the largest unit that is placed anew
	enoughNodes    = 8   // that could take a task, after which a scan ends
	reachNodes     = 128 // in all
	plateauSlack   = 0.01
	nodeWeight     = 0.3 // of a node's resource in the spread, beside a card
)

// The overload search (overload.go).
const (
	mostResources = 32
	mostSampled   = 24   // tasks of a node
	stepWork      = 4000 // exchanges that a step tries
	firstPatience = 5e6  // exchanges before another attempt begins; it doubles
	weightStep    = 1
	decayEvery    = 10 // local minima for each node
	victimNoise   = 0.2
)
