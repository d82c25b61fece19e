package place

import (
	"fmt"
	"slices"
)

// A Selector matches the labels that meet all of its requirements. An empty one matches anything.
type Selector []Requirement

// A Requirement asks for a label, with one of some values, or with any if there are none. Not asks for the opposite.
type Requirement struct {
	_ [0]func()

	Key    string
	Values []string
	Not    bool
}

// Match returns the selector with one requirement.
func Match(key string, values ...string) Selector { return Selector{{Key: key, Values: values}} }

// Matches reports whether labels meet all of the requirements.
func (s Selector) Matches(labels map[string]string) bool {
	for k := range s {
		r := &s[k]
		value, has := labels[r.Key]
		found := has && (len(r.Values) == 0 || slices.Contains(r.Values, value))
		if wanted := !r.Not; found != wanted {
			return false
		}
	}
	return true
}

// key is equal for equal selectors.
func (s Selector) key() (key string) {
	for _, r := range s {
		key += fmt.Sprintf("%q%q%t", r.Key, r.Values, r.Not)
	}
	return key
}

// A Rule constrains a group of tasks, over the domains that a node label makes, such as racks or zones. It counts the
// tasks that are already there, and holds for the plan as a whole, whatever the order of placing.
type Rule struct {
	_ [0]func()

	// Name is for reasons and errors, or "" to call the rule by its index.
	Name string

	Kind RuleKind

	// Tasks selects the rule's subjects, by their labels.
	Tasks Selector

	// Others selects the tasks that the subjects keep apart from, go together with, or count when they spread.
	// Empty means the subjects themselves.
	Others Selector

	// Key is the node label whose values are the domains. "" makes each node a domain. A node without the label is in
	// none, so it takes no subject of Together or Spread, and any of Apart.
	Key string

	// For Spread: MaxSkew is at least 1, and 0 means 1. Only the nodes that match Nodes are in a domain, closed
	// ones included. If there are fewer domains than MinDomains, the least count is taken to be 0.
	MaxSkew, MinDomains int
	Nodes               Selector
}

// A RuleKind says what a rule asks for. Later releases may add kinds.
type RuleKind int

// The kinds of rule.
const (
	// AllOrNothing makes a gang: all of its new tasks are placed, or none. It has no domains.
	AllOrNothing RuleKind = iota + 1

	// Apart lets no subject share a domain with another task of Others, if either arrives. A node without
	// the label is in no domain, and takes both.
	Apart

	// Together lets a subject arrive only in a domain that has a task of Others, which may be new too. Subjects that
	// arrive count as such for each other only if there is no other, and then all of those are in one domain.
	Together

	// Spread lets a subject arrive only in a domain that ends with at most MaxSkew more tasks of Others than
	// the domain with the fewest.
	Spread
)

var kindWords = [...]string{AllOrNothing: "all or nothing", Apart: "apart", Together: "together", Spread: "spread"}

// String returns the kind in words.
func (k RuleKind) String() string {
	if k < AllOrNothing || k > Spread {
		return fmt.Sprintf("RuleKind(%d)", int(k))
	}
	return kindWords[k]
}

func (r *Rule) maxSkew() int { return max(r.MaxSkew, 1) }

// A domain is a value of a rule's Key, or one node if the rule has no Key.
type domain struct {
	value string
	node  int
}

// domain returns the domain of node n, whose index is j, and whether the node is in one.
func (r *Rule) domain(n *Node, j int) (domain, bool) {
	if r.Kind == Spread && !r.Nodes.Matches(n.Labels) {
		return domain{}, false
	}
	if r.Key == "" {
		return domain{node: j}, true
	}
	value, has := n.Labels[r.Key]
	return domain{value: value}, has
}
