package sa

// The shape of the default series of coolings.
const (
	patience         = 3
	stagesPerCooling = 70.0

	// Cooling number k makes firstCooling·k^coolingGrowth moves for each part of
	// the state.
	firstCooling  = 36.0
	plainGrowth   = 1.5
	coolingGrowth = 0.25

	// A reheat goes back to a random point between these two on the way from the
	// start temperature (0) to the end (1).
	hottestReheat = 0.05
	coldestReheat = 0.63
)
