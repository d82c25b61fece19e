package model

import "slices"

// Progress is how far a run has got.
type Progress struct {
	Now int64

	// Pending lists the tasks that have yet to start, each after its parents. Begun has the other tasks that they wait
	// for, and all that are running. Neither has a task that is left out.
	Pending []int
	Begun   []Begun

	// These are by task. Rows counts for the tasks that have begun, and Release for the others.
	Rows    []int
	Release []int64

	// Balance is what is left of the budgets, before any pending task has spent.
	Balance Balance

	// Slots is as [Model.SlotStates]. It counts attempts that have failed too.
	Slots map[SlotID]SlotState
}

// Remainder returns the model of what is left of a run, in which tasks fetch their data. In m, no task may have begun,
// and the pairs must not be set. Tasks, rows and machines keep their numbers. The caller has to call SetPairs.
func (m *Model) Remainder(p Progress) *Model {
	rest := *m
	rest.Now = p.Now
	rest.Pending = p.Pending
	rest.Begun = p.Begun
	rest.Budgets = slices.Clone(p.Balance)
	rest.Fetching = true
	rest.slotStates = p.Slots
	rest.Nodes = slices.Clone(m.Nodes)
	rest.Modes = slices.Clone(m.Modes)

	rest.Tasks = make([]Task, len(m.Tasks))
	for _, b := range p.Begun {
		rest.Tasks[b.Task].Demand = *m.Demand(p.Rows[b.Task])
	}

	pending := make([]bool, len(m.Tasks))
	for _, i := range p.Pending {
		pending[i] = true
	}
	notPending := func(e Edge) bool { return !pending[e.Task] }
	for _, i := range p.Pending {
		t := &rest.Tasks[i]
		*t = m.Tasks[i]
		t.Release = max(t.Release, p.Release[i], p.Now)
		if slices.ContainsFunc(t.Children, notPending) {
			t.Children = slices.DeleteFunc(slices.Clone(t.Children), notPending)
		}
		t.Modes = slices.Clone(t.Modes)
		for k, mode := range t.Modes {
			t.Modes[k] = &rest.Modes[mode.Row-len(m.Tasks)]
		}
		for _, need := range t.Spends {
			rest.Budgets[need.Resource] -= need.Amount
		}
	}
	return &rest
}

// Tabulate returns a func that gives the same pairs from a table, unless there are more than maxPairs. A pair with an
// error counts as one that cannot run.
func (m *Model) Tabulate(pair PairFunc, maxPairs int) PairFunc {
	nodes := len(m.Nodes)
	if int64(m.Rows())*int64(nodes) > int64(maxPairs) {
		return pair
	}

	table := slices.Repeat([]Pair{{Time: None}}, m.Rows()*nodes)
	for row := range m.Rows() {
		if row < len(m.Tasks) && m.Tasks[row].Modes != nil {
			continue
		}
		for j := range nodes {
			if p, err := pair(row, j); err == nil {
				table[row*nodes+j] = p
			}
		}
	}
	return func(row, node int) (Pair, error) { return table[row*nodes+node], nil }
}

// Spends returns what a row uses up of the budgets.
func (m *Model) Spends(row int) []Need {
	if row < len(m.Tasks) {
		return m.Tasks[row].Spends
	}
	return m.Modes[row-len(m.Tasks)].Spends
}

// FetchTime returns how long a task takes to receive its data on a node, given the node of each of its parents.
// Transfers do not compete, so that is the time of the longest.
func (m *Model) FetchTime(task, node int, nodes []int) int64 {
	bytes := 0.0
	for _, e := range m.Tasks[task].Parents {
		if nodes[e.Task] != node {
			bytes = max(bytes, e.Bytes)
		}
	}
	transfer, _ := m.Nodes[node].Timing.Transfer(bytes)
	return int64(min(transfer, Horizon))
}

// WithFetch returns the work of a row on a node together with its fetch. If no shift is that long, it returns the work
// alone, which has to do as an estimate.
func (m *Model) WithFetch(row, node int, work, fetch int64) int64 {
	whole := min(work+fetch, Horizon)
	if m.Calendar(row, node).Admits(whole) {
		return whole
	}
	return work
}
