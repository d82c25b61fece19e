package workflow

import (
	"errors"
	"time"

	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// This file defines a task's time and cost on a node. The search and the check both rest on it.

// nodesOrOne returns the nodes, or for a problem without any, one that limits nothing.
func (p *Problem) nodesOrOne() []Node {
	if len(p.Nodes) == 0 {
		return []Node{{Slots: len(p.Tasks)}}
	}
	return p.Nodes
}

func (n *Node) timing() timing.Node { return timing.NewNode(n.Speed, n.Bandwidth, n.Failures, n.Link) }

// attempt returns false if the task has no time on the node, or one past the horizon.
func (p *Problem) attempt(i, j int, node *timing.Node) (attempt timing.Attempt, ok bool, err error) {
	var run time.Duration
	switch t := &p.Tasks[i]; {
	case p.Time != nil:
		if run, ok = p.Time(i, j); ok && run < 0 {
			return attempt, false, timing.CheckRun(run)
		}
	case len(t.Times) > 0:
		run, ok = t.Times[j], true
	default:
		run, err = node.Run(t.Duration)
		ok = err == nil
	}
	if !ok || run >= model.Horizon {
		return attempt, false, nil
	}
	attempt, ok, err = node.Attempt(run, 0)
	return attempt, ok && attempt.Time < model.Horizon, err
}

func (p *Problem) cost(i, j int) (float64, error) {
	if p.Objective.Cost == nil {
		return 0, nil
	}
	cost := p.Objective.Cost(i, j)
	return cost, timing.CheckCost(cost)
}

// begunFinish returns the finish of a task that has begun on node j.
func (p *Problem) begunFinish(i, j int, node *timing.Node) (time.Duration, error) {
	a := p.Tasks[i].Begun
	if a.Finish != nil {
		return *a.Finish, nil
	}
	attempt, ok, err := p.attempt(i, j, node)
	if !ok && err == nil {
		err = errors.New("it has begun on a node on which it has no time, want a Begun.Finish")
	}
	return max(a.Start+attempt.Time, p.Now), err
}
