package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// An InfeasibleError says that no plan was found within the deadlines and the budgets, and what the nearest one breaks.
// It matches [metasched.ErrInfeasible].
type InfeasibleError struct {
	_ [0]func()

	// Proven is true if no plan exists. False means that a longer search may still find one.
	Proven bool

	// Tasks lists the tasks that overrun, the worst first. Each finishes after its deadline, or after its node or one
	// of its resources has become unavailable for good. Nil means none.
	Tasks []int

	// Budgets lists the budgets that are overspent, by name. Nil means none.
	Budgets []string

	faults []string // the first few, in words
}

func (e *InfeasibleError) Error() string {
	verdict := "no plan was found, though it is not proven that none exists"
	if e.Proven {
		verdict = "it is proven that no plan exists"
	}
	text := fmt.Sprintf("workflow: %s; in the nearest, %s", verdict, strings.Join(e.faults, "; "))
	if more := len(e.Tasks) + len(e.Budgets) - len(e.faults); more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text
}

// Unwrap returns [metasched.ErrInfeasible].
func (*InfeasibleError) Unwrap() error { return metasched.ErrInfeasible }

// explain returns the error for a generated schedule that has a violation.
func (pl planner) explain(s *model.Schedule) *InfeasibleError {
	const maxDescribed = 10
	m := pl.model
	e := &InfeasibleError{Proven: pl.infeasible}
	modes := pl.modesOf(s)
	for _, o := range pl.checker.overdrafts(modes) {
		e.Budgets = append(e.Budgets, o.budget)
		e.faults = append(e.faults, o.String())
	}

	for _, i := range slices.Sorted(slices.Values(m.Pending)) {
		if m.Overrun(s, i) > 0 {
			e.Tasks = append(e.Tasks, i)
		}
	}
	slices.SortStableFunc(e.Tasks, func(a, b int) int { return cmp.Compare(m.Overrun(s, b), m.Overrun(s, a)) })
	for _, i := range e.Tasks[:min(len(e.Tasks), maxDescribed)] {
		e.faults = append(e.faults, pl.describeOverrun(s, i, modeOf(modes, i)))
	}
	return e
}

// describeOverrun says by how much task i, in a mode, overruns which limit.
func (pl planner) describeOverrun(s *model.Schedule, i, mode int) string {
	m := pl.model
	row := m.Row(s, i)
	j := s.Node[i]
	text := fmt.Sprintf("%s finishes %v after ", pl.problem.describeTask(i), time.Duration(m.Overrun(s, i)))
	if t := &m.Tasks[i]; t.HasDeadline && t.Deadline == m.Limit(row, j) {
		return text + "its deadline"
	}

	text += pl.checker.unavailableOne(i, mode) + " becomes unavailable for good"
	c := m.Calendar(row, j)
	_, unbroken := c.Earliest(m.Now, m.Pair(row, j).Time)
	_, withPauses := c.Pausing().Earliest(m.Now, m.Pair(row, j).Time)
	if withPauses <= c.Closes() && unbroken > c.Closes() {
		text += ", since it is longer than every shift and is not Pausable"
	}
	return text
}
