package chart

import (
	"cmp"
	"fmt"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/internal/items"
)

// This file checks that a plan belongs to a problem. It does not check the problem's constraints, since what really
// happened in a run may break them, and is worth drawing.

// mismatch returns the error for a plan that does not belong to its problem.
func mismatch(cause error) error {
	return metasched.Invalidf("chart: the plan does not belong to the problem: %w", cause)
}

// checkLength checks that a field of a plan has an entry for each task.
func checkLength[T any](field string, entries []T, tasks int) error {
	if len(entries) != tasks {
		return fmt.Errorf("its %s has %d entries, want one for each of the %d tasks", field, len(entries), tasks)
	}
	return nil
}

// checkLengths checks the fields in which both kinds of plan say where and when tasks run.
func checkLengths(tasks int, assignment, slots []int, start, finish []time.Duration) error {
	return cmp.Or(
		checkLength("Assignment", assignment, tasks),
		checkLength("Slots", slots, tasks),
		checkLength("Start", start, tasks),
		checkLength("Finish", finish, tasks),
	)
}

// checkNames compares a plan's names of tasks or of nodes with the problem's. A plan made by hand may have none.
func checkNames(what string, planned []string, n int, name func(int) string) error {
	if len(planned) == 0 {
		return nil
	}
	if len(planned) != n {
		return fmt.Errorf("it names %s, want %d", count(len(planned), what), n)
	}
	for k := range planned {
		if planned[k] != name(k) {
			return fmt.Errorf("it has %s, want the name %q", items.Describe(what, k, planned[k]), name(k))
		}
	}
	return nil
}

// checkPlacement checks the node, the slot and the times of a task. The func gives the Slots of each of the nodes.
func checkPlacement(at schedule.Placement, nodes int, slots func(node int) int) error {
	field := fmt.Sprintf("for task %d, its ", at.Task)
	if err := checkIndices(field+"Assignment", "nodes", nodes, at.Node); err != nil {
		return err
	}
	return cmp.Or(checkIndices(field+"Slots", "slots", max(slots(at.Node), 1), at.Slot), checkTimes(at))
}

func checkTimes(at schedule.Placement) error {
	if at.Start < 0 || at.Finish < at.Start {
		return fmt.Errorf("it has task %d from %v to %v, want a Start from 0 to its Finish",
			at.Task, at.Start, at.Finish)
	}
	return nil
}
