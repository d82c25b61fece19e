package model

import (
	"fmt"
	"slices"
)

// A Pair is what comes of running a task on a node.
type Pair struct {
	Time       int64 // None if the task cannot run there
	Risk, Cost float64
}

// A PairFunc works out a pair. Goroutines may call it at once.
type PairFunc func(task, node int) (Pair, error)

// Pair returns what comes of running a pending task on a node.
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

// SetPairs completes the model with one look at every pair, and keeps the pairs if there are at most so many.
func (m *Model) SetPairs(pair PairFunc, maxPairs int) error {
	const maxListed = 32 // a task with more machines shares the list of all, or memory would grow with tasks × nodes
	m.pair = pair
	all := m.layMachines()
	if int64(len(m.Tasks))*int64(len(m.Nodes)) <= int64(maxPairs) {
		m.table = make([]Pair, len(m.Tasks)*len(m.Nodes))
	}
	var machines []int
	for _, i := range m.Pending {
		t := &m.Tasks[i]
		machines, t.MinTime = machines[:0], Horizon
		for j := range m.Nodes {
			p, err := pair(i, j)
			if err != nil {
				return err
			}
			if m.table != nil {
				m.table[i*len(m.Nodes)+j] = p
			}
			if p.Time != None {
				machines = append(machines, m.Nodes[j].Machines...)
				t.Choices, t.MeanTime = t.Choices+1, t.MeanTime+float64(p.Time)
				t.MinTime, t.MaxTime = min(t.MinTime, p.Time), max(t.MaxTime, p.Time)
				m.refine(p.Time)
			}
		}
		if t.Choices == 0 {
			return UnfitError{i}
		}
		if t.MeanTime, t.Machines = t.MeanTime/float64(t.Choices), all; len(machines) <= maxListed && len(machines) < len(all) {
			t.Machines = slices.Clone(machines)
		}
	}
	m.surveyWaits()
	return nil
}

// layMachines sets the machines, and returns their indices.
func (m *Model) layMachines() (all []int) {
	for j := range m.Nodes {
		node, first := &m.Nodes[j], len(m.Machines)
		if node.Setups.Empty() {
			m.Machines = append(m.Machines, Machine{j, None})
		} else {
			for slot := range node.Slots {
				m.Machines = append(m.Machines, Machine{j, slot})
			}
		}
		for machine := first; machine < len(m.Machines); machine++ {
			node.Machines = append(node.Machines, machine)
		}
		all = append(all, node.Machines...)
	}
	return all
}

// surveyWaits sets Transfers, and takes all else that a task may wait for into the timeUnit.
func (m *Model) surveyWaits() {
	data, slow := false, false
	for _, i := range m.Pending {
		m.refine(m.Tasks[i].Release)
		for _, e := range m.Tasks[i].Parents {
			data = data || e.Bytes > 0
			m.refine(e.Lag)
		}
	}
	for _, b := range m.Begun {
		m.refine(b.Finish)
	}
	for j := range m.Nodes {
		node := &m.Nodes[j]
		transfer, _ := node.Timing.Transfer(Horizon)
		slow = slow || transfer > 0
		for _, period := range node.Calendar {
			m.refine(period.End)
		}
		for _, time := range node.Setups.sparse {
			m.refine(time)
		}
	}
	if m.Transfers = data && slow && len(m.Nodes) > 1; m.Transfers || m.TimeUnit == 0 {
		m.TimeUnit = 1
	}
}

// refine makes the timeUnit a divisor of a time too, by Euclid's algorithm.
func (m *Model) refine(time int64) {
	for time != 0 && m.TimeUnit != 1 {
		m.TimeUnit, time = time, m.TimeUnit%time
	}
}
