package schedule

import (
	"fmt"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// ErrConstraint matches the error of [Evaluate] for an assignment that breaks a
// hard constraint.
var ErrConstraint = items.ErrConstraint

// none is the node and the slot of a task that is left out.
const none = -1

// A checker tests assignments against a valid Problem, as its documentation states it. It
// reads the user's own structs and uses nothing of the model or the search, so that no fault
// of theirs can hide from it.
type checker struct {
	problem *Problem
	timings []timing.Node
}

func newChecker(p *Problem) checker {
	c := checker{problem: p, timings: make([]timing.Node, len(p.Nodes))}
	for j := range p.Nodes {
		c.timings[j] = p.Nodes[j].timing()
	}
	return c
}

// An outcome is what comes of running a task on a node.
type outcome struct {
	timing.Attempt
	cost float64
}

// A violation is the hard constraint that keeps a task off a node.
type violation int

const (
	noViolation violation = iota
	closed
	pinned
	wrongKind
	noRoom
	cannotRun
)

// try returns what comes of adding task i to node j, or what forbids it. An error is about a
// value that is out of range.
func (c checker) try(i, j int, used usage) (outcome, violation, error) {
	p := c.problem
	task, node := &p.Tasks[i], &p.Nodes[j]
	switch {
	case node.Closed:
		return outcome{}, closed, nil
	case task.Pin != "" && task.Pin != node.Name:
		return outcome{}, pinned, nil
	case len(node.Kinds) > 0 && !slices.Contains(node.Kinds, task.Kind):
		return outcome{}, wrongKind, nil
	case !used.fits(task, node, j):
		return outcome{}, noRoom, nil
	}

	o, runs, err := c.run(i, j)
	switch {
	case err != nil:
		return outcome{}, cannotRun, p.invalidPair(i, j, err)
	case !runs:
		return outcome{}, cannotRun, nil
	}
	return o, noViolation, nil
}

// run returns what comes of running task i on node j, or false if it cannot run there or would never finish.
func (c checker) run(i, j int) (o outcome, runs bool, err error) {
	p := c.problem
	run, runs, err := c.runTime(i, j)
	if !runs || err != nil {
		return outcome{}, false, err
	}

	input := &p.Tasks[i].Input
	toFetch := input.Size
	if name := p.Nodes[j].Name; name != "" && slices.Contains(input.Nodes, name) {
		toFetch = 0
	}
	o.Attempt, runs, err = c.timings[j].Attempt(run, toFetch)
	if !runs || p.Objective.Cost == nil {
		return o, runs, err
	}

	o.cost = p.Objective.Cost(i, j)
	return o, true, timing.CheckCost(o.cost)
}

// runTime returns the time of task i on node j without its transfer and recoveries, or false if it cannot
// run there.
func (c checker) runTime(i, j int) (run time.Duration, runs bool, err error) {
	p := c.problem
	task := &p.Tasks[i]
	switch {
	case p.Time != nil:
		run, runs = p.Time(i, j)
		if !runs {
			return 0, false, nil
		}
		return run, true, timing.CheckRun(run)
	case len(task.Times) > 0:
		return task.Times[j], task.Times[j] != Never, nil
	}
	run, err = c.timings[j].Run(task.Duration)
	return run, true, err
}

// place adds task i to a slot of node j, or explains why it cannot go there. slots may be nil.
func (c checker) place(i, j int, slots []int, used usage) (outcome, error) {
	p := c.problem
	task, node := &p.Tasks[i], &p.Nodes[j]
	if err := node.checkSlot(i, slots); err != nil {
		return outcome{}, p.invalidPair(i, j, err)
	}

	o, violated, err := c.try(i, j, used)
	if err != nil {
		return outcome{}, err
	}
	if violated != noViolation {
		cause := violated.describe(task, node, j, used)
		return outcome{}, fmt.Errorf("%w: %s: %s", ErrConstraint, p.describePair(i, j), cause)
	}
	used.add(task, j)
	return o, nil
}

// describe says why a task cannot go to node j.
func (v violation) describe(task *Task, node *Node, j int, used usage) string {
	switch v {
	case closed:
		return "the node is closed"
	case pinned:
		return fmt.Sprintf("the task is pinned to %q", task.Pin)
	case wrongKind:
		return fmt.Sprintf("the node does not accept kind %q", task.Kind)
	case noRoom:
		return used.shortage(task, node, j)
	}
	return "its times say that it cannot run there, or failures would never let it finish"
}

// checkSlot checks that task i has one of the node's slots. slots may be nil.
func (n *Node) checkSlot(i int, slots []int) error {
	switch {
	case slots == nil && n.Slots > 1:
		return fmt.Errorf("slots is nil, want a slot since the node has %d", n.Slots)
	case slots != nil && (slots[i] < 0 || slots[i] >= n.slots()):
		return fmt.Errorf("the slot is %d, want 0 to %d", slots[i], n.slots()-1)
	}
	return nil
}

// checkNodes checks that an assignment has a node, or none, for each task.
func (p *Problem) checkNodes(assignment []int) error {
	if len(assignment) != len(p.Tasks) {
		return metasched.Invalidf("schedule: the assignment has %d nodes, want one for each of the %d tasks",
			len(assignment), len(p.Tasks))
	}
	for i, j := range assignment {
		if j < none || j >= len(p.Nodes) {
			return metasched.Invalidf("schedule: the assignment has node %d for %s, want -1 to %d",
				j, items.Describe("task", i, p.Tasks[i].Name), len(p.Nodes)-1)
		}
	}
	return nil
}
