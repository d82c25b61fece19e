package lists

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/metasched/metasched/internal/cell"
)

// An amount is a demand or a capacity, and where it was written.
type amount struct {
	cell.Amount
	resource string
	file     string // or the flag
	line     int    // 0 for a flag
}

func (a amount) origin() string {
	if a.line == 0 {
		return a.file
	}
	return fmt.Sprintf("%s: line %d", a.file, a.line)
}

// Amounts holds the resources that a flag lists. The zero value has none.
type Amounts struct{ list []amount }

// Add parses a list such as "cpu=8,memory=32GB". flag names its origin in later errors.
func (s *Amounts) Add(flag, text string) error {
	for _, item := range splitList(text) {
		spelling, value, found := strings.Cut(item, "=")
		name := resourceName(spelling)
		if !found || name == "" {
			return errors.New("want a list such as cpu=8,memory=32")
		}
		if slices.Contains(resourcesOf(s.list), name) {
			return fmt.Errorf("%s is given twice", name)
		}
		parsed, err := cell.Notation{Decimal: '.'}.Amount(strings.TrimSpace(value), "")
		if err != nil {
			return fmt.Errorf("%s is %q, %w", name, value, err)
		}
		s.list = append(s.list, amount{Amount: parsed, resource: name, file: flag})
	}
	return nil
}

// IsSet reports whether there is a resource.
func (s Amounts) IsSet() bool { return len(s.list) > 0 }

// suppliesOf returns all the capacities of the nodes, and the shared amounts.
func suppliesOf(nodes []node, shared Amounts) []amount {
	supplies := slices.Clone(shared.list)
	for j, n := range nodes {
		if j == 0 || n.nodeRow != nodes[j-1].nodeRow {
			supplies = append(supplies, n.capacities...)
		}
	}
	return supplies
}

// resourcesOf returns the names of the resources, each once.
func resourcesOf(amounts []amount) []string {
	names := map[string]bool{}
	for _, a := range amounts {
		names[a.resource] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// A scale turns the amounts of a resource into the whole numbers that the planners need.
type scale struct {
	name   string // in the problem
	factor float64
}

// scales holds the scale of each resource that some task demands.
type scales map[string]scale

// maxAmount is the most of a resource that package place accepts.
const maxAmount = 1 << 50

// newScales checks that each demand can be compared with a supply, and finds the scales.
func newScales(tasks []task, supplies []amount, p planner) (scales, error) {
	amounts := map[string][]amount{}
	for i, t := range tasks {
		if i > 0 && t.taskRow == tasks[i-1].taskRow {
			continue
		}
		for _, a := range t.demands {
			amounts[a.resource] = append(amounts[a.resource], a)
		}
	}

	s := scales{}
	for _, resource := range slices.Sorted(maps.Keys(amounts)) {
		all := amounts[resource]
		demands := len(all)
		for _, a := range supplies {
			if a.resource == resource && a.Value > 0 {
				all = append(all, a)
			}
		}
		if len(all) == demands {
			return nil, errNoSupply(all[0], p)
		}
		var err error
		s[resource], err = scaleOf(all)
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

func errNoSupply(demand amount, p planner) error {
	fix := fmt.Sprintf("give the -nodes some, with -capacity %q or a column %q in their file",
		demand.resource+"=N", demand.resource)
	if p == forWorkflow {
		fix += fmt.Sprintf(", or use -shared %q if it belongs to no node", demand.resource+"=N")
	}
	return fmt.Errorf("%s: the task demands %s, which no node has: %s", demand.origin(), demand.resource, fix)
}

// scaleOf returns the coarsest scale at which all the amounts of one resource are whole, or else the finest. The
// name says which it is, since the planners' messages and pictures give scaled amounts.
func scaleOf(amounts []amount) (scale, error) {
	first := amounts[0]
	s := scale{name: first.resource, factor: 1}
	for _, finer := range []scale{{"thousandths", 1e3}, {"millionths", 1e6}} {
		if slices.ContainsFunc(amounts, func(a amount) bool { return !isWhole(a.Value * s.factor) }) {
			s = scale{name: fmt.Sprintf("%s (%s)", first.resource, finer.name), factor: finer.factor}
		}
	}

	for _, a := range amounts {
		if a.Unit != first.Unit {
			return s, fmt.Errorf("%s: %s %s, but it %s in %s: give both a unit, as in 4GB or in a heading \"%s (GB)\"",
				a.origin(), a.resource, unitWords(a), unitWords(first), first.origin(), a.resource)
		}
		if a.Value*s.factor > maxAmount {
			return s, fmt.Errorf("%s: %s is %g, want at most %g", a.origin(), a.resource, a.Value, maxAmount/s.factor)
		}
	}
	return s, nil
}

func unitWords(a amount) string {
	if a.Unit == "" {
		return "has no unit"
	}
	return "is in " + a.Unit
}

// isWhole allows for the error of reading a decimal fraction.
func isWhole(value float64) bool { return math.Abs(value-math.Round(value)) <= 1e-12*value }

// unscaled returns the scales for demands that are whole numbers already, under their own names.
func unscaled(demanded []string) scales {
	s := scales{}
	for _, name := range demanded {
		s[resourceName(name)] = scale{name: name, factor: 1}
	}
	return s
}

// Demands are rounded up and capacities down, so that no plan overfills a node.
func (s scales) demand(amounts []amount) map[string]int64   { return s.convert(amounts, math.Ceil) }
func (s scales) capacity(amounts []amount) map[string]int64 { return s.convert(amounts, math.Floor) }

// convert leaves out the resources that have no scale.
func (s scales) convert(amounts []amount, round func(float64) float64) map[string]int64 {
	var converted map[string]int64
	for _, a := range amounts {
		scale, demanded := s[a.resource]
		if !demanded {
			continue
		}
		if converted == nil {
			converted = map[string]int64{}
		}
		value := min(a.Value*scale.factor, maxAmount)
		if isWhole(value) {
			value = math.Round(value)
		}
		converted[scale.name] = int64(round(value))
	}
	return converted
}
