package search

// A state is a vector with the sums from which its cost comes, kept up while tasks move.
type state struct {
	loads loads

	// These are nil unless the problem needs them.
	capacity *capacity
	response *responseTime
}

// newState returns the state of x. Its track and preview give changes of the objective in multiples of unit.
func newState(s *Space, x []int, unit float64) state {
	t := state{loads: newLoads(s, x)}
	if s.model.Resources.Count > 0 {
		t.capacity = &capacity{space: s, room: s.model.Resources.Room.Clone()}
	}
	if s.model.Response > 0 {
		t.response = newResponseTime(s, unit)
	}
	t.recount()
	return t
}

// recount works the sums out afresh, which also clears rounding errors.
func (t *state) recount() {
	t.loads.recount()
	if t.capacity != nil {
		t.capacity.reset(t.loads.taken)
	}
	if t.response != nil {
		t.response.reset(t.loads.taken)
	}
}

func (t *state) cost() float64 {
	s := t.loads.space
	var makespan, response float64
	if s.model.Makespan > 0 {
		makespan = t.loads.makespan()
	}
	if t.response != nil {
		response = t.response.sum
	}
	return s.total(makespan, response, t.loads.costs, t.loads.points)
}

// tracks reports whether track has anything to do.
func (t *state) tracks() bool { return t.capacity != nil || t.response != nil }

// track follows a move in the capacity and the response time, and returns what the change in
// response time adds to the objective.
func (t *state) track(from, to int32) float64 {
	if t.capacity != nil {
		t.capacity.move(from, to)
	}
	if t.response != nil {
		return t.response.move(from, to)
	}
	return 0
}

// takenBy returns the option that an option's task has now.
func (t *state) takenBy(option int32) int32 { return t.loads.taken[t.loads.space.options[option].task] }

// preview returns what track would return for the move to an option, and the results of [capacity.preview].
func (t *state) preview(to int32) (change float64, sourceFits, sinkFits bool) {
	from := t.takenBy(to)
	sourceFits, sinkFits = true, true
	if t.capacity != nil {
		sourceFits, sinkFits = t.capacity.preview(from, to)
	}
	if t.response != nil && sourceFits {
		change = t.response.preview(from, to)
	}
	return change, sourceFits, sinkFits
}
