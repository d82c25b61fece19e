package place

import (
	"context"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
)

// Replan is [Solve], once the plan of an earlier version of the problem has been carried out. Tasks and nodes are
// matched by name, and tasks that have none by index. A task without a Current node is taken to be where that plan put
// it, so it stays there unless [Objective.MaxMoves] allows a move. It is new again if its node has left, or no longer
// has its cards.
func Replan(
	ctx context.Context, p Problem, previous Plan, solver metasched.Solver, options metasched.Options,
) (Plan, error) {
	tasks, err := p.tasksAfter(&previous)
	if err != nil {
		return Plan{}, err
	}
	p.Tasks = tasks
	return Solve(ctx, p, solver, options)
}

// tasksAfter returns a copy of the tasks, in which each without a Current node has the one that a plan gave it.
func (p *Problem) tasksAfter(previous *Plan) ([]Task, error) {
	if n := len(previous.Assignment); len(previous.Devices) != n || len(previous.TaskNames) != n {
		return nil, metasched.Invalidf(
			"place: the previous plan has %d Devices and %d TaskNames, want %d of each, as in its Assignment",
			len(previous.Devices), len(previous.TaskNames), n)
	}
	taskNames, nodeNames := p.names()
	if j := slices.Index(nodeNames, ""); j >= 0 {
		return nil, metasched.Invalidf("place: %s has no Name, want one for Replan", p.node(j))
	}
	taskNow := items.Match(previous.TaskNames, taskNames)
	nodeNow := items.Match(previous.NodeNames, nodeNames)

	tasks := slices.Clone(p.Tasks)
	for oldTask, oldNode := range previous.Assignment {
		if oldNode < items.None || oldNode >= len(nodeNow) {
			return nil, metasched.Invalidf("place: the previous plan has node %d for %s, want -1 to %d",
				oldNode, items.Describe("task", oldTask, previous.TaskNames[oldTask]), len(nodeNow)-1)
		}
		if oldNode == items.None {
			continue
		}
		i, j := taskNow[oldTask], nodeNow[oldNode]
		if i == items.None || j == items.None {
			continue
		}

		t, cards := &tasks[i], previous.Devices[oldTask]
		if t.Current == "" && checkCards("", cards, t, &p.Nodes[j]) == nil {
			t.Current = nodeNames[j]
			t.CurrentDevices = cards
		}
	}
	return tasks, nil
}

func (p *Problem) names() (tasks, nodes []string) {
	tasks = make([]string, len(p.Tasks))
	for i := range p.Tasks {
		tasks[i] = p.Tasks[i].Name
	}
	nodes = make([]string, len(p.Nodes))
	for j := range p.Nodes {
		nodes[j] = p.Nodes[j].Name
	}
	return tasks, nodes
}
