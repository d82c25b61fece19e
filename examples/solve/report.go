package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

// A report is a plan in the file's unit.
type report struct {
	Solver     string    `json:"solver"`
	Assignment []int     `json:"assignment"` // a node from 0, or -1 for a task that can run nowhere
	Loads      []float64 `json:"loads"`
	Makespan   float64   `json:"makespan"`
	Bound      float64   `json:"bound"`
	Gap        float64   `json:"gap"`
	Seconds    float64   `json:"seconds"`
	Stop       string    `json:"stop,omitempty"`
	Tasks      []string  `json:"tasks,omitempty"`
	Nodes      []string  `json:"nodes,omitempty"`
}

func newReport(solver string, matrix etc.Matrix, plan schedule.Plan, perSecond float64, elapsed time.Duration) report {
	r := report{
		Solver: solver, Assignment: plan.Assignment, Loads: make([]float64, len(plan.Loads)),
		Gap: min(plan.Gap(), math.MaxFloat64), Seconds: elapsed.Seconds(), Tasks: matrix.Tasks, Nodes: matrix.Nodes,
	}
	// The loads are summed from the file's own numbers, so that they can be checked against it.
	for i, j := range plan.Assignment {
		if j >= 0 {
			r.Loads[j] += matrix.Times[i][j]
		}
	}
	r.Makespan = slices.Max(r.Loads)
	r.Bound = r.Makespan
	if r.Gap > 0 {
		r.Bound = min(plan.Bound*perSecond, r.Makespan)
	}
	if plan.Stats.Stop != 0 {
		r.Stop = plan.Stats.Stop.String()
	}
	return r
}

func (r report) writeJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

func (r report) writeText(w io.Writer) error {
	const barWidth, mostNames = 40, 6
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	tasks := make([][]string, len(r.Loads))
	for i, j := range r.Assignment {
		if j >= 0 {
			tasks[j] = append(tasks[j], name(r.Tasks, "task", i))
		} else {
			fmt.Fprintf(w, "left out: %s can run nowhere\n", name(r.Tasks, "task", i))
		}
	}
	for j, load := range r.Loads {
		filled := 0
		if load > 0 {
			filled = int(math.Round(barWidth * (load / r.Makespan)))
		}
		own := strings.Join(tasks[j], ", ")
		if len(tasks[j]) > mostNames || own == "" {
			own = fmt.Sprint(len(tasks[j]), " tasks")
		}
		fmt.Fprintf(table, "%s\t%s%s\t%.10g\t%s\n", name(r.Nodes, "node", j), strings.Repeat("█", filled), strings.Repeat("·", barWidth-filled), load, own)
	}
	fmt.Fprintf(table, "\nmakespan %.10g, lower bound %.10g, gap %.3f%%\n", r.Makespan, r.Bound, 100*r.Gap)
	fmt.Fprintln(table, strings.TrimSuffix(fmt.Sprintf("%s, %.3f s, %s", r.Solver, r.Seconds, r.Stop), ", "))
	return table.Flush()
}

// name returns a name from the file, which the reader has found printable, or makes one up.
func name(names []string, what string, index int) string {
	if names == nil || names[index] == "" {
		return fmt.Sprint(what, " ", index)
	}
	return names[index]
}

// progressLine keeps one line of a terminal up to date, and wipes it at the end.
func progressLine(terminal io.Writer, perSecond float64) func(metasched.Stats) {
	var next time.Duration
	return func(stats metasched.Stats) {
		switch {
		case stats.Stop != 0:
			fmt.Fprintf(terminal, "\r%50s\r", "")
		case stats.Elapsed >= next:
			next = stats.Elapsed + 100*time.Millisecond
			fmt.Fprintf(terminal, "\r%6.1f s  best makespan %-20.10g", stats.Elapsed.Seconds(), stats.Cost*perSecond)
		}
	}
}
