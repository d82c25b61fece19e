package schedule

import (
	"context"
	"fmt"

	"github.com/metasched/metasched"
)

// Replan is [Solve], starting from the plan of an earlier version of the problem. Tasks and
// nodes are matched by name, or by index if they have none.
//
// Each task first keeps its node and its slot, if it still can, and the others go where they
// finish first. The result is that plan unless a better one is found. Any gain counts, so to
// move a task only when it pays, charge for the move in [Objective.Cost].
func Replan(ctx context.Context, p Problem, previous Plan, solver metasched.Solver, options metasched.Options) (Plan, error) {
	return solve(ctx, p, &previous, solver, options)
}

// carryOver returns the draft that keeps as much of an earlier plan as it can.
func (s *setup) carryOver(previous *Plan) (draft, error) {
	if n := len(previous.Assignment); len(previous.Slots) != n || len(previous.TaskNames) != n {
		return draft{}, metasched.Invalidf("schedule: the previous plan has %d Slots and %d TaskNames, want %d of each, as in its Assignment",
			len(previous.Slots), len(previous.TaskNames), n)
	}
	tasks, nodes := match(previous.TaskNames, s.taskNames), match(previous.NodeNames, s.nodeNames)
	d := newDraft(len(s.Tasks))
	for was, node := range previous.Assignment {
		if node < none || node >= len(nodes) {
			return draft{}, metasched.Invalidf("schedule: the previous plan has node %d for %s, want -1 to %d",
				node, item("task", was, previous.TaskNames[was]), len(nodes)-1)
		}
		if node == none || tasks[was] == none || nodes[node] == none {
			continue
		}
		i, j := tasks[was], nodes[node]
		if rank := s.slots[j].rank(previous.Slots[was]); rank != none {
			d.node[i], d.rank[i] = j, rank
		}
	}
	return s.completed(d), nil
}

// match returns the index that each earlier name has now, or none.
func match(earlier, now []string) []int {
	index := make(map[string]int, len(now))
	for k, name := range now {
		index[name] = k
	}
	matched := make([]int, len(earlier))
	for was, name := range earlier {
		k, found := index[name]
		if name == "" {
			k, found = was, was < len(now) && now[was] == ""
		}
		if matched[was] = k; !found {
			matched[was] = none
		}
	}
	return matched
}

// completed returns what can be kept of a draft, with every other task that finds room
// where it finishes first.
func (s *setup) completed(d draft) draft {
	b := s.boardOf(d)
	b.earliestFinish(s.byPriority(descending(s.fastest)), s.clock.unstoppable())
	return b.draft
}

// warmStarts turns assignments into drafts that break no constraint.
func (s *setup) warmStarts(assignments [][]int) ([]draft, error) {
	var drafts []draft
	for k, assignment := range assignments {
		if err := s.checkAssignment(fmt.Sprintf("Options.Starts[%d]", k), assignment); err != nil {
			return nil, err
		}
		b, order := s.newBoard(), s.byPriority(descending(s.fastest))
		for _, i := range order {
			if j := assignment[i]; j != none && b.time(i, j) < infinity {
				b.place(i, j)
			}
		}
		b.earliestFinish(order, s.clock.unstoppable())
		drafts = append(drafts, b.draft)
	}
	return drafts, nil
}
