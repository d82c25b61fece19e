package report

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched/schedule"
)

// Figures measure a plan for a batch, in seconds or in the unit of a table of times.
type Figures struct {
	Loads                           []float64
	Makespan, Objective, Bound, Gap float64
}

// FiguresOf returns a plan's own figures, in seconds.
func FiguresOf(plan schedule.Plan) Figures {
	var seconds Times
	return Figures{
		Loads:     seconds.numbers(plan.Loads),
		Makespan:  seconds.number(plan.Makespan),
		Objective: plan.Objective,
		Bound:     plan.Bound,
		Gap:       plan.Gap(),
	}
}

// A Schedule is the report of metasched solve.
type Schedule struct {
	Solver  string
	Plan    schedule.Plan
	Figures Figures
	Times   Times
}

func (r Schedule) tasks() names { return names{"task", r.Plan.TaskNames} }
func (r Schedule) nodes() names { return names{"node", r.Plan.NodeNames} }

func (r Schedule) unplaced() []unplaced {
	list := []unplaced{}
	for _, u := range r.Plan.Unplaced {
		list = append(list, unplaced{Task: u.Task, Name: r.tasks().of(u.Task), Reason: u.Reason.String()})
	}
	return list
}

// WriteJSON writes lists in the order of the input, and leaves out the names if the input has none.
func (r Schedule) WriteJSON(w io.Writer) error {
	return writeJSON(w, struct {
		Solver     string     `json:"solver"`
		Tasks      []string   `json:"tasks,omitempty"`
		Nodes      []string   `json:"nodes,omitempty"`
		Assignment []int      `json:"assignment"` // a node from 0, or -1 for a task that is left out
		Slot       []int      `json:"slot"`
		Start      []float64  `json:"start"`
		Finish     []float64  `json:"finish"`
		Unplaced   []unplaced `json:"unplaced"`
		Loads      []float64  `json:"loads"`
		Makespan   float64    `json:"makespan"`
		Objective  float64    `json:"objective"`
		Bound      float64    `json:"bound"`
		search
	}{
		Solver:     r.Solver,
		Tasks:      r.tasks().all(),
		Nodes:      r.nodes().all(),
		Assignment: orEmpty(r.Plan.Assignment),
		Slot:       orEmpty(r.Plan.Slots),
		Start:      r.Times.numbers(r.Plan.Start),
		Finish:     r.Times.numbers(r.Plan.Finish),
		Unplaced:   r.unplaced(),
		Loads:      r.Figures.Loads,
		Makespan:   r.Figures.Makespan,
		Objective:  r.Figures.Objective,
		Bound:      r.Figures.Bound,
		search:     searchOf(r.Figures.Gap, r.Plan.Stats),
	})
}

// ifPlaced returns a column whose cells are empty for the tasks that are left out.
func (r Schedule) ifPlaced(heading string, cell func(i int) string) column {
	return column{heading, func(i int) string {
		if r.Plan.Assignment[i] < 0 {
			return ""
		}
		return cell(i)
	}}
}

func (r Schedule) columns(s style) []column {
	return []column{
		{"task", func(i int) string { return s.text(r.tasks().of(i)) }},
		{"node", func(i int) string { return s.text(r.nodes().of(r.Plan.Assignment[i])) }},
		r.ifPlaced("start"+s.momentUnit, func(i int) string { return s.moment(r.Plan.Start[i]) }),
		r.ifPlaced("finish"+s.momentUnit, func(i int) string { return s.moment(r.Plan.Finish[i]) }),
	}
}

// WriteCSV writes a row for each task.
func (r Schedule) WriteCSV(w io.Writer) error {
	reasons := reasonsByTask(r.unplaced())
	columns := append(r.columns(r.Times.csvStyle()),
		r.ifPlaced("slot", func(i int) string { return strconv.Itoa(r.Plan.Slots[i]) }),
		column{"unplaced", func(i int) string { return reasons[i] }},
	)
	return writeCSV(w, columns, len(r.Plan.Assignment))
}

// WriteTable writes the tasks as they start, the load of each node, and the plan's figures.
func (r Schedule) WriteTable(w io.Writer) error {
	out := bufio.NewWriter(w)
	placed := slices.DeleteFunc(byStart(r.Plan.Start), func(i int) bool { return r.Plan.Assignment[i] < 0 })
	writeTable(out, r.columns(r.Times.tableStyle()), placed)
	fmt.Fprintln(out)
	writeTable(out, r.nodeColumns(), indices(len(r.Plan.Loads)))
	fmt.Fprintln(out)
	writeUnplaced(out, r.unplaced())

	f := r.Figures
	if r.Times.InFileUnit != nil {
		fmt.Fprintf(out, "makespan %.10g, lower bound %.10g, gap %.3f%%\n", f.Makespan, f.Bound, 100*f.Gap)
	} else {
		writeFigures(out, r.Plan.Makespan, f.Objective, f.Bound, f.Gap)
	}
	fmt.Fprintf(out, "%s, %v\n", r.Solver, searchOf(f.Gap, r.Plan.Stats))
	return out.Flush()
}

func (r Schedule) nodeColumns() []column {
	const barWidth = 40
	bar := func(j int) string {
		filled := 0
		if load := r.Figures.Loads[j]; load > 0 {
			filled = int(math.Round(barWidth * (load / r.Figures.Makespan)))
		}
		return strings.Repeat("█", filled) + strings.Repeat("·", barWidth-filled)
	}
	return []column{
		{"node", func(j int) string { return Printable(r.nodes().of(j)) }},
		{"load", bar},
		{"finish", func(j int) string { return r.Times.Moment(r.Plan.Loads[j]) }},
	}
}
