package pricing

import "math"

// Breadth says how far from the prices' advice a search should look.
type Breadth struct {
	// MinCandidates and MaxCandidates limit the number of each task's candidates.
	MinCandidates, MaxCandidates int

	// TemperatureScale is how much hotter than usual the search has to be. With few tasks the
	// optimum lies far from the relaxation, and prices say little.
	TemperatureScale float64

	// ReducedCostScale is how much more reduced cost than usual a candidate may have. With few tasks to
	// a node, each node wastes much of a task, and an expensive candidate that fills it may pay. With
	// very many, the cheapest ones fill it well.
	ReducedCostScale float64
}

func newBreadth(proven *bounds) Breadth {
	m := proven.model
	placed := float64(max(len(proven.placed), 1))
	tasksPerSlot := proven.tasksPerSlot()

	var b Breadth
	fewness := fewTasks / placed
	b.TemperatureScale = max(fewness*fewness, 1)
	b.ReducedCostScale = max(b.TemperatureScale, fewPerNode*float64(m.Nodes)/placed)
	if m.MakespanOnly() {
		b.ReducedCostScale *= min(math.Sqrt(manyPerSlot/tasksPerSlot), 1)
	}

	sizes := &m.Thresholds
	tasks := max(m.Tasks, 1)
	b.MinCandidates = max(sizes.MinOptions/tasks, 1)
	if !m.MakespanOnly() { // prices only approximate the rest
		b.MinCandidates = max(b.MinCandidates, sizes.MinPairs)
	}
	wide := min(int(pairsPerSlot/tasksPerSlot), sizes.WideOptions/tasks)
	usual := min(sizes.UsualPairs, max(sizes.MaxOptions/tasks, 2))
	b.MaxCandidates = max(sizes.UsualOptions/tasks, wide, usual, b.MinCandidates)
	return b
}
