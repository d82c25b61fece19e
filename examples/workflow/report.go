package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// writeText prints the first tasks to start, and the plan's summary.
func writeText(out io.Writer, plan workflow.Plan) error {
	const most = 40
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "task\tnode\tstart\tfinish\tslack")
	if plan.Modes != nil {
		fmt.Fprint(table, "\tmode")
	}
	fmt.Fprintln(table)
	for k, i := range byStart(plan) {
		if k == most {
			fmt.Fprintf(table, "and %d more, which -json lists\n", len(plan.Start)-most)
			break
		}
		node := "-" // in a project, which has no nodes
		if j := plan.Assignment[i]; j >= 0 {
			node = plan.NodeNames[j]
		}
		// A task without slack cannot slip without making the whole plan longer.
		fmt.Fprintf(table, "%s\t%s\t%v\t%v\t%v",
			plan.TaskNames[i], node, brief(plan.Start[i]), brief(plan.Finish[i]), brief(plan.Slack[i]))
		if plan.Modes != nil {
			fmt.Fprintf(table, "\t%d", plan.Modes[i])
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintf(table, "\n%v\n", plan)
	return table.Flush()
}

func brief(d time.Duration) time.Duration { return d.Round(time.Millisecond) }

func byStart(plan workflow.Plan) []int {
	tasks := make([]int, len(plan.Start))
	for i := range tasks {
		tasks[i] = i
	}
	slices.SortStableFunc(tasks, func(a, b int) int { return cmp.Compare(plan.Start[a], plan.Start[b]) })
	return tasks
}

// A report has the tasks in the file's order, and times in the file's unit, which the readers take as a second.
type report struct {
	Node     []int     `json:"node"` // 0 in a project
	Mode     []int     `json:"mode"` // from 0, and 0 for a task that has only one
	Start    []float64 `json:"start"`
	Makespan float64   `json:"makespan"`
	Bound    float64   `json:"bound"` // on the objective, which for a file is the makespan
}

func writeJSON(out io.Writer, plan workflow.Plan) error {
	n := len(plan.Start)
	r := report{
		Node:     make([]int, n),
		Mode:     make([]int, n),
		Start:    make([]float64, n),
		Makespan: seconds(plan.Makespan),
		Bound:    plan.Bound,
	}
	copy(r.Mode, plan.Modes) // which is nil if no task has modes
	for i := range n {
		r.Node[i], r.Start[i] = max(plan.Assignment[i], 0), seconds(plan.Start[i])
	}
	return json.NewEncoder(out).Encode(r)
}

// seconds rounds once, and so gives shorter decimals than [time.Duration.Seconds].
func seconds(d time.Duration) float64 { return float64(d) / float64(time.Second) }
