package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/metasched/metasched"
)

// ErrConstraint matches the error of [Evaluate] for an assignment that breaks a
// hard constraint.
var ErrConstraint = errors.New("schedule: constraint broken")

// Evaluate checks and scores an assignment from any source: a node for each task,
// or -1 to leave it out, and its slot on that node. slots may be nil if every node
// that is used has one slot.
//
// Given a plan's Assignment and Slots it returns the same plan, without Stats. The
// bound is the same too, unless a time limit or a context cut its proof short.
// Proving it takes about as long as the set-up of [Solve].
func Evaluate(ctx context.Context, p Problem, assignment, slots []int) (Plan, error) {
	s, err := newSetup(p, newClock(ctx))
	if err != nil {
		return Plan{}, err
	}
	if err := s.checkAssignment("the assignment", assignment); err != nil {
		return Plan{}, err
	}
	if slots != nil && len(slots) != len(p.Tasks) {
		return Plan{}, metasched.Invalidf("schedule: there are %d slots, want one for each of the %d tasks", len(slots), len(p.Tasks))
	}
	room := slices.Clone(s.room)
	for i, j := range assignment {
		if j == none {
			continue
		}
		if err := s.checkPlace(room, i, j, slots); err != nil {
			return Plan{}, err
		}
		s.take(room, i, j)
	}
	own := make([]int, len(assignment))
	copy(own, slots)
	plan, err := s.plan(append([]int{}, assignment...), own)
	if err != nil {
		return Plan{}, err
	}
	return s.bounded(plan)
}

func (m *model) checkAssignment(name string, assignment []int) error {
	if len(assignment) != len(m.Tasks) {
		return metasched.Invalidf("schedule: %s has %d nodes, want one for each of the %d tasks", name, len(assignment), len(m.Tasks))
	}
	for i, j := range assignment {
		if j < none || j >= len(m.Nodes) {
			return metasched.Invalidf("schedule: %s has node %d for %s, want -1 to %d", name, j, item("task", i, m.Tasks[i].Name), len(m.Nodes)-1)
		}
	}
	return nil
}

// checkPlace explains why task i cannot go to its slot on node j, if it cannot.
func (m *model) checkPlace(room []int64, i, j int, slots []int) error {
	task, node := &m.Tasks[i], &m.Nodes[j]
	where := func() string { return item("task", i, task.Name) + " on " + item("node", j, node.Name) }
	var cause string
	switch _, runs := m.pair(i, j); {
	case slots == nil && node.Slots > 1:
		return metasched.Invalidf("schedule: %s: slots is nil, want a slot since the node has %d", where(), node.Slots)
	case slots != nil && (slots[i] < 0 || slots[i] >= max(node.Slots, 1)):
		return metasched.Invalidf("schedule: %s: the slot is %d, want 0 to %d", where(), slots[i], max(node.Slots, 1)-1)
	case node.Closed:
		cause = "the node is closed"
	case m.pin[i] != none && m.pin[i] != j:
		cause = fmt.Sprintf("the task is pinned to %q", task.Pin)
	case !m.admits(i, j):
		cause = fmt.Sprintf("the node does not accept kind %q", task.Kind)
	case !m.fits(room, i, j):
		cause = m.shortage(room, i, j)
	case !runs:
		cause = "its times say that it cannot run there, or failures would never let it finish"
	default:
		return nil
	}
	return fmt.Errorf("%w: %s: %s", ErrConstraint, where(), cause)
}
