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
	pair, _ := m.pair(task, node) // Survey has seen every error
	return pair
}

// Tabulated reports whether the problem is small enough to keep a figure for every pair.
func (m *Model) Tabulated() bool { return m.table != nil }

// UnfitError is the error for a task that no node can run.
type UnfitError struct{ Task int }

func (e UnfitError) Error() string { return fmt.Sprintf("task %d fits no node", e.Task) }

// Survey completes the model with one look at every pair, and keeps the pairs if there are at most so many.
func (m *Model) Survey(pair PairFunc, mostPairs int) error {
	const mostListed = 32 // a task with more lanes shares the list of all, or memory would grow with tasks × nodes
	m.pair = pair
	all := m.layLanes()
	if int64(len(m.Tasks))*int64(len(m.Nodes)) <= int64(mostPairs) {
		m.table = make([]Pair, len(m.Tasks)*len(m.Nodes))
	}
	var lanes []int
	for _, i := range m.Pending {
		t := &m.Tasks[i]
		lanes, t.LeastTime = lanes[:0], Horizon
		for j := range m.Nodes {
			p, err := pair(i, j)
			if err != nil {
				return err
			}
			if m.table != nil {
				m.table[i*len(m.Nodes)+j] = p
			}
			if p.Time != None {
				lanes = append(lanes, m.Nodes[j].Lanes...)
				t.Choices, t.MeanTime = t.Choices+1, t.MeanTime+float64(p.Time)
				t.LeastTime, t.MostTime = min(t.LeastTime, p.Time), max(t.MostTime, p.Time)
				m.refine(p.Time)
			}
		}
		if t.Choices == 0 {
			return UnfitError{i}
		}
		if t.MeanTime, t.Lanes = t.MeanTime/float64(t.Choices), all; len(lanes) <= mostListed && len(lanes) < len(all) {
			t.Lanes = slices.Clone(lanes)
		}
	}
	m.surveyWaits()
	return nil
}

// layLanes sets the lanes, and returns their indices.
func (m *Model) layLanes() (all []int) {
	for j := range m.Nodes {
		node, first := &m.Nodes[j], len(m.Lanes)
		if node.Setups.Empty() {
			m.Lanes = append(m.Lanes, Lane{j, None})
		} else {
			for slot := range node.Slots {
				m.Lanes = append(m.Lanes, Lane{j, slot})
			}
		}
		for lane := first; lane < len(m.Lanes); lane++ {
			node.Lanes = append(node.Lanes, lane)
		}
		all = append(all, node.Lanes...)
	}
	return all
}

// surveyWaits sets Transfers, and takes all else that a task may wait for into the grain.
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
	if m.Transfers = data && slow && len(m.Nodes) > 1; m.Transfers || m.Grain == 0 {
		m.Grain = 1
	}
}

// refine makes the grain a divisor of a time too, by Euclid's algorithm.
func (m *Model) refine(time int64) {
	for time != 0 && m.Grain != 1 {
		m.Grain, time = time, m.Grain%time
	}
}
