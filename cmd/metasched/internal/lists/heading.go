package lists

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/metasched/metasched/internal/sheet"
)

// A Heading describes the header at the start of a file, so that the command can choose a reader.
type Heading struct {
	columns []column
}

// HeadingOf looks for the header of a task list in the first [sheet.HeadSize] bytes of a file.
func HeadingOf(head string, separator rune) Heading {
	header, _ := sheet.FindHeader(head, separator, taskHeadings.knows)
	return Heading{columns: columnsOf(header, taskHeadings)}
}

// IsSheet reports whether there is a header with a known heading.
func (h Heading) IsSheet() bool { return len(h.columns) > 0 }

// IsTaskList reports whether there is a column that a plain table of times would not have.
func (h Heading) IsTaskList() bool {
	return slices.ContainsFunc(h.columns, func(c column) bool {
		switch c.field {
		case resourceField:
			return !c.mayBeNode()
		case pinField:
			return c.index > 0 // a corner cell may say what the columns are
		}
		return honouredBy[c.field] != nil
	})
}

// HasNames reports whether there is a heading such as "task" or "name".
func (h Heading) HasNames() bool {
	return slices.ContainsFunc(h.columns, func(c column) bool { return c.field == nameField })
}

// IsOpenb reports whether it is the header of a list of openb's pods.
func (h Heading) IsOpenb() bool {
	return slices.ContainsFunc(h.columns, func(c column) bool { return fold(c.heading) == "gpumilli" })
}

// Unused returns, in quotes, the headings that are not among the nodes of a table of times, nor head its names.
func (h Heading) Unused(nodes []string) []string {
	isNode := map[string]bool{}
	for _, name := range nodes {
		isNode[fold(name)] = true
	}
	var unused []string
	for _, c := range h.columns {
		headsNames := c.index == 0 || c.field == nameField || c.field == idField
		if !headsNames && c.heading != "" && !isNode[fold(c.heading)] {
			unused = append(unused, strconv.Quote(c.heading))
		}
	}
	return unused
}

// HasDependencies reports whether a column, or with transposed a row, has a heading such as "after".
func HasDependencies(head string, transposed bool) bool {
	if transposed {
		return sheet.HasRow(head, func(heading string) bool { return taskHeadings.columnOf(heading).field.isDependency() })
	}
	return slices.ContainsFunc(HeadingOf(head, 0).columns, func(c column) bool { return c.field.isDependency() })
}

// TimeUnits returns the units in the headings of a table of times, as in "Ann (h)", or nil if none has one. It is an
// error if only some do.
func TimeUnits(nodes []string) ([]time.Duration, error) {
	units := make([]time.Duration, len(nodes))
	for j, heading := range nodes {
		c := taskHeadings.columnOf(heading)
		units[j] = c.timeUnit()
	}
	with := slices.IndexFunc(units, func(unit time.Duration) bool { return unit != 0 })
	without := slices.Index(units, 0)
	switch {
	case with < 0:
		return nil, nil
	case without >= 0:
		return nil, fmt.Errorf("the column %q has a unit of time, but %q has none: give each node one",
			nodes[with], nodes[without])
	}
	return units, nil
}
