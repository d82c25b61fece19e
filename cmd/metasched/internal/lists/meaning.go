package lists

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/cell"
	"github.com/metasched/metasched/internal/sheet"
)

// honouredBy holds the planners that can honour a column of a task list. All can honour a field that is not listed.
var honouredBy = map[field][]planner{
	durationField: {forSolve, forWorkflow},
	afterField:    {forWorkflow},
	beforeField:   {forWorkflow},
	dueField:      {forWorkflow},
	deadlineField: {forWorkflow},
	releaseField:  {forWorkflow},
	weightField:   {forWorkflow, forPlace},
	priorityField: {forSolve, forPlace},
	countField:    {forSolve, forPlace},
	currentField:  {forPlace},
	apartField:    {forPlace},
	spreadField:   {forPlace},
}

func newTaskTable(file File, options Options) (*table, error) {
	t, err := newTable(file, taskHeadings, options)
	if errors.Is(err, errNoHeader) {
		return nil, fmt.Errorf("%s: %w, want one with columns such as task, duration or cpu", file.Name, err)
	}
	return t, err
}

// prepareColumns checks that the planner can honour the columns of the task list, and has those that it needs.
func (in *input) prepareColumns(p planner, options Options) error {
	t := in.table
	in.Form = "a list of tasks"
	if err := t.checkHonoured(p); err != nil {
		return err
	}
	if !t.has(dueField) && p == forWorkflow && t.has(weightField) {
		return t.errorf(t.header.Line, "the column %q weighs lateness, so it needs a column \"due\"",
			t.column(weightField).heading)
	}
	if p == forPlace {
		t.ignore(kindField)
		return nil
	}
	t.ignore(groupField, labelField, labelsField)

	if !t.has(durationField) && p == forWorkflow && !options.Cluster.IsSet() && t.adoptTimesOnNodes() {
		in.Form = "a table of times"
		return in.prepareUnits()
	}
	if !t.has(durationField) {
		return t.errorf(t.header.Line, "no column is headed \"duration\", among %s; "+
			"if this is a table of times and they name nodes, set -node-names", brief(t.header.Cells, ", "))
	}
	return in.prepareUnits()
}

// checkHonoured refuses a column that only other planners can honour, unless it is empty.
func (t *table) checkHonoured(p planner) error {
	for k := range t.columns {
		c := &t.columns[k]
		planners, restricted := honouredBy[c.field]
		if !restricted || slices.Contains(planners, p) {
			continue
		}
		if t.isEmpty(c) {
			c.field = unknownField
			continue
		}
		var others []string
		for _, other := range planners {
			others = append(others, string(other))
		}
		return t.errorf(t.header.Line, "%s cannot honour the column %q: use metasched %s, or remove or rename the column",
			p, c.heading, strings.Join(others, " or "))
	}
	return nil
}

// prepareUnits checks the units of time in the headings.
func (in *input) prepareUnits() error {
	t := in.table
	for k := range t.columns {
		c := &t.columns[k]
		if c.field.isTime() && c.unit != "" && c.timeUnit() == 0 && t.hasBareNumber(c) {
			return t.errorf(t.header.Line, "the column %q has an unknown unit, want ms, s, min, h, days or weeks", c.heading)
		}
	}
	var nodes []string
	for _, c := range t.all(timeOnNodeField) {
		nodes = append(nodes, c.heading)
	}
	if _, err := TimeUnits(nodes); err != nil {
		return t.errorf(t.header.Line, "%w", err)
	}
	in.Unit = t.durations().timeUnit()
	hasBareSeconds := slices.ContainsFunc(t.columns, func(c column) bool {
		hasTimes := c.field.isTime() || c.field == timeOnNodeField
		return hasTimes && t.bareUnit(&c) == 0 && t.hasBareNumber(&c)
	})
	if hasBareSeconds {
		in.Form += " (bare numbers are seconds)"
	}
	return nil
}

// bareUnit returns the unit of a bare number in a column of times: the one in its heading, or else in the heading of
// the durations. It returns 0 if neither has one.
func (t *table) bareUnit(c *column) time.Duration {
	return cmp.Or(c.timeUnit(), t.durations().timeUnit())
}

// durations returns the column of durations, or in a table of times the first node's.
func (t *table) durations() *column {
	return cmp.Or(t.column(durationField), t.column(timeOnNodeField))
}

func (t *table) hasBareNumber(c *column) bool {
	return slices.ContainsFunc(t.rows, func(r sheet.Row) bool {
		text := r.Cell(c.index)
		return text != "0" && cell.IsNumber(text)
	})
}

// mayBeNode reports whether a column's heading could be the name of a node in a table of times.
func (c *column) mayBeNode() bool {
	isProcessor := c.field == resourceField && (c.key == "cpu" || c.key == gpu)
	return c.field == unknownField || isProcessor
}

// adoptTimesOnNodes takes the columns that hold times for nodes, if there are two or more.
func (t *table) adoptTimesOnNodes() bool {
	var nodes []*column
	for k := range t.columns {
		c := &t.columns[k]
		hasTime := slices.ContainsFunc(t.rows, func(r sheet.Row) bool {
			_, err := t.notation.Duration(r.Cell(c.index), c.timeUnit())
			return err == nil
		})
		if c.mayBeNode() && c.heading != "" && !totalLabel.MatchString(c.heading) && hasTime {
			nodes = append(nodes, c)
		}
	}
	if len(nodes) < 2 {
		return false
	}
	for _, c := range nodes {
		c.field = timeOnNodeField
	}
	return true
}
