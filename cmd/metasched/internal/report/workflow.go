package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// A Workflow is the report of metasched workflow.
type Workflow struct {
	Problem workflow.Problem
	Plan    workflow.Plan
	Times   Times
}

func (r Workflow) tasks() names { return names{"task", r.Plan.TaskNames} }
func (r Workflow) nodes() names { return names{"node", r.Plan.NodeNames} }

// lateness returns how long after its due time or its deadline a task finishes, or 0.
func (r Workflow) lateness(i int) time.Duration {
	var late time.Duration
	for _, limit := range []*time.Duration{r.Problem.Tasks[i].Due, r.Problem.Tasks[i].Deadline} {
		if limit != nil {
			late = max(late, r.Plan.Finish[i]-*limit)
		}
	}
	return late
}

// A lateTask finishes after it is due.
type lateTask struct {
	Task int     `json:"task"`
	Name string  `json:"name"`
	By   float64 `json:"by"`
}

// WriteJSON writes lists in the order of the input, and times in seconds.
func (r Workflow) WriteJSON(w io.Writer) error {
	n := len(r.Plan.Start)
	node, slot, mode := make([]int, n), make([]int, n), make([]int, n)
	copy(mode, r.Plan.Modes) // which is nil if no task has modes
	for i := range n {
		node[i] = max(r.Plan.Assignment[i], 0)
		slot[i] = max(r.Plan.Slots[i], 0)
	}
	late := []lateTask{}
	for _, i := range r.Plan.Late {
		late = append(late, lateTask{Task: i, Name: r.tasks().of(i), By: r.Times.number(r.lateness(i))})
	}

	return writeJSON(w, struct {
		Tasks        []string   `json:"tasks"`
		Nodes        []string   `json:"nodes"`
		Node         []int      `json:"node"` // 0 in a problem without nodes
		Slot         []int      `json:"slot"`
		Mode         []int      `json:"mode"` // from 0, and 0 for a task that has only one
		Start        []float64  `json:"start"`
		Finish       []float64  `json:"finish"`
		Slack        []float64  `json:"slack"`
		CriticalPath []int      `json:"critical_path"`
		Late         []lateTask `json:"late"`
		Makespan     float64    `json:"makespan"`
		Objective    float64    `json:"objective"`
		Bound        float64    `json:"bound"` // on the objective
		search
	}{
		Tasks:        r.tasks().all(),
		Nodes:        r.nodes().all(),
		Node:         node,
		Slot:         slot,
		Mode:         mode,
		Start:        r.Times.numbers(r.Plan.Start),
		Finish:       r.Times.numbers(r.Plan.Finish),
		Slack:        r.Times.numbers(r.Plan.Slack),
		CriticalPath: orEmpty(r.Plan.CriticalPath),
		Late:         late,
		Makespan:     r.Times.number(r.Plan.Makespan),
		Objective:    r.Plan.Objective,
		Bound:        r.Plan.Bound,
		search:       searchOf(r.Plan.Gap(), r.Plan.Stats),
	})
}

func (r Workflow) columns(s style) []column {
	return []column{
		{"task", func(i int) string { return s.text(r.tasks().of(i)) }},
		{"node", func(i int) string { return s.text(r.nodes().of(r.Plan.Assignment[i])) }},
		{"start" + s.momentUnit, func(i int) string { return s.moment(r.Plan.Start[i]) }},
		{"finish" + s.momentUnit, func(i int) string { return s.moment(r.Plan.Finish[i]) }},
		{"slack" + s.spanUnit, func(i int) string { return s.span(r.Plan.Slack[i]) }},
	}
}

// withModes adds the column of modes, if tasks have any.
func (r Workflow) withModes(columns []column) []column {
	if r.Plan.Modes == nil {
		return columns
	}
	return append(columns, column{"mode", func(i int) string { return strconv.Itoa(r.Plan.Modes[i]) }})
}

// WriteCSV writes a row for each task.
func (r Workflow) WriteCSV(w io.Writer) error {
	s := r.Times.csvStyle()
	columns := append(r.columns(s),
		column{"late" + s.spanUnit, func(i int) string { return s.span(r.lateness(i)) }},
		column{"slot", func(i int) string { return strconv.Itoa(max(r.Plan.Slots[i], 0)) }},
	)
	return writeCSV(w, r.withModes(columns), len(r.Plan.Start))
}

// WriteTable writes the tasks as they start, and the plan's figures.
func (r Workflow) WriteTable(w io.Writer) error {
	plan := r.Plan
	columns := r.withModes(r.columns(r.Times.tableStyle()))
	if len(plan.NodeNames) == 0 {
		columns = slices.DeleteFunc(columns, func(c column) bool { return c.heading == "node" })
	}
	out := bufio.NewWriter(w)
	writeTable(out, columns, byStart(plan.Start))
	fmt.Fprintln(out)

	writeLines(out, plan.Late, func(i int) string {
		return fmt.Sprintf("late: %s, by %s", r.tasks().of(i), r.Times.Span(r.lateness(i)))
	})
	if len(plan.CriticalPath) > 0 {
		fmt.Fprintln(out, "critical path:", r.tasks().join(plan.CriticalPath, " → "))
	}
	if plan.Risk > 0 {
		fmt.Fprintf(out, "all tasks succeed with probability %.3g\n", plan.Success)
	}
	writeFigures(out, plan.Makespan, plan.Objective, plan.Bound, plan.Gap())
	fmt.Fprintln(out, searchOf(plan.Gap(), plan.Stats))
	return out.Flush()
}
