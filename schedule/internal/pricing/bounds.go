package pricing

import "github.com/metasched/metasched/schedule/internal/model"

// bounds holds what is proven so far about every plan for the placed tasks.
type bounds struct {
	model  *model.Model
	placed []int
	grid   timeGrid

	// The lower bounds, which only rise:
	objective float64
	makespan  float64
	response  float64 // on the objective's term for response time, weight included

	incumbent float64 // the upper bound on the best objective
}

// newBounds returns the bounds that need no prices, only the model's summary.
func newBounds(m *model.Model, request Request) bounds {
	b := bounds{
		model:     m,
		placed:    request.Placed,
		grid:      timeGrid{unit: m.Summary.TimeUnit},
		incumbent: request.Incumbent,
	}
	b.makespan = max(b.forcedMakespan(), b.workMakespan())

	// The nodes must be able to finish enough tasks. With equal tasks, that gives the optimum.
	b.makespan = b.grid.first(b.makespan, func(makespan float64) bool {
		return maxTasks(m, makespan) >= float64(len(b.placed))
	})

	finishes := 0.0
	for _, i := range b.placed {
		finishes += m.Summary.Earliest[i]
	}
	b.response = m.Response * finishes
	b.objective = m.Makespan*b.makespan + b.response
	return b
}

// forcedMakespan returns the makespan that the longest task needs, or that a node
// needs for the tasks that can run nowhere else.
func (b *bounds) forcedMakespan() float64 {
	m := b.model
	makespan := 0.0
	forcedWork := make([]float64, m.Nodes)
	for _, i := range b.placed {
		makespan = max(makespan, m.Summary.Earliest[i])
		if j := m.Summary.OnlyNode[i]; j != model.None {
			forcedWork[j] += m.Summary.Fastest[i]
			makespan = max(makespan, m.Slots[j].Ready(0)+forcedWork[j]/float64(m.Slots[j].Count))
		}
	}
	return b.grid.roundUp(makespan)
}

// workMakespan returns the makespan that all slots together need if every task runs at its fastest.
func (b *bounds) workMakespan() float64 {
	m := b.model
	work := 0.0
	for _, i := range b.placed {
		work += m.Summary.Fastest[i]
	}

	// At one price for all nodes, each task is cheapest where it is fastest.
	equal := Prices{time: make([]float64, m.Nodes)}
	for j := range m.Nodes {
		if m.Usable(j) {
			equal.time[j] = 1
		}
	}
	return b.grid.roundUp(equal.makespanFor(m.Slots, work))
}

// raiseObjective takes a bound on the objective without its term for response time.
func (b *bounds) raiseObjective(bound float64) { b.objective = max(b.objective, bound+b.response) }

// raiseMakespan takes a makespan that no plan is shorter than.
func (b *bounds) raiseMakespan(makespan float64) {
	b.makespan = max(b.makespan, makespan)
	b.raiseObjective(b.model.Makespan * makespan)
}

// raiseResponse takes a bound on the sum of finish times.
func (b *bounds) raiseResponse(sum float64) {
	if response := b.model.Response * sum; response > b.response {
		b.objective = b.objective + response - b.response
		b.response = response
	}
}

// gapClosed reports whether the incumbent is proved optimal.
func (b *bounds) gapClosed() bool { return b.incumbent <= b.objective*(1+NegligibleGap) }

// tasksPerSlot returns the placed tasks for each slot that is free by the makespan bound, or 1 if that is more.
func (b *bounds) tasksPerSlot() float64 {
	m := b.model
	slots := 0.0
	for j := range m.Nodes {
		if m.Usable(j) {
			_, free := m.Slots[j].Supply(b.makespan)
			slots += float64(free)
		}
	}
	return max(float64(len(b.placed))/max(slots, 1), 1)
}

// maxTasksOn returns how many tasks node j can finish by a time.
func maxTasksOn(m *model.Model, j int, by float64) float64 {
	return m.Slots[j].MaxTasks(by*(1+Rounding), m.Summary.Shortest[j])
}

// maxTasks returns how many tasks all nodes can finish by a time.
func maxTasks(m *model.Model, by float64) float64 {
	tasks := 0.0
	for j := range m.Nodes {
		tasks += maxTasksOn(m, j, by)
	}
	return tasks
}
