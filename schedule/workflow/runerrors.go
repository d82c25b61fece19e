package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/metasched/metasched/schedule/internal/items"
)

// Wrap one of these in the error of a job, to say more than that it has failed.
var (
	// ErrPermanent says that another attempt would fail too. The task is not retried.
	ErrPermanent = errors.New("permanent failure")

	// ErrNodeLost says that the job's node has gone. It gets no further job, and the task runs again on another node.
	// That counts as no failure, and nor do the errors of the node's other jobs.
	ErrNodeLost = errors.New("node lost")
)

// A LostOutputError is the error of a job that cannot get the output of a parent. The parent then runs again, and
// after it the task. That counts as no failure of the task.
type LostOutputError struct {
	_ [0]func()

	// Task is the parent's name. If the job's task has no such parent, this is an ordinary failure.
	Task string
}

func (e *LostOutputError) Error() string { return fmt.Sprintf("the output of %q is lost", e.Task) }

// A RunError says which tasks of a run have failed for good. It matches each of their errors.
type RunError struct {
	_ [0]func()

	// Failed holds the last error of each such task, by index. For a task that could not start, since its nodes have
	// gone or a budget is used up, the error says so.
	Failed map[int]error

	// Skipped lists, in their order, the tasks that did not run because they wait for a task that has failed.
	Skipped []int

	names []string
}

func (e *RunError) Error() string {
	const maxDescribed = 10
	failed := slices.Sorted(maps.Keys(e.Failed))
	var parts []string
	for _, i := range failed[:min(len(failed), maxDescribed)] {
		name := ""
		if i < len(e.names) {
			name = e.names[i]
		}
		parts = append(parts, fmt.Sprintf("%s failed: %v", items.Describe("task", i, name), e.Failed[i]))
	}
	if more := len(failed) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("%d more failed", more))
	}
	if len(e.Skipped) > 0 {
		parts = append(parts, "skipped: "+listTasks(e.names, e.Skipped, ", "))
	}
	return "workflow: " + strings.Join(parts, "; ")
}

// Unwrap returns the errors of the failed tasks, in their order.
func (e *RunError) Unwrap() []error {
	var errs []error
	for _, i := range slices.Sorted(maps.Keys(e.Failed)) {
		errs = append(errs, e.Failed[i])
	}
	return errs
}
