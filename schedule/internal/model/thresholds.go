package model

// Thresholds are all the sizes from which a problem is treated differently. Tests lower
// them, so that brute force can check what only large problems reach.
type Thresholds struct {
	// TablePairs is the most pairs whose times and costs are kept in a table.
	TablePairs int

	// A pass over the pairs is split into blocks of at least this size.
	BlockPairs, BlockTasks int

	// The work up to which a greedy rule runs whatever the time limit: tasks·nodes for the
	// linear ones, and tasks²·nodes for the quadratic ones.
	LinearWork, QuadraticWork int

	// SampleTasks is the fewest tasks in a sample on which prices are balanced.
	SampleTasks int

	// In the configuration relaxation, a knapsack lists SpareItems more than would fill it, and takes
	// at most KnapsackSteps. It allows for the rest with a bound.
	SpareItems, KnapsackSteps int

	// A search has at least LeastOptions and about MostOptions for all tasks together, or up to
	// WideOptions if slots have few tasks each, until that leaves each task only a few. Then it has
	// LeastPairs to MostPairs nodes for each, and fewer still if that makes over HugeOptions.
	LeastOptions, MostOptions, WideOptions, HugeOptions int
	LeastPairs, MostPairs                               int
}

// DefaultThresholds returns the thresholds, which were chosen by measurement.
func DefaultThresholds() Thresholds {
	return Thresholds{
		TablePairs: 1 << 20, BlockPairs: 1 << 14, BlockTasks: 1 << 8, LinearWork: 1 << 20, QuadraticWork: 1 << 17,
		SampleTasks: 128, SpareItems: 48, KnapsackSteps: 800,
		LeastOptions: 256, MostOptions: 2048, WideOptions: 1 << 15, HugeOptions: 1 << 21, LeastPairs: 6, MostPairs: 5,
	}
}
