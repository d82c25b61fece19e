package workflow

import (
	"time"

	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// This file defines a task's time and cost on a node. The search and the check both rest on it.

// nodesOrOne returns the nodes, or for a problem without any, a stand-in node that limits nothing.
func (p *Problem) nodesOrOne() []Node {
	if len(p.Nodes) == 0 {
		return []Node{{Slots: len(p.Tasks)}}
	}
	return p.Nodes
}

func (n *Node) timing() timing.Node { return timing.NewNode(n.Speed, n.Bandwidth, n.Failures, n.Link) }

// runTime returns the time of task i in a mode on node j, if nothing fails. It returns false if the task has none.
func (p *Problem) runTime(i, mode, j int, node *timing.Node) (time.Duration, bool, error) {
	t := &p.Tasks[i]
	duration, times := t.times(mode)
	switch {
	case p.Time != nil && len(t.Modes) == 0:
		run, ok := p.Time(i, j)
		if ok && run < 0 {
			return 0, false, timing.CheckRun(run)
		}
		return run, ok, nil
	case len(times) > 0:
		return times[j], true, nil
	default:
		run, outOfRange := node.Run(duration)
		return run, outOfRange == nil, nil
	}
}

// attempt returns the expected time and the risk of task i in a mode on node j. It returns false if the task has no
// time there, or a time that reaches the horizon.
func (p *Problem) attempt(i, mode, j int, node *timing.Node) (timing.Attempt, bool, error) {
	run, ok, err := p.runTime(i, mode, j, node)
	if !ok || run >= model.Horizon {
		return timing.Attempt{}, false, err
	}
	attempt, ok, err := node.Attempt(run, 0)
	return attempt, ok && attempt.Time < model.Horizon, err
}

// cost returns the user's own cost of running task i on node j.
func (p *Problem) cost(i, j int) (float64, error) {
	if p.Objective.Cost == nil {
		return 0, nil
	}
	cost := p.Objective.Cost(i, j)
	return cost, timing.CheckCost(cost)
}
