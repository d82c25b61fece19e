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

	// In the configuration relaxation, a knapsack lists SpareItems more items than would fill it, and
	// takes at most KnapsackSteps. It allows for the other items and steps with a bound.
	SpareItems, KnapsackSteps int

	// For all tasks together, a search has at least MinOptions and about UsualOptions, or up to
	// WideOptions if slots have few tasks each.
	MinOptions, UsualOptions, WideOptions int

	// With many tasks, that would leave each task too few nodes. A task then gets UsualPairs, or fewer
	// if the total would exceed MaxOptions. If more than makespan counts, it gets at least MinPairs.
	UsualPairs, MaxOptions, MinPairs int
}

// DefaultThresholds returns the thresholds, which were chosen by measurement.
func DefaultThresholds() Thresholds {
	return Thresholds{
		TablePairs:    1 << 20,
		BlockPairs:    1 << 14,
		BlockTasks:    1 << 8,
		LinearWork:    1 << 20,
		QuadraticWork: 1 << 17,
		SampleTasks:   128,
		SpareItems:    48,
		KnapsackSteps: 800,
		MinOptions:    256,
		UsualOptions:  2048,
		WideOptions:   1 << 15,
		UsualPairs:    5,
		MaxOptions:    1 << 21,
		MinPairs:      6,
	}
}
