package search

// These constants were chosen by measurement, on half of the public packing instances and on the default list of openb.

// Rounds (search.go).
const (
	roundEvaluations   = 200 // of a chain
	workPerEvaluation  = 500 // exchanges that the overload search tries in about the time of a ruin
	evaluationsPerTask = 200 // in the default budget
	mostEvaluations    = 50_000
	mostChains         = 64
)

// Ruin and recreate (ruin.go).
var (
	mostRuined     = int(knob("RUIN", 8))    // tasks of a node that is not to be emptied
	sampledWaiting = int(knob("SW", 4))      // tasks that join them
	mostTied       = 64                      // the largest unit that is placed anew
	enoughNodes    = 8                       // that could take a task, after which a scan ends
	reachNodes     = int(knob("REACH", 128)) // in all
	plateauSlack   = knob("SLACK", 0.01)
	nodeWeight     = knob("NW", 0.3) // of a node's resource in the spread, beside a card
)

// The overload search (overload.go).
var (
	mostResources = 32
	mostSampled   = 24                        // tasks of a node
	stepWork      = int64(knob("STEP", 4000)) // exchanges that a step tries
	firstPatience = int64(knob("PAT", 5e6))   // exchanges before another attempt begins; it doubles
	weightStep    = knob("WS", 1)
	decayEvery    = knob("DEC", 10) // local minima for each node
	victimNoise   = 0.2
)
