package place

import (
	"context"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
)

// Replan is [Solve], once the plan of an earlier version of the problem has been carried out. Tasks and nodes are matched
// by name, and tasks that have none by index. A task without a Current node is taken to be where that plan put it,
// so it stays there unless [Objective.MaxMoves] allows a move. It is new again if its node has left, or no longer has its cards.
func Replan(ctx context.Context, p Problem, previous Plan, solver metasched.Solver, options metasched.Options) (Plan, error) {
	if n := len(previous.Assignment); len(previous.Devices) != n || len(previous.TaskNames) != n {
		return Plan{}, metasched.Invalidf("place: the previous plan has %d Devices and %d TaskNames, want %d of each, as in its Assignment", len(previous.Devices), len(previous.TaskNames), n)
	}
	taskNames, nodeNames := make([]string, len(p.Tasks)), make([]string, len(p.Nodes))
	for i := range p.Tasks {
		taskNames[i] = p.Tasks[i].Name
	}
	for j := range p.Nodes {
		if nodeNames[j] = p.Nodes[j].Name; nodeNames[j] == "" {
			return Plan{}, metasched.Invalidf("place: %s has no Name, want one for Replan", p.node(j))
		}
	}
	p.Tasks = slices.Clone(p.Tasks)
	nodes := items.Match(previous.NodeNames, nodeNames)
	for was, i := range items.Match(previous.TaskNames, taskNames) {
		switch j := previous.Assignment[was]; {
		case j < items.None || j >= len(nodes):
			return Plan{}, metasched.Invalidf("place: the previous plan has node %d for %s, want -1 to %d", j, items.Describe("task", was, previous.TaskNames[was]), len(nodes)-1)
		case i == items.None || j == items.None || nodes[j] == items.None || p.Tasks[i].Current != "":
		case checkCards("", previous.Devices[was], &p.Tasks[i], &p.Nodes[nodes[j]]) == nil:
			p.Tasks[i].Current, p.Tasks[i].CurrentDevices = nodeNames[nodes[j]], previous.Devices[was]
		}
	}
	return Solve(ctx, p, solver, options)
}
