package model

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

	Domain  []int32 // by node; None for a node in no domain. Rules may share the slice
	Domains int     // the number of domains

	MaxSkew, MinDomains int

	// Fixed counts the members outside the model, by domain.
	Fixed map[int32]Count
}

// A Role is a task's part in a rule. The rule constrains its subjects, by where its others are. A task may be both.
type Role struct {
	Rule           int
	Subject, Other bool
}

// A Count is the number of a rule's members in a domain. A member that is both a subject and an other counts as each.
type Count struct {
	Subjects, Others int

	// These count only the members that have arrived: the plan has placed or moved them.
	ArrivedSubjects, ArrivedOthers, ArrivedBoth int
}

// WithResident returns the count with one member more (+1) or fewer (-1) that is on its current node.
func (c Count) WithResident(role Role, sign int) Count {
	if role.Subject {
		c.Subjects += sign
	}
	if role.Other {
		c.Others += sign
	}
	return c
}

// WithArrival returns the count with one member more (+1) or fewer (-1) that has arrived.
func (c Count) WithArrival(role Role, sign int) Count {
	if role.Subject {
		c.Subjects += sign
		c.ArrivedSubjects += sign
	}
	if role.Other {
		c.Others += sign
		c.ArrivedOthers += sign
	}
	if role.Subject && role.Other {
		c.ArrivedBoth += sign
	}
	return c
}

// Anchors returns the number of others that a subject of the kind [Together] can join: all but the subjects that have
// arrived themselves.
func (c Count) Anchors() int { return c.Others - c.ArrivedBoth }
