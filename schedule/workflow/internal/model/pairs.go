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

// A PairFunc works out a pair. Goroutines may call it at once.
type PairFunc func(task, node int) (Pair, error)

// Pair returns the pair of a pending task and a node.
func (m *Model) Pair(task, node int) Pair {
	if m.table != nil {
		return m.table[task*len(m.Nodes)+node]
	}
	pair, _ := m.pair(task, node) // SetPairs has seen every error
	return pair
}

// Tabulated reports whether the problem is small enough to keep a figure for every pair.
func (m *Model) Tabulated() bool { return m.table != nil }

// UnfitError is the error for a task that no node can run.
type UnfitError struct{ Task int }

func (e UnfitError) Error() string { return fmt.Sprintf("task %d fits no node", e.Task) }

// SetPairs completes the model: it calls pair once for each pending task and each node, and sets the fields that are
// derived from the others. It keeps the pairs in a table if there are at most maxPairs.
func (m *Model) SetPairs(pair PairFunc, maxPairs int) error {
	m.pair = pair
	if int64(len(m.Tasks))*int64(len(m.Nodes)) <= int64(maxPairs) {
		m.table = make([]Pair, len(m.Tasks)*len(m.Nodes))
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
	totalTime := 0.0
	for j := range m.Nodes {
		pair, err := m.pair(i, j)
		if err != nil {
			return nil, err
		}
		if m.table != nil {
			m.table[i*len(m.Nodes)+j] = pair
		}
		if pair.Time == None {
			continue
		}

		usable = append(usable, m.Nodes[j].Machines...)
		t.Choices++
		t.MinTime = min(t.MinTime, pair.Time)
		totalTime += float64(pair.Time)
		m.refineTimeUnit(pair.Time)
	}

	if t.Choices == 0 {
		return nil, UnfitError{Task: i}
	}
	t.MeanTime = totalTime / float64(t.Choices)
	return usable, nil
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
