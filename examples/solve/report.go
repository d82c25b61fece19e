package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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

func newReport(solver string, matrix etc.Matrix, plan schedule.Plan, scale scale, elapsed time.Duration) (report, error) {
	r := report{
		Solver: solver, Assignment: plan.Assignment, Loads: make([]float64, len(plan.Loads)),
		Seconds: elapsed.Seconds(), Tasks: matrix.Tasks, Nodes: matrix.Nodes,
	}
	// The loads are summed from the file's own numbers, so that they can be checked against it.
	optimal := plan.Gap() == 0
	for i, j := range plan.Assignment {
		if j >= 0 {
			r.Loads[j] += matrix.Times[i][j]
			optimal = optimal && scale.isExact(matrix.Times[i][j])
		}
	}
	r.Makespan = slices.Max(r.Loads)
	if math.IsInf(r.Makespan, 1) {
		return report{}, fmt.Errorf("the times on %s add up to more than %.4g: give them in a larger unit",
			name(r.Nodes, "node", slices.Index(r.Loads, r.Makespan)), math.MaxFloat64)
	}
	r.Bound = r.Makespan
	if bound := scale.inFileUnit(plan.Bound); !optimal && bound < r.Makespan {
		r.Bound, r.Gap = bound, min((r.Makespan-bound)/bound, math.MaxFloat64)
	}
	if plan.Stats.Stop != 0 {
		r.Stop = plan.Stats.Stop.String()
	}
	return r, nil
}

func (r report) writeJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// writeText writes line by line. A tabwriter would hold the lines of millions of nodes.
func (r report) writeText(w io.Writer) error {
	const barWidth = 40
	out := bufio.NewWriter(w)
	for i, j := range r.Assignment {
		if j < 0 {
			fmt.Fprintf(out, "left out: %s can run nowhere\n", name(r.Tasks, "task", i))
		}
	}
	nameWidth, loadWidth := 0, 0
	for j, load := range r.Loads {
		nameWidth = max(nameWidth, utf8.RuneCountInString(name(r.Nodes, "node", j)))
		loadWidth = max(loadWidth, len(fmt.Sprintf("%.10g", load)))
	}
	for j, tasks := range r.tasksByNode() {
		filled := 0
		if r.Loads[j] > 0 {
			filled = int(math.Round(barWidth * (r.Loads[j] / r.Makespan)))
		}
		fmt.Fprintf(out, "%-*s  %s%s  %-*.10g  %s\n", nameWidth, name(r.Nodes, "node", j),
			strings.Repeat("█", filled), strings.Repeat("·", barWidth-filled), loadWidth, r.Loads[j], tasks)
	}
	fmt.Fprintf(out, "\nmakespan %.10g, lower bound %.10g, gap %.3f%%\n", r.Makespan, r.Bound, 100*r.Gap)
	fmt.Fprintln(out, strings.TrimSuffix(fmt.Sprintf("%s, %.3f s, %s", r.Solver, r.Seconds, r.Stop), ", "))
	return out.Flush()
}

// tasksByNode yields each node with the names of its tasks, or their number if they are many.
func (r report) tasksByNode() iter.Seq2[int, string] {
	const mostNames, end = 6, -1
	// Each node's tasks form a chain, which takes 4 bytes for a node and 4 for a task.
	first, next := slices.Repeat([]int32{end}, len(r.Loads)), make([]int32, len(r.Assignment))
	for i, j := range slices.Backward(r.Assignment) {
		if j >= 0 {
			first[j], next[i] = int32(i), first[j]
		}
	}
	return func(yield func(int, string) bool) {
		for j, i := range first {
			var names []string
			count := 0
			for ; i != end; i = next[i] {
				if count++; count <= mostNames {
					names = append(names, name(r.Tasks, "task", int(i)))
				}
			}
			if count == 0 || count > mostNames {
				names = []string{fmt.Sprint(count, " tasks")}
			}
			if !yield(j, strings.Join(names, ", ")) {
				return
			}
		}
	}
}

// name returns a name from the file, which the reader has found printable, or makes one up.
func name(names []string, what string, index int) string {
	if names == nil {
		return fmt.Sprint(what, " ", index)
	}
	return names[index]
}

// progressLine keeps one line of a terminal up to date, and wipes it at the end.
func progressLine(terminal io.Writer, scale scale) func(metasched.Stats) {
	var next time.Duration
	return func(stats metasched.Stats) {
		switch {
		case stats.Stop != 0:
			fmt.Fprintf(terminal, "\r%50s\r", "")
		case stats.Elapsed >= next:
			next = stats.Elapsed + 100*time.Millisecond
			fmt.Fprintf(terminal, "\r%6.1f s  best makespan %-20.10g", stats.Elapsed.Seconds(), scale.inFileUnit(stats.Cost))
		}
	}
}
