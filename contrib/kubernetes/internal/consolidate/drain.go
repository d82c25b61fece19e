package consolidate

import (
	"context"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

// evaluations is the budget of each search for a placement. It is small, since one that is hard to find is also one
// that the scheduler would miss.
const evaluations = 50

// A drain empties some nodes, with the help of some that were idle.
type drain struct {
	freed, opened []int
	waves         [][]move
	smaller       *drain // the one that it extends, or nil if it frees nothing
}

type move struct{ task, to int }

func (c *cluster) saving(d drain) (saving float64) {
	for _, j := range d.freed {
		saving += c.price(j)
	}
	for _, j := range d.opened {
		saving -= c.price(j)
	}
	return saving
}

// cordoned reports, by node, whether a drain keeps pods off it.
func (c *cluster) cordoned(d drain) []bool {
	cordoned := make([]bool, len(c.Nodes))
	for j := range cordoned {
		cordoned[j] = c.isIdle(j) && !slices.Contains(d.opened, j)
	}
	for _, j := range d.freed {
		cordoned[j] = true
	}
	return cordoned
}

// planMoves sets a drain's waves. It reports whether they empty its nodes and leave no soft rule more broken.
func (c *cluster) planMoves(ctx context.Context, d *drain) (found bool, err error) {
	p, tasks := c.problemOf(*d)
	current := make([]int, len(tasks))
	for k, i := range tasks {
		current[k] = c.nodeOf[i]
	}
	before, err := place.Evaluate(ctx, p, current, nil)
	if err != nil {
		return false, err
	}
	after, err := place.Solve(ctx, p, nil, metasched.Options{Evaluations: evaluations})
	if err != nil {
		return false, err
	}
	if len(after.Moves) < p.Objective.MaxMoves || breaksMore(after.Unmet, before.Unmet) {
		return false, nil
	}

	for wave := range after.Waves() {
		var moves []move
		for _, m := range wave {
			moves = append(moves, move{task: tasks[m.Task], to: m.To})
		}
		d.waves = append(d.waves, moves)
	}
	return true, nil
}

// breaksMore compares rule by rule, so that no workload pays for another's gain.
func breaksMore(after, before []place.Violation) bool {
	amounts := map[int]int64{}
	for _, v := range before {
		amounts[v.Index] = v.Amount
	}
	return slices.ContainsFunc(after, func(v place.Violation) bool { return v.Amount > amounts[v.Index] })
}

// problemOf returns the small problem of a drain, and the cluster's index of each of its tasks. It has the tasks that
// move and those that share a rule with them. The others only lower their nodes' capacities.
func (c *cluster) problemOf(d drain) (p place.Problem, tasks []int) {
	tasks = c.tasksOn(d.freed)
	p.Objective.MaxMoves = len(tasks)
	for _, k := range c.rulesOf(tasks) {
		p.Rules = append(p.Rules, c.Problem.Rules[k])
		for _, m := range c.members[k] {
			if c.nodeOf[m.task] != none {
				tasks = append(tasks, m.task)
			}
		}
	}
	slices.Sort(tasks)
	tasks = slices.Compact(tasks)

	cordoned := c.cordoned(d)
	for j, node := range c.Problem.Nodes {
		node.Cost = new(0.0) // each open node is paid for already
		node.Closed = node.Closed || cordoned[j]
		node.Drain = slices.Contains(d.freed, j)
		node.Capacity = make(map[string]int64, len(c.resources))
		for r, name := range c.resources {
			node.Capacity[name] = max(c.free[j][r], 0)
		}
		p.Nodes = append(p.Nodes, node)
	}

	for _, i := range tasks {
		t, node := c.Problem.Tasks[i], &p.Nodes[c.nodeOf[i]]
		t.Current = node.Name
		if !node.Drain || t.Daemon {
			t.Pin = node.Name
			t.Demand = nil // which the node's capacity allows for
		}
		for name, amount := range t.Demand {
			node.Capacity[name] = min(node.Capacity[name]+amount, c.Problem.Nodes[c.nodeOf[i]].Capacity[name])
		}
		p.Tasks = append(p.Tasks, t)
	}
	if c.Problem.Refusal != nil {
		p.Refusal = func(task, node int) string { return c.Problem.Refusal(tasks[task], node) }
	}
	return p, tasks
}
