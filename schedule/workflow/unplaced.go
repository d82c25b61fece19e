package workflow

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// This file finds the tasks that a replan has to leave out, since every node that could run them has gone.

// withoutLostPins returns a problem in which no task is pinned to a node that has been removed since the previous plan.
// It also lists the tasks that were. A pin to any other unknown node stays, and is an error.
func (p *Problem) withoutLostPins(previous *Plan) (*Problem, []int) {
	present := map[string]bool{"": true}
	for j := range p.Nodes {
		present[p.Nodes[j].Name] = true
	}
	earlierNodes := setOf(previous.NodeNames)
	wasUnplaced := map[string]bool{}
	for was, j := range previous.Assignment {
		if j == items.None {
			wasUnplaced[previous.TaskNames[was]] = true
		}
	}

	var unpinned []int
	for i := range p.Tasks {
		t := &p.Tasks[i]
		if !present[t.Pin] && (earlierNodes[t.Pin] || wasUnplaced[t.Name]) {
			unpinned = append(unpinned, i)
		}
	}
	if unpinned == nil {
		return p, nil
	}

	changed := *p
	changed.Tasks = slices.Clone(p.Tasks)
	for _, i := range unpinned {
		changed.Tasks[i].Pin = ""
	}
	return &changed, unpinned
}

// leaveOutStranded takes from the graph the pending tasks that are listed or that only nodes which have gone could run,
// and all that wait for them.
func (g *graph) leaveOutStranded(p *Problem, listed []int) {
	reopened := newChecker(p, g)
	reopened.nodes = slices.Clone(reopened.nodes)
	for j := range reopened.nodes {
		reopened.nodes[j].Closed = false
	}

	unplaced := make([]bool, len(p.Tasks))
	for _, i := range listed {
		unplaced[i] = true
	}
	isUnplaced := func(i int) bool { return unplaced[i] }
	for _, i := range g.order {
		switch {
		case p.Tasks[i].Begun != nil:
			unplaced[i] = false
		case slices.ContainsFunc(g.parents[i], isUnplaced) || reopened.isStranded(i):
			unplaced[i] = true
		}
	}
	g.leaveOut(unplaced)
}

// isStranded reports whether some nodes suit task i, and all of them have gone. The checker must take every node as
// open.
func (c checker) isStranded(i int) bool {
	p := c.problem
	suited := false
	for j := range p.Nodes {
		for mode := range p.Tasks[i].modeCount() {
			if c.refusal(i, mode, j) != "" {
				continue
			}
			attempt, ok, _ := p.attempt(i, mode, j, &c.timings[j]) // compile reports any error
			calendar := c.graph.calendars.of(i, mode, j)
			if !ok || !calendar.Admits(int64(attempt.Time)) {
				continue
			}

			closedForGood := attempt.Time > 0 && calendar.Closes() <= int64(p.Now)
			if !p.Nodes[j].Closed && !closedForGood {
				return false
			}
			suited = true
		}
	}
	return suited
}

// leaveOut takes tasks from the graph's order, and so from every plan.
func (g *graph) leaveOut(unplaced []bool) {
	if slices.Contains(unplaced, true) {
		g.unplaced = unplaced
		g.order = slices.DeleteFunc(slices.Clone(g.order), g.isUnplaced)
	}
}

func (g *graph) isUnplaced(i int) bool { return g.unplaced != nil && g.unplaced[i] }

// addUnplaced enters the tasks that are left out as if they had finished at time 0, so that no search looks at them.
func (c *compiler) addUnplaced() {
	for i, unplaced := range c.graph.unplaced {
		if unplaced {
			c.model.Begun = append(c.model.Begun, model.Begun{Task: i})
		}
	}
}
