package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// Validate returns an error that matches [metasched.ErrInvalid] and names the
// first item that is out of range. It does not call the problem's funcs.
// Everything that takes a Problem calls it.
func (p Problem) Validate() error {
	nodes := make(map[string]int, len(p.Nodes))
	for j, node := range p.Nodes {
		if err := cmp.Or(claim(nodes, node.Name, j, "node"), node.check()); err != nil {
			return metasched.Invalidf("schedule: %s: %w", item("node", j, node.Name), err)
		}
	}
	tasks := make(map[string]int)
	for i := range p.Tasks {
		task := &p.Tasks[i]
		if err := cmp.Or(claim(tasks, task.Name, i, "task"), task.check(nodes), p.checkTimes(task)); err != nil {
			return metasched.Invalidf("schedule: %s: %w", item("task", i, task.Name), err)
		}
	}
	weights := [...]float64{p.Objective.makespanWeight(), p.Objective.Response, p.Objective.Risk}
	for k, name := range [...]string{"Makespan", "Response", "Risk"} {
		if !(weights[k] >= 0 && weights[k] <= timing.MaxCost) {
			return metasched.Invalidf("schedule: Objective.%s is %v, want 0 to %v", name, weights[k], timing.MaxCost)
		}
	}
	return nil
}

// item names a task or a node in a message.
func item(what string, index int, name string) string {
	if name == "" {
		return fmt.Sprintf("%s %d", what, index)
	}
	return fmt.Sprintf("%s %d (%q)", what, index, name)
}

func (p *Problem) describePair(i, j int) string {
	return item("task", i, p.Tasks[i].Name) + " on " + item("node", j, p.Nodes[j].Name)
}

func (p *Problem) invalidPair(i, j int, cause error) error {
	return metasched.Invalidf("schedule: %s: %w", p.describePair(i, j), cause)
}

func claim(taken map[string]int, name string, index int, what string) error {
	if name == "" {
		return nil
	}
	if first, ok := taken[name]; ok {
		return fmt.Errorf("its Name is also that of %s %d, want a unique one", what, first)
	}
	taken[name] = index
	return nil
}

func (t *Task) check(nodes map[string]int) error {
	_, known := nodes[t.Pin]
	switch {
	case t.Duration < 0:
		return fmt.Errorf("its Duration is %v, want at least 0", t.Duration)
	case t.Input.Size < 0:
		return fmt.Errorf("its Input.Size is %d, want at least 0", t.Input.Size)
	case t.Pin != "" && !known:
		return fmt.Errorf("its Pin is %q, want the name of a node", t.Pin)
	}
	return cmp.Or(checkAmounts("Demand", t.Demand), within("Weights", t.Weights.Validate()))
}

func (p *Problem) checkTimes(t *Task) error {
	switch {
	case len(t.Times) == 0:
		return nil
	case p.Time != nil:
		return errors.New("it has Times and the problem has a Time func, want only one of them")
	case len(t.Times) != len(p.Nodes):
		return fmt.Errorf("it has %d Times, want one for each of the %d nodes", len(t.Times), len(p.Nodes))
	}
	for j, run := range t.Times {
		if run < 0 {
			return fmt.Errorf("its Times[%d] is %v, want at least 0, or Never", j, run)
		}
	}
	return nil
}

func (n *Node) check() error {
	switch {
	case !(n.Speed >= 0 && n.Speed < math.Inf(1)):
		return fmt.Errorf("its Speed is %v, want a finite number of at least 0", n.Speed)
	case !(n.Bandwidth >= 0):
		return fmt.Errorf("its Bandwidth is %v, want at least 0", n.Bandwidth)
	case n.Slots < 0:
		return fmt.Errorf("its Slots is %d, want at least 0", n.Slots)
	case len(n.FreeAt) > n.slots():
		return fmt.Errorf("its FreeAt has %d times, want at most one for each of its %d slots", len(n.FreeAt), n.slots())
	}
	for slot, at := range n.FreeAt {
		if at < 0 {
			return fmt.Errorf("its FreeAt[%d] is %v, want at least 0", slot, at)
		}
	}
	return cmp.Or(
		checkAmounts("Capacity", n.Capacity),
		checkAmounts("Used", n.Used),
		within("Failures", n.Failures.Validate()),
		within("Link", n.Link.Validate()),
		within("Hardware", n.Hardware.Validate()),
	)
}

func checkAmounts(field string, amounts map[string]int64) error {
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

func within(field string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("its %s: %w", field, err)
}
