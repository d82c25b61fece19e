package model

import (
	"fmt"
	"slices"
)

// maxListedMachines is the longest list of machines that a task keeps for itself. A task with more shares the list of
// all machines, or memory would grow with tasks × nodes.
const maxListedMachines = 32

// A Pair is the time, the risk and the cost of running a task on a node.
type Pair struct {
	Time       int64 // None if the task cannot run there
	Risk, Cost float64
}

// A PairFunc works out the pair of a row and a node; see [Mode]. It is not called for the row of a task that has a
// choice of modes. Goroutines may call it at once.
type PairFunc func(row, node int) (Pair, error)

// Pair returns the pair of a node and a pending task, or any other row; see [Mode].
func (m *Model) Pair(row, node int) Pair {
	if m.table != nil {
		return m.table[row*len(m.Nodes)+node]
	}
	return m.computePair(row, node)
}

// computePair is Pair without the table. It ignores errors, since SetPairs has seen them all.
func (m *Model) computePair(row, node int) Pair {
	if row >= len(m.Tasks) || m.Tasks[row].Modes == nil {
		pair, _ := m.pair(row, node)
		return pair
	}

	least := Pair{Time: None}
	for _, mode := range m.Tasks[row].Modes {
		pair, _ := m.pair(mode.Row, node)
		least = leastPair(least, pair)
	}
	return least
}

// leastPair returns the lower of each figure of two pairs, or the only one of them that can run.
func leastPair(a, b Pair) Pair {
	switch {
	case a.Time == None:
		return b
	case b.Time == None:
		return a
	}
	return Pair{Time: min(a.Time, b.Time), Risk: min(a.Risk, b.Risk), Cost: min(a.Cost, b.Cost)}
}

// Tabulated reports whether the problem is small enough to keep a figure for every pair.
func (m *Model) Tabulated() bool { return m.table != nil }

// UnfitError is the error for a task that no node can run.
type UnfitError struct{ Task int }

func (e UnfitError) Error() string { return fmt.Sprintf("task %d fits no node", e.Task) }

// SetPairs completes the model: it calls pair for each pending task or mode and each node, and sets the fields that
// are derived from the others. It keeps the pairs in a table if there are at most maxPairs.
func (m *Model) SetPairs(pair PairFunc, maxPairs int) error {
	m.pair = pair
	if int64(m.Rows())*int64(len(m.Nodes)) <= int64(maxPairs) {
		m.table = make([]Pair, m.Rows()*len(m.Nodes))
	}

	all := m.setMachines()
	var usable []int
	for _, i := range m.Pending {
		var err error
		usable, err = m.scanNodes(i, usable[:0])
		if err != nil {
			return err
		}
		m.Tasks[i].Machines = all
		if len(usable) <= maxListedMachines && len(usable) < len(all) {
			m.Tasks[i].Machines = slices.Clone(usable)
		}
	}

	m.Transfers = m.hasTransfers()
	m.completeTimeUnit()
	m.scaleOverspending()
	return nil
}

// setMachines lists the machines of the model and of each node, and returns the indices of all of them.
func (m *Model) setMachines() (all []int) {
	for j := range m.Nodes {
		node := &m.Nodes[j]
		first := len(m.Machines)
		if node.Setups.Empty() {
			m.Machines = append(m.Machines, Machine{Node: j, Slot: None})
		} else {
			for slot := range node.Slots {
				m.Machines = append(m.Machines, Machine{Node: j, Slot: slot})
			}
		}

		for machine := first; machine < len(m.Machines); machine++ {
			node.Machines = append(node.Machines, machine)
		}
		all = append(all, node.Machines...)
	}
	return all
}

// scanNodes works out the pairs of task i, and enters them in the table, the task's figures and the time unit. It
// appends the machines that can run the task to usable, and returns the result.
func (m *Model) scanNodes(i int, usable []int) ([]int, error) {
	t := &m.Tasks[i]
	t.MinTime = Horizon
	t.LastFinish = -Horizon
	totalTime := 0.0
	for j := range m.Nodes {
		pair, err := m.scanModes(i, j)
		if err != nil {
			return nil, err
		}
		if pair.Time == None {
			continue
		}

		usable = append(usable, m.Nodes[j].Machines...)
		t.Choices++
		t.MinTime = min(t.MinTime, pair.Time)
		totalTime += float64(pair.Time)
	}

	if t.Choices == 0 {
		return nil, UnfitError{Task: i}
	}
	t.MeanTime = totalTime / float64(t.Choices)
	if t.Modes != nil {
		t.settleModes()
	}
	return usable, nil
}

// scanModes enters the pairs of task i and of its modes on node j, and returns the task's.
func (m *Model) scanModes(i, j int) (Pair, error) {
	modes := m.Tasks[i].Modes
	if modes == nil {
		return m.scanRow(i, j)
	}

	least := Pair{Time: None}
	for _, mode := range modes {
		pair, err := m.scanRow(mode.Row, j)
		if err != nil {
			return least, err
		}
		if pair.Time != None {
			mode.MinTime = min(mode.MinTime, pair.Time)
		}
		least = leastPair(least, pair)
	}
	if m.table != nil {
		m.table[i*len(m.Nodes)+j] = least
	}
	return least, nil
}

// scanRow works out the pair of a row and node j, and enters it in the table, the time unit and the limits.
func (m *Model) scanRow(row, j int) (Pair, error) {
	pair, err := m.pair(row, j)
	if err != nil {
		return pair, err
	}
	if m.table != nil {
		m.table[row*len(m.Nodes)+j] = pair
	}
	if pair.Time != None {
		m.refineTimeUnit(pair.Time)
		m.noteLimits(row, j)
	}
	return pair, nil
}

// hasTransfers reports whether any data can take time to pass from one node to another.
func (m *Model) hasTransfers() bool {
	hasData := func(e Edge) bool { return e.Bytes > 0 }
	receivesData := func(i int) bool { return slices.ContainsFunc(m.Tasks[i].Parents, hasData) }
	limitsBandwidth := func(n Node) bool {
		transfer, _ := n.Timing.Transfer(Horizon)
		return transfer > 0
	}
	return len(m.Nodes) > 1 &&
		slices.ContainsFunc(m.Pending, receivesData) &&
		slices.ContainsFunc(m.Nodes, limitsBandwidth)
}
