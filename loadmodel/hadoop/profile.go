package hadoop

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched/loadmodel"
)

// The resources that every node has. Memory is in MiB.
const (
	memory = "memory"
	vcores = "vcores"
)

// resources has an amount for each name, and none that is 0.
type resources map[string]int64

// with sets an amount, and returns the map, which it makes if r is nil.
func (r resources) with(name string, amount int64) resources {
	if amount <= 0 {
		return r
	}
	if r == nil {
		r = resources{}
	}
	r[name] = amount
	return r
}

func (r resources) forController() loadmodel.Resources {
	result := loadmodel.Resources{CPU: float64(r[vcores]), Memory: float64(r[memory])}
	for name, amount := range r {
		if name == vcores || name == memory {
			continue
		}
		if result.Other == nil {
			result.Other = map[string]float64{}
		}
		result.Other[name] = float64(amount)
	}
	return result
}

// A profile is what a node offers to YARN.
type profile struct {
	size   resources // nil if it is not known
	labels []string
}

// partitions returns the labels, or "" for a node that has none.
func (p profile) partitions() []string {
	if len(p.labels) == 0 {
		return []string{""}
	}
	return p.labels
}

// coverage sums up a set of nodes. YARN refuses a request that exceeds the largest registered node in some resource,
// so such a request never waits, and nothing would wake a node for it.
type coverage struct {
	largest   resources
	atLargest map[string]int // by resource, the nodes that have the largest amount
	labelled  map[string]int // by label, the nodes that have it
}

func newCoverage() coverage {
	return coverage{largest: resources{}, atLargest: map[string]int{}, labelled: map[string]int{}}
}

func (c coverage) add(p profile) {
	for name, amount := range p.size {
		if amount > c.largest[name] {
			c.largest[name] = amount
			c.atLargest[name] = 0
		}
		if amount == c.largest[name] {
			c.atLargest[name]++
		}
	}
	for _, label := range p.partitions() {
		c.labelled[label]++
	}
}

// unmatched returns an error if a node offers what no other node of the set does. self is 1 if the set holds the
// node, and 0 if it does not.
func (c coverage) unmatched(p profile, self int) error {
	for _, label := range p.partitions() {
		switch {
		case c.labelled[label] > self:
		case label == "":
			return errLastUnlabelled
		default:
			return fmt.Errorf("no other node that is awake has the label %q", label)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.size)) {
		soleLargest := p.size[name] == c.largest[name] && c.atLargest[name] <= self
		if soleLargest || p.size[name] > c.largest[name] {
			return fmt.Errorf("no other node that is awake has as much %q, and YARN refuses larger requests", name)
		}
	}
	return nil
}

var errLastUnlabelled = errors.New("no other node without a label is awake")
