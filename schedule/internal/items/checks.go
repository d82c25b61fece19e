package items

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// The errors of these checks call the task or node "it". The caller adds its name.

// Claim enters a name in an index of names, unless it is "". It fails if the name is already taken.
func Claim(taken map[string]int, name string, index int, what string) error {
	if name == "" {
		return nil
	}
	if first, ok := taken[name]; ok {
		return fmt.Errorf("its Name is also that of %s %d, want a unique one", what, first)
	}
	taken[name] = index
	return nil
}

// CheckPin checks a task's Pin against the index of the nodes' names.
func CheckPin(pin string, nodes map[string]int) error {
	if _, known := nodes[pin]; pin != "" && !known {
		return fmt.Errorf("its Pin is %q, want the name of a node", pin)
	}
	return nil
}

// CheckTimes checks a task's Times against the number of nodes. hasFunc tells whether the problem has a Time func.
func CheckTimes(times []time.Duration, nodes int, hasFunc bool) error {
	switch {
	case len(times) == 0:
		return nil
	case hasFunc:
		return errors.New("it has Times and the problem has a Time func, want only one of them")
	case len(times) != nodes:
		return fmt.Errorf("it has %d Times, want one for each of the %d nodes", len(times), nodes)
	}
	for j, run := range times {
		if run < 0 {
			return fmt.Errorf("its Times[%d] is %v, want at least 0, or Never", j, run)
		}
	}
	return nil
}

// CheckNode checks the fields that every planner's nodes have.
func CheckNode(speed, bandwidth float64, slots int) error {
	switch {
	case !(speed >= 0 && speed < math.Inf(1)):
		return fmt.Errorf("its Speed is %v, want a finite number of at least 0", speed)
	case !(bandwidth >= 0):
		return fmt.Errorf("its Bandwidth is %v, want at least 0", bandwidth)
	case slots < 0:
		return fmt.Errorf("its Slots is %d, want at least 0", slots)
	}
	return nil
}

// CheckAmounts checks a field that holds an amount for each resource.
func CheckAmounts(field string, amounts map[string]int64) error {
	if len(amounts) == 0 {
		return nil
	}
	for _, resource := range slices.Sorted(maps.Keys(amounts)) {
		if amounts[resource] < 0 {
			return fmt.Errorf("its %s[%q] is %d, want at least 0", field, resource, amounts[resource])
		}
	}
	return nil
}

// Within names the field in which err, if any, was found.
func Within(field string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("its %s: %w", field, err)
}
