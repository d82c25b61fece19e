package sa

// The shape of the default series of coolings.
const (
	stagesPerCooling = 60.0

	// Cooling number k makes firstCooling·k^coolingGrowth moves for each part of
	// the state.
	firstCooling  = 100.0
	coolingGrowth = 0.5

	// A reheat goes back to a random point between these two on the way from the
	// start temperature (0) to the end (1).
	hottestReheat = 0.2
	coldestReheat = 0.6
)
