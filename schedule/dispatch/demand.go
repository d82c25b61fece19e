package dispatch

import (
	"fmt"
	"maps"
	"slices"
)

// A demand is what each of a job's tasks holds while it runs. Every amount is above 0.
type demand []need

type need struct {
	resource string
	amount   int64
}

func newDemand(amounts map[string]int64) demand {
	var needs demand
	for _, resource := range slices.Sorted(maps.Keys(amounts)) {
		if amount := amounts[resource]; amount > 0 {
			needs = append(needs, need{resource, amount})
		}
	}
	return needs
}

func checkAmounts(field string, amounts map[string]int64) error {
	for _, resource := range slices.Sorted(maps.Keys(amounts)) {
		if amount := amounts[resource]; amount < 0 {
			return fmt.Errorf("its %s[%q] is %d, want at least 0", field, resource, amount)
		}
	}
	return nil
}

// fits reports whether n has room for one more task now.
func (m demand) fits(n *node) bool {
	for _, need := range m {
		if need.amount > n.capacity[need.resource]-n.used[need.resource] {
			return false
		}
	}
	return true
}

// width returns how many such tasks b could run at once if its node were idle.
func (m demand) width(b *slotGroup) int {
	width := int64(b.slots)
	for _, need := range m {
		width = min(width, b.node.capacity[need.resource]/need.amount)
	}
	return int(width)
}

// competes reports whether the two demands share a resource.
func (m demand) competes(other demand) bool {
	for _, need := range m {
		for _, rival := range other {
			if need.resource == rival.resource {
				return true
			}
		}
	}
	return false
}

// charge adds the demand of count tasks, which may be negative, to what n uses.
func (m demand) charge(n *node, count int64) {
	for _, need := range m {
		n.used[need.resource] += count * need.amount
	}
}
