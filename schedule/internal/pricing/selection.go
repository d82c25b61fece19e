package pricing

// A selection says which of a task's pairs are listed.
type selection struct {
	minPairs, maxPairs int     // how many of the cheapest
	relative, absolute float64 // how much more than the cheapest a node may cost

	// jitter is the share by which costs are perturbed when there are too many nodes
	// to list. Without it, all tasks would list the same few of many equal nodes.
	jitter float64

	// forSearch marks a list from which plans are made. It also counts overshoot, and has extra pairs:
	// some that are shorter than the cheap ones, and some that finish after the cutoff.
	forSearch     bool
	shorter, late int
}

// epochSelection selects the pairs on which an epoch balances the prices.
func epochSelection(smoothing float64) selection {
	return selection{maxPairs: epochPairs, relative: epochMargin * smoothing, jitter: epochJitter * smoothing}
}

// searchSelection selects the pairs that a search may use. It takes what the typical task pays.
func searchSelection(b Breadth, typical float64) selection {
	return selection{
		minPairs:  b.MinCandidates,
		maxPairs:  b.MaxCandidates,
		absolute:  maxReducedCost * b.ReducedCostScale * typical,
		jitter:    searchJitter,
		forSearch: true,
		shorter:   shorterPairs,
		late:      max(b.MaxCandidates/lateOneIn, minLatePairs),
	}
}

// coreSelection selects the pairs on which the configuration relaxation learns its profits.
func coreSelection() selection {
	return selection{
		minPairs:  minCorePairs,
		maxPairs:  maxCorePairs,
		relative:  1,
		jitter:    searchJitter,
		forSearch: true,
		shorter:   shorterPairs,
		late:      minLatePairs,
	}
}
