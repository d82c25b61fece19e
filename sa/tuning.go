package sa

// The shape of the default series of coolings.
const (
	stagesPerCooling = 70.0

	// patience is how many reheats in a row may fail before a chain begins afresh.
	patience = 3

	// Cooling number k makes firstCooling·k^growth moves for each part of the state.
	// A guided walker gains more from many short coolings than from a few long ones.
	firstCooling = 36.0
	plainGrowth  = 1.5
	guidedGrowth = 0.25

	// A reheat goes back to a random point between these two on the way from the
	// start temperature (0) to the end (1).
	hottestReheat = 0.05
	coldestReheat = 0.63
)
