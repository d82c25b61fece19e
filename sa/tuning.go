package sa

// patience is how many reheats in a row may fail before a chain begins afresh.
const patience = 3

// A series is the shape of the default coolings.
type series struct {
	stages float64 // of a whole cooling

	// Cooling number k makes first·k^growth moves for each part of the state.
	first, growth float64

	// A reheat goes back to a random point between these two on the way from the
	// start temperature (0) to the end (1).
	hottestReheat, coldestReheat float64
}

// seriesFor returns the series for a walker. A guided one gains more from many short
// coolings than from a few long ones.
func seriesFor(guided bool) series {
	if guided {
		return series{stages: 30, first: 14, growth: 0.25, hottestReheat: 0.1, coldestReheat: 0.35}
	}
	return series{stages: 70, first: 36, growth: 1.5, hottestReheat: 0.05, coldestReheat: 0.63}
}
