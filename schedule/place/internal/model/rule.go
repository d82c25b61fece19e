package model

// A Kind says what a rule asks for.
type Kind int

// The kinds of rule, as package place numbers them.
const (
	AllOrNothing Kind = iota + 1
	Apart
	Together
	Spread
	AtMost
	OnNodes
)

// A Rule is soft, or has at least one of the model's tasks among its members.
type Rule struct {
	Kind    Kind
	Members []int
	Fixed   []Resident // the members outside the model

	*Partition // nil for a gang

	Limit      int // the subjects in a domain of AtMost, or the skew of Spread
	MinDomains int
	Weight     float64 // 0 for a hard rule
	Symmetric  bool    // whether every member is both a subject and an other
}

// Soft reports whether the rule is only a preference.
func (r *Rule) Soft() bool { return r.Weight > 0 }

// KeepsTogether reports whether the rule is a hard one of the kind Together that makes its members depend on each
// other. It does not if they are all alike and there is only one domain.
func (r *Rule) KeepsTogether() bool {
	return r.Kind == Together && !r.Soft() && (!r.Symmetric || r.Domains() != 1)
}

// NeedsDomain reports whether a subject breaks the rule on a node that is in no domain.
func (r *Rule) NeedsDomain() bool { return r.Kind == Together || r.Kind == Spread || r.Kind == OnNodes }

// RelatesDomains reports whether a member that leaves one domain can break the rule in another, or for those it
// leaves behind.
func (r *Rule) RelatesDomains() bool { return r.Kind == Together || r.Kind == Spread }

// Enters reports whether a task on a node has entered a domain of the rule, or has gone to a node that is in none.
func (r *Rule) Enters(t *Task, node int) bool {
	if t.IsNew() {
		return true
	}
	d := r.DomainOf[node]
	return node != t.Current && (d < 0 || d != r.DomainOf[t.Current])
}

// Ignored is the domain of a node whose tasks a rule does not count at all.
const Ignored = -2

// A Partition divides the nodes into domains. Rules may share one.
type Partition struct {
	DomainOf []int32 // by node; None for a node in no domain, or Ignored
	Nodes    [][]int // by domain
}

// Domains returns the number of domains.
func (p *Partition) Domains() int { return len(p.Nodes) }

// A Role is a task's part in a rule. The rule constrains its subjects, by where its others are. A task may be both.
type Role struct {
	Rule           int32
	Subject, Other bool
}

// A Resident is a member of a rule that stays on its node.
type Resident struct {
	Role Role
	Node int32
}

// RoleIn returns a member's role in a rule.
func (t *Task) RoleIn(rule int) Role {
	for _, role := range t.Roles {
		if int(role.Rule) == rule {
			return role
		}
	}
	return Role{}
}
