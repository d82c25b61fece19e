// Package model is a placement problem compiled to indices and numbers. Nothing changes a model once [Model.Complete] has returned.
package model

import "slices"

// None is the index of nothing.
const None = -1

// A Model has only the tasks that are new or may move. The others are part of what the nodes and the rules begin with.
type Model struct {
	Tasks []Task
	Nodes []Node
	Rules []Rule

	// Resources is their number. The last is all of a node's cards together.
	Resources int

	Balance   bool
	MaxMoves  int
	MovePrice float64

	// Refused, if not nil, is the user's say on a task and a node.
	Refused func(task, node int) bool

	// Levels is the number of priorities, and Units the new tasks, by level.
	Levels int
	Units  []Unit

	// By resource: what all nodes have, what is free of that for the tasks, and what the tasks demand.
	Capacity, Supply, Demand []float64
}

// A Need is an amount, above 0, of one resource.
type Need struct {
	Resource int
	Amount   int64
}

// A Task is new, or is at Current and may move.
type Task struct {
	Needs        []Need
	Cards, Share int
	Class        *Class
	Pin          int
	Roles        []Role

	Current      int
	CurrentCards uint64 // a bit for each

	Level int   // of its priority, where 0 is the highest
	Value int64 // at least 1; those of a level sum to about 2⁵² at most
	Unit  int   // None at home

	// Size is the sum of its shares of each resource's supply, weighted by how scarce that is.
	Size float64

	// Unplaceable is true for a new task that would fit no node even if all others made way.
	Unplaceable bool
}

// A Class is the open nodes that match a selector, with the cards of each that are of the right models.
type Class struct {
	Nodes  []uint64 // a bit for each
	Models []bool   // nil for all
	Count  int
}

// A Node is as the tasks outside the model leave it. Free amounts are below 0 if it is overfull.
type Node struct {
	Capacity, Free []int64
	Cards          []Card
	Cost           float64
	AlwaysInUse    bool // in use, whatever the plan
}

// A Card is a device.
type Card struct{ Model, Free int }

// A Role is a task's part in a rule.
type Role struct {
	Rule           int
	Subject, Other bool
}

// The kinds of rule, as package place numbers them.
const (
	AllOrNothing = iota + 1
	Apart
	Together
	Spread
)

// A Rule has at least one of the model's tasks among its members.
type Rule struct {
	Kind    int
	Members []int

	Domain              []int32 // by node; None for a node in no domain. Rules may share it
	Domains             int
	MaxSkew, MinDomains int

	// Fixed counts the members outside the model, by domain.
	Fixed map[int32]Count
}

// A Count is that of a rule's members in a domain. One that is a subject and an other counts as each, and as both.
type Count struct {
	Subjects, Others                int
	NewSubjects, NewOthers, NewBoth int // those that have arrived
}

// With returns the count with a member more (+1) or less (-1).
func (c Count) With(subject, other, arrived bool, sign int) Count {
	add := func(count *int, applies bool) {
		if applies {
			*count += sign
		}
	}
	add(&c.Subjects, subject)
	add(&c.Others, other)
	add(&c.NewSubjects, arrived && subject)
	add(&c.NewOthers, arrived && other)
	add(&c.NewBoth, arrived && subject && other)
	return c
}

// A Unit is tasks that have to be placed with each other in view: one task, or those that rules tie together.
type Unit struct {
	Tasks []int
	Level int   // the highest of theirs
	Tied  bool  // by a rule other than Apart
	worth int64 // of a tied one, at its level
}

// Allows reports whether a task may arrive on a node, if that has room and the rules agree.
func (m *Model) Allows(task, node int) bool {
	t := &m.Tasks[task]
	return t.Class.Nodes[node/64]>>(node%64)&1 == 1 && (t.Pin == None || t.Pin == node) && (m.Refused == nil || !m.Refused(task, node))
}

// Fits reports whether free amounts cover the needs.
func Fits(needs []Need, free []int64) bool {
	for _, n := range needs {
		if n.Amount > free[n.Resource] {
			return false
		}
	}
	return true
}

// Suits reports whether a card is of a model that the task can use, and has room for it.
func (t *Task) Suits(c Card) bool {
	return c.Free >= t.Share && (t.Class.Models == nil || t.Class.Models[c.Model])
}

// CouldHold reports whether a task may arrive on a node that has no other task of the model.
func (m *Model) CouldHold(task, node int) bool {
	t, n := &m.Tasks[task], &m.Nodes[node]
	if !Fits(t.Needs, n.Free) {
		return false
	}
	missing := t.Cards
	for k := 0; k < len(n.Cards) && missing > 0; k++ {
		if t.Suits(n.Cards[k]) {
			missing--
		}
	}
	return missing == 0 && m.Allows(task, node)
}

// Complete works out the totals, the sizes and the units.
func (m *Model) Complete() {
	m.Capacity, m.Supply, m.Demand = make([]float64, m.Resources), make([]float64, m.Resources), make([]float64, m.Resources)
	for j := range m.Nodes {
		for r, free := range m.Nodes[j].Free {
			m.Capacity[r], m.Supply[r] = m.Capacity[r]+float64(m.Nodes[j].Capacity[r]), m.Supply[r]+float64(max(free, 0))
		}
	}
	last := 0 // a node that held the task before, and so may well hold this one
	for i := range m.Tasks {
		t := &m.Tasks[i]
		t.Unplaceable = t.Current == None
		for k := 0; k < len(m.Nodes) && t.Unplaceable; k++ {
			if j := (last + k) % len(m.Nodes); m.CouldHold(i, j) {
				t.Unplaceable, last = false, j
			}
		}
		for _, n := range t.Needs {
			if !t.Unplaceable {
				m.Demand[n.Resource] += float64(n.Amount)
			}
		}
	}
	for i := range m.Tasks {
		for _, n := range m.Tasks[i].Needs {
			m.Tasks[i].Size += float64(n.Amount) * m.Weight(n.Resource)
		}
	}
	m.groupUnits()
}

// Weight is what a unit of a resource adds to a size.
func (m *Model) Weight(r int) float64 {
	supply := max(m.Supply[r], 1)
	return m.Demand[r] / supply / supply
}

// groupUnits joins the new members of a gang or of a rule of the kind Together, and those of a spread that are of one level.
func (m *Model) groupUnits() {
	leader, tied := make([]int, len(m.Tasks)), make([]bool, len(m.Tasks))
	for i := range leader {
		leader[i] = i
	}
	find := func(i int) int {
		for leader[i] != i {
			leader[i], i = leader[leader[i]], leader[leader[i]]
		}
		return i
	}
	for _, r := range m.Rules {
		first := map[int]int{} // by level
		for _, i := range r.Members {
			if r.Kind == Apart || m.Tasks[i].Current != None {
				continue
			}
			level := 0
			if tied[i] = true; r.Kind == Spread {
				level = m.Tasks[i].Level
			}
			if _, ok := first[level]; !ok {
				first[level] = i
			}
			leader[find(i)] = find(first[level])
		}
	}
	unitOf := slices.Repeat([]int{None}, len(m.Tasks))
	for i := range m.Tasks {
		if m.Tasks[i].Unit = None; m.Tasks[i].Current != None {
			continue
		}
		if unitOf[find(i)] == None {
			unitOf[find(i)], m.Units = len(m.Units), append(m.Units, Unit{Level: m.Tasks[i].Level, Tied: tied[i]})
		}
		u := &m.Units[unitOf[find(i)]]
		u.Tasks, u.Level = append(u.Tasks, i), min(u.Level, m.Tasks[i].Level)
	}
	m.sortUnits()
}
