package model

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/bitmap"
)

// A Class says which nodes and cards a task may use. Tasks that ask for the same share one.
type Class struct {
	Models []bool // by model of card: whether it will do. Nil means that all will

	nodes bitmap.Set // the open nodes that match the selector and have a suitable card, if one is needed
	count int        // the number of those nodes
}

// NewClass returns a class that has none of the model's nodes yet, and accepts every card.
func (m *Model) NewClass() *Class {
	return &Class{nodes: bitmap.New(len(m.Nodes))}
}

// Add adds a node that the class does not have yet.
func (c *Class) Add(node int) {
	c.nodes.Add(node)
	c.count++
}

// Has reports whether the class has a node.
func (c *Class) Has(node int) bool { return c.nodes.Has(node) }

// Len returns the number of the class's nodes.
func (c *Class) Len() int { return c.count }

// Accepts reports whether a card is of a model that will do.
func (c *Class) Accepts(card Card) bool { return c.Models == nil || c.Models[card.Model] }

// CanUse reports whether a card is of a model that will do for the task, and has room for its share.
func (t *Task) CanUse(card Card) bool { return card.Free >= t.Share && t.Class.Accepts(card) }

// Fits reports whether free amounts cover the needs.
func Fits(needs []Need, free []int64) bool {
	for _, n := range needs {
		if n.Amount > free[n.Resource] {
			return false
		}
	}
	return true
}

// Allows reports whether a task may arrive on a node, provided that the node has room and the rules agree.
func (m *Model) Allows(task, node int) bool {
	t := &m.Tasks[task]
	pinnedElsewhere := t.Pin != None && t.Pin != node
	if pinnedElsewhere || !t.Class.Has(node) {
		return false
	}
	return m.Refused == nil || !m.Refused(task, node)
}

// CouldHold reports whether a task may arrive on a node that has no other task of the model.
func (m *Model) CouldHold(task, node int) bool {
	t, n := &m.Tasks[task], &m.Nodes[node]
	if !Fits(t.Needs, n.Free) {
		return false
	}
	missing := t.Cards
	for k := 0; k < len(n.Cards) && missing > 0; k++ {
		if t.CanUse(n.Cards[k]) {
			missing--
		}
	}
	return missing == 0 && m.Allows(task, node)
}

// Alike reports whether two tasks ask for just the same, so that a node which refuses one refuses the other.
func (m *Model) Alike(i, k int) bool {
	a, b := &m.Tasks[i], &m.Tasks[k]
	sameNodes := m.Refused == nil && a.Class == b.Class && a.Pin == b.Pin
	sameDemand := a.Cards == b.Cards && a.Daemon == b.Daemon && slices.Equal(a.Needs, b.Needs)
	return sameNodes && sameDemand && slices.Equal(a.Roles, b.Roles)
}
