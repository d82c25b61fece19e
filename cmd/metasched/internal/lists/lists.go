// Package lists turns lists of tasks and of nodes, as people keep them in spreadsheets, into the planners' problems.
//
// One reader serves all three planners. It finds the columns by their headings, and refuses a column that the planner
// cannot honour. Errors name the file, the line and the cell, and speak of the command's flags.
package lists

import (
	"fmt"
	"time"
)

// Limits on a problem, once each row has been multiplied by its count.
const (
	MaxTasks = 1_000_000
	MaxNodes = 100_000
	MaxSlots = 100_000 // of one node
)

// A File is the text of a list.
type File struct{ Name, Text string }

// Options say what the lists do not say themselves.
type Options struct {
	// Separator stands between cells, and Decimal is the decimal mark. 0 means that they are detected.
	Separator, Decimal rune

	// Start is the date at which the plan starts. If it is zero, dates are refused.
	Start time.Time

	Cluster Cluster

	// Shared holds the resources that belong to no node.
	Shared Amounts
}

// A Reading tells the user how the input was understood.
type Reading struct {
	// Form says what kind of file it was, as in "a list of tasks".
	Form string

	// Notes name what was not used, and what may not mean what the user expects.
	Notes []string

	// Unit is the unit of time in the heading of the durations, or 0 if it names none.
	Unit time.Duration
}

func (r *Reading) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// A planner is named by its subcommand.
type planner string

const (
	forSolve    planner = "solve"
	forWorkflow planner = "workflow"
	forPlace    planner = "place"
)

// An input is the lists of one problem.
type input struct {
	table  *table // of the tasks
	tasks  []task
	nodes  []node
	scales scales

	Reading
}

// read does what the three planners have in common.
func read(file File, p planner, options Options) (*input, error) {
	t, err := newTaskTable(file, options)
	if err != nil {
		return nil, err
	}
	in := &input{table: t}
	t.chooseNames()
	if err := in.prepareColumns(p, options); err != nil {
		return nil, err
	}

	// A column that one list declares as a resource needs no prefix in the other.
	in.nodes, err = options.readNodes(p, t.resources(), &in.Reading)
	if err != nil {
		return nil, err
	}
	supplies := suppliesOf(in.nodes, options.Shared)
	t.adoptResources(resourcesOf(supplies))

	t.findDecimalMark()
	t.dropTotals(&in.Reading)
	in.tasks, err = readTasks(t, options.Start)
	if err != nil {
		return nil, err
	}
	in.scales, err = newScales(in.tasks, supplies, p)
	if err != nil {
		return nil, err
	}

	t.noteUnused(&in.Reading)
	in.Form += " with the columns " + brief(t.headings(), ", ")
	return in, nil
}
