package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Validate returns an error that matches [metasched.ErrInvalid] and names the first item that is out
// of range, an unknown parent, or the tasks on a cycle. It does not call the problem's funcs, and so
// leaves a task that fits no node to the planners. Everything that takes a Problem calls it.
func (p Problem) Validate() error {
	_, err := p.resolve()
	return err
}

// resolve validates p, and returns its graph.
func (p *Problem) resolve() (*graph, error) {
	if err := p.checkSettings(); err != nil {
		return nil, metasched.Invalidf("workflow: the problem: %w", err)
	}

	nodes := make(map[string]int, len(p.Nodes))
	for j := range p.Nodes {
		n := &p.Nodes[j]
		nameErr := items.Claim(nodes, n.Name, j, "node")
		if err := cmp.Or(nameErr, p.checkNode(n)); err != nil {
			return nil, metasched.Invalidf("workflow: %s: %w", p.describeNode(j), err)
		}
	}

	tasks := make(map[string]int, len(p.Tasks))
	for i := range p.Tasks {
		t := &p.Tasks[i]
		nameErr := items.Claim(tasks, t.Name, i, "task")
		if err := cmp.Or(nameErr, p.checkTask(t, nodes)); err != nil {
			return nil, p.invalidTask(i, err)
		}
	}
	return newGraph(p, tasks, nodes)
}

func (p *Problem) checkSettings() error {
	o := &p.Objective
	hasFunc := p.Time != nil || o.Cost != nil
	if hasFunc && len(p.Nodes) == 0 {
		return errors.New("it has a Time or Cost func and no Nodes, want a node to call it for")
	}
	return cmp.Or(
		checkTime("Now", p.Now),
		items.CheckAmounts("Shared", p.Shared),
		checkWeight("Objective.Makespan", weightOr1(o.Makespan)),
		checkWeight("Objective.Tardiness", weightOr1(o.Tardiness)),
		checkWeight("Objective.Response", o.Response),
		checkWeight("Objective.Risk", o.Risk),
		checkWeight("Objective.MoveThreshold", weightOr1(o.MoveThreshold)),
	)
}

func (p *Problem) checkNode(n *Node) error {
	return cmp.Or(
		checkPeriods(n.Unavailable),
		checkSetups(n.Setups),
		p.checkNotShared(n.Capacity),
		items.CheckNode(n.Speed, n.Bandwidth, n.Slots),
		items.CheckAmounts("Capacity", n.Capacity),
		items.Within("Failures", n.Failures.Validate()),
		items.Within("Link", n.Link.Validate()),
	)
}

func checkPeriods(unavailable []Period) error {
	for k, period := range unavailable {
		if period.End < period.Start {
			return fmt.Errorf("its Unavailable[%d] is from %v to %v, want an End of at least Start",
				k, period.Start, period.End)
		}
	}
	return nil
}

func checkSetups(setups []Setup) error {
	seen := make(map[kindPair]bool, len(setups))
	for _, s := range setups {
		kinds := kindPair{from: s.From, to: s.To}
		if seen[kinds] {
			return fmt.Errorf("it has two Setups from %q to %q, want one", s.From, s.To)
		}
		seen[kinds] = true

		if err := checkTime("Duration", s.Duration); err != nil {
			return fmt.Errorf("its Setup from %q to %q: %w", s.From, s.To, err)
		}
	}
	return nil
}

func (p *Problem) checkNotShared(capacity map[string]int64) error {
	for _, resource := range slices.Sorted(maps.Keys(capacity)) {
		if _, shared := p.Shared[resource]; shared {
			return fmt.Errorf("its Capacity has %q, as Problem.Shared does, want it in only one of them", resource)
		}
	}
	return nil
}

func (p *Problem) checkTask(t *Task, nodes map[string]int) error {
	for _, d := range t.After {
		if d.Bytes < 0 {
			return fmt.Errorf("its Bytes from %q are %d, want at least 0", d.Task, d.Bytes)
		}
		if err := checkTime("Lag", d.Lag); err != nil {
			return fmt.Errorf("its dependency on %q: %w", d.Task, err)
		}
	}
	if t.Due != nil && *t.Due < -model.Horizon {
		return fmt.Errorf("its Due is %v, want at most %s ago", *t.Due, horizonInWords)
	}
	return cmp.Or(
		checkTime("Duration", t.Duration),
		checkTime("Release", t.Release),
		checkWeight("DueWeight", t.DueWeight),
		items.CheckTimes(t.Times, len(p.Nodes), p.Time != nil),
		items.CheckPin(t.Pin, nodes),
		items.CheckAmounts("Demand", t.Demand),
		items.Within("Begun", p.checkAttempt(t.Begun, nodes)),
	)
}

func (p *Problem) checkAttempt(a *Attempt, nodes map[string]int) error {
	if a == nil {
		return nil
	}

	j, known := nodes[a.Node]
	needsNoNode := len(p.Nodes) == 0 && a.Node == ""
	switch {
	case !known && !needsNoNode:
		return fmt.Errorf("its Node is %q, want the name of a node; keep one that has left, as Closed", a.Node)
	case known && (a.Slot < 0 || a.Slot >= p.Nodes[j].slots()):
		return fmt.Errorf("its Slot is %d, want 0 to %d", a.Slot, p.Nodes[j].slots()-1)
	case a.Start < 0 || a.Start > p.Now:
		return fmt.Errorf("its Start is %v, want 0 to Problem.Now, which is %v", a.Start, p.Now)
	case a.Finish != nil && *a.Finish < a.Start:
		return fmt.Errorf("its Finish is %v, want at least its Start, which is %v", *a.Finish, a.Start)
	case a.Finish != nil:
		return checkTime("Finish", *a.Finish)
	}
	return nil
}

func checkTime(field string, d time.Duration) error {
	if d < 0 || d >= model.Horizon {
		return fmt.Errorf("its %s is %v, want 0 to %s", field, d, horizonInWords)
	}
	return nil
}

func checkWeight(field string, weight float64) error {
	inRange := weight >= 0 && weight <= timing.MaxCost // false for NaN
	if !inRange {
		return fmt.Errorf("its %s is %v, want 0 to %v", field, weight, timing.MaxCost)
	}
	return nil
}
