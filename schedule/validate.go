package schedule

import (
	"cmp"
	"fmt"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// Validate returns an error that matches [metasched.ErrInvalid] and names the
// first item that is out of range. It does not call the problem's funcs.
// Everything that takes a Problem calls it.
func (p Problem) Validate() error {
	nodes := make(map[string]int, len(p.Nodes))
	for j := range p.Nodes {
		node := &p.Nodes[j]
		nameErr := items.Claim(nodes, node.Name, j, "node")
		if err := cmp.Or(nameErr, node.check()); err != nil {
			return metasched.Invalidf("schedule: %s: %w", items.Describe("node", j, node.Name), err)
		}
	}

	tasks := make(map[string]int)
	for i := range p.Tasks {
		task := &p.Tasks[i]
		nameErr := items.Claim(tasks, task.Name, i, "task")
		timesErr := items.CheckTimes(task.Times, len(p.Nodes), p.Time != nil)
		if err := cmp.Or(nameErr, task.check(nodes), timesErr); err != nil {
			return metasched.Invalidf("schedule: %s: %w", items.Describe("task", i, task.Name), err)
		}
	}
	return p.Objective.check()
}

func (o *Objective) check() error {
	return cmp.Or(
		checkWeight("Makespan", o.makespanWeight()),
		checkWeight("Response", o.Response),
		checkWeight("Risk", o.Risk),
		checkWeight("MoveThreshold", *cmp.Or(o.MoveThreshold, new(0.0))),
	)
}

func checkWeight(field string, weight float64) error {
	if !(weight >= 0 && weight <= timing.MaxCost) {
		return metasched.Invalidf("schedule: Objective.%s is %v, want 0 to %v", field, weight, timing.MaxCost)
	}
	return nil
}

func (p *Problem) describePair(i, j int) string {
	return items.Describe("task", i, p.Tasks[i].Name) + " on " + items.Describe("node", j, p.Nodes[j].Name)
}

func (p *Problem) invalidPair(i, j int, cause error) error {
	return metasched.Invalidf("schedule: %s: %w", p.describePair(i, j), cause)
}

func (t *Task) check(nodes map[string]int) error {
	switch {
	case t.Duration < 0:
		return fmt.Errorf("its Duration is %v, want at least 0", t.Duration)
	case t.Input.Size < 0:
		return fmt.Errorf("its Input.Size is %d, want at least 0", t.Input.Size)
	}
	return cmp.Or(
		items.CheckPin(t.Pin, nodes),
		items.CheckAmounts("Demand", t.Demand),
		items.Within("Weights", t.Weights.Validate()),
	)
}

func (n *Node) check() error {
	if err := items.CheckNode(n.Speed, n.Bandwidth, n.Slots); err != nil {
		return err
	}
	if len(n.FreeAt) > n.slots() {
		return fmt.Errorf("its FreeAt has %d times, want at most one for each of its %d slots",
			len(n.FreeAt), n.slots())
	}
	for slot, at := range n.FreeAt {
		if at < 0 {
			return fmt.Errorf("its FreeAt[%d] is %v, want at least 0", slot, at)
		}
	}
	return cmp.Or(
		items.CheckAmounts("Capacity", n.Capacity),
		items.CheckAmounts("Used", n.Used),
		items.Within("Failures", n.Failures.Validate()),
		items.Within("Link", n.Link.Validate()),
		items.Within("Hardware", n.Hardware.Validate()),
	)
}
