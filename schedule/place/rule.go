package place

import (
	"fmt"
	"math"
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
//
// A task enters a domain if it is placed there, or moves there from another. Each kind of rule says where a task may
// enter, and by how much the rule is broken. A hard rule may be broken before the plan. Moves then mend it if they can,
// and they never leave a rule more broken than it was, at the end or on the way.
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

	// Key is the node label whose values are the domains. "" makes each node a domain.
	//
	// A missing or misspelt label never turns a rule off. For Apart and AtMost, all nodes without it are one domain, as
	// if its value were "". For Together and Spread they are in none, and so take no subject.
	Key string

	// For Spread: MaxSkew is at least 1, and 0 means 1. If there are fewer domains than MinDomains, the least count is
	// taken to be 0.
	MaxSkew, MinDomains int

	// Nodes selects the nodes of OnNodes. For Spread, only the nodes that match are in a domain, closed ones included.
	// Apart and AtMost hold only on the nodes that match.
	Nodes Selector

	// Limit is the number in AtMost, where it is at least 1, and in MovingAtMost.
	Limit int `json:",omitzero"`

	// Weight 0 makes a hard rule. From 1e-9 to 1e15 it makes a soft one, which forbids nothing: it adds its weight,
	// times how much it is broken, to [Plan.Penalty]. AllOrNothing and MovingAtMost are always hard.
	Weight float64 `json:",omitzero"`
}

// A RuleKind says what a rule asks for. Later releases may add kinds.
type RuleKind int

// The kinds of rule.
const (
	// AllOrNothing makes a gang: all of its new tasks are placed, or none. It has no domains.
	AllOrNothing RuleKind = iota + 1

	// Apart lets no subject share a domain with another task of Others, if either enters it. It is broken by the
	// number of such pairs.
	Apart

	// Together lets a subject enter only a domain that has a task of Others, which may be new too. Subjects that enter
	// count as such for each other only if there is no other, and then all of those are in one domain. Tasks that
	// can only change their domain together move in one wave.
	//
	// It is broken by the number of subjects whose domain has no leader, which is a task of Others that is no subject.
	// If no domain has one, the largest set of subjects that share a domain with any of Others is not counted.
	Together

	// Spread lets a subject enter only a domain that ends with at most MaxSkew more tasks of Others than the domain
	// with the fewest. It is broken by the tasks past that number in the domains that have a subject, and by each
	// subject that is in no domain. A domain whose nodes are all to be drained is left out of the rule.
	Spread

	// AtMost lets a subject enter only a domain that ends with at most Limit subjects. It is broken by the number of
	// subjects past the limit.
	AtMost

	// OnNodes keeps the subjects on the nodes that match Nodes, and is broken by the number that are elsewhere. Unlike
	// a task's Selector it can be soft, and it moves a task that is on the wrong node already.
	OnNodes

	// MovingAtMost is a disruption budget: at most Limit subjects move in one wave. At 0, none moves at all.
	MovingAtMost
)

// limitsSharing reports whether a rule of the kind limits the tasks that share a domain, and so forbids nothing on a
// node that is in none.
func (k RuleKind) limitsSharing() bool { return k == Apart || k == AtMost }

var kindWords = [...]string{
	AllOrNothing: "all or nothing",
	Apart:        "apart",
	Together:     "together",
	Spread:       "spread",
	AtMost:       "at most",
	OnNodes:      "on nodes",
	MovingAtMost: "moving at most",
}

func (k RuleKind) known() bool { return k >= AllOrNothing && k <= MovingAtMost }

// String returns the kind in words.
func (k RuleKind) String() string {
	if !k.known() {
		return fmt.Sprintf("RuleKind(%d)", int(k))
	}
	return kindWords[k]
}

// hasDomains reports whether a rule of this kind is about where its tasks are.
func (k RuleKind) hasDomains() bool { return k != AllOrNothing && k != MovingAtMost }

// needsDomain reports whether a subject breaks a rule of this kind on a node that is in no domain.
func (k RuleKind) needsDomain() bool { return k == Together || k == Spread || k == OnNodes }

func (r *Rule) isSoft() bool { return r.Weight > 0 }

// maxSkew returns the skew in effect, cut to a size that no count reaches and no sum overflows at.
func (r *Rule) maxSkew() int { return min(max(r.MaxSkew, 1), math.MaxInt32/2) }
