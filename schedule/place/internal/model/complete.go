package model

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/metasched/metasched/schedule/place/internal/bitmap"
)

// Complete works out the shapes, the totals, the unplaceable tasks, the sizes, the groups and the units.
func (m *Model) Complete() {
	m.findShapes()
	m.sumSupply()
	m.markUnplaceable()
	m.sumDemand()
	m.sizeTasks()
	m.findGroups()
	m.findUnits()
	m.sortUnits()
}

func (m *Model) findShapes() {
	shapes := map[string]int{}
	var key []byte
	for j := range m.Nodes {
		n := &m.Nodes[j]
		key = n.appendShape(key[:0])
		shape, known := shapes[string(key)]
		if !known {
			shape = len(m.Shapes)
			shapes[string(key)] = shape
			m.Shapes = append(m.Shapes, nil)
		}
		n.Shape = shape
		m.Shapes[shape] = append(m.Shapes[shape], j)
	}
}

// appendShape appends bytes that are equal for nodes of one shape.
func (n *Node) appendShape(key []byte) []byte {
	key = strconv.AppendBool(key, n.AlwaysInUse)
	key = strconv.AppendBool(key, n.Closed)
	key = binary.AppendUvarint(key, math.Float64bits(n.Cost))
	for r := range n.Free {
		key = binary.AppendVarint(key, n.Capacity[r])
		key = binary.AppendVarint(key, n.Free[r])
	}
	for _, card := range n.Cards {
		key = binary.AppendVarint(key, int64(card.Model))
		key = binary.AppendVarint(key, int64(card.Free))
	}
	return key
}

func (m *Model) sumSupply() {
	m.Capacity = make([]float64, m.Resources)
	m.Supply = make([]float64, m.Resources)
	for j := range m.Nodes {
		for r, free := range m.Nodes[j].Free {
			m.Capacity[r] += float64(m.Nodes[j].Capacity[r])
			m.Supply[r] += float64(max(free, 0))
		}
	}
}

func (m *Model) markUnplaceable() {
	free := bitmap.NewIndex(len(m.Nodes), func(j, r int) int64 { return m.Nodes[j].Free[r] })
	likely := None // a node that could hold the previous task, and so may well hold this one
	for i := range m.Tasks {
		if !m.Tasks[i].IsNew() || likely != None && m.CouldHold(i, likely) {
			continue
		}
		if j := m.findNodeFor(i, free); j != None {
			likely = j
		} else {
			m.Tasks[i].Unplaceable = true
		}
	}
}

// findNodeFor returns a node that could hold a task, or None. It takes an index of what the nodes have free.
func (m *Model) findNodeFor(task int, free *bitmap.Index) int {
	t := &m.Tasks[task]
	if t.Pin != None && m.CouldHold(task, t.Pin) {
		return t.Pin
	}
	if t.Pin != None {
		return None
	}

	candidates := slices.Clone(t.Class.nodes)
	for _, n := range t.Needs {
		free.RemoveLacking(candidates, n.Resource, n.Amount)
	}
	for j := range candidates.All() {
		if m.CouldHold(task, j) {
			return j
		}
	}
	return None
}

func (m *Model) sumDemand() {
	m.Demand = make([]float64, m.Resources)
	for i := range m.Tasks {
		if m.Tasks[i].Unplaceable {
			continue
		}
		for _, n := range m.Tasks[i].Needs {
			m.Demand[n.Resource] += float64(n.Amount)
		}
	}
}

func (m *Model) sizeTasks() {
	for i := range m.Tasks {
		for _, n := range m.Tasks[i].Needs {
			m.Tasks[i].Size += float64(n.Amount) * m.Weight(n.Resource)
		}
	}
}

// Weight returns what an amount of 1 of a resource adds to a task's size.
func (m *Model) Weight(r int) float64 {
	supply := max(m.Supply[r], 1)
	scarcity := m.Demand[r] / supply
	return scarcity / supply
}
