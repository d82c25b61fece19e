package loadmodel

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// maxAmount keeps sums over any cluster finite.
const maxAmount = 1e30

// Resources is an amount of each resource. The units are yours, such as cores and
// megabytes, and must be the same for every node and job.
type Resources struct {
	_ [0]func()

	CPU    float64
	Memory float64
	// Other holds further resources by name, such as "gpu". One that is not listed is 0.
	Other map[string]float64
}

func inRange(amount float64) bool { return amount >= 0 && amount <= maxAmount }

func (r *Resources) valid() bool {
	for _, amount := range r.Other {
		if !inRange(amount) {
			return false
		}
	}
	return inRange(r.CPU) && inRange(r.Memory)
}

// fault describes the first thing that is wrong with resources that are not valid.
func (r *Resources) fault(owner string) error {
	check := func(name string, amount float64) error {
		if inRange(amount) {
			return nil
		}
		return invalid("%s in the %s is %v, want a number from 0 to %v", name, owner, amount, maxAmount)
	}
	faults := []error{check("CPU", r.CPU), check("Memory", r.Memory)}
	for _, name := range slices.Sorted(maps.Keys(r.Other)) {
		faults = append(faults, check(strconv.Quote(name), r.Other[name]))
	}
	return cmp.Or(faults...)
}

// basic returns a capacity's CPU and memory.
func (r *Resources) basic() (cpu, memory float64) { return cmp.Or(r.CPU, 1), cmp.Or(r.Memory, 1) }

// further returns a copy of the further resources of which there is any.
func (r *Resources) further() map[string]float64 {
	further := maps.Clone(r.Other)
	maps.DeleteFunc(further, func(_ string, amount float64) bool { return amount == 0 })
	return further
}
