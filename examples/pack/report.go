package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/metasched/metasched/schedule/place"
)

// writeText prints what each node of a small cluster gets, and the plan's summary, which says why tasks are left out.
func writeText(out io.Writer, p place.Problem, plan place.Plan) error {
	const most = 40
	var text strings.Builder
	on, asked, placed := make([][]string, len(p.Nodes)), 0, 0
	for i, j := range plan.Assignment {
		need := p.Tasks[i].Devices
		if need.Share == 0 {
			need.Share = 1000
		}
		if asked += need.Count * need.Share; j >= 0 {
			placed, on[j] = placed+need.Count*need.Share, append(on[j], p.Tasks[i].Name)
		}
	}
	for j, tasks := range on {
		if len(p.Tasks) <= most && p.Nodes[j].Name != "" {
			fmt.Fprintf(&text, "%-4s %q\n", p.Nodes[j].Name, tasks)
		}
	}
	if asked > 0 {
		fmt.Fprintf(&text, "%.2f of %.2f GPUs placed\n", float64(placed)/1000, float64(asked)/1000)
	}
	_, err := fmt.Fprintf(out, "%s%v\n", &text, plan)
	return err
}

// A report has the tasks in the file's order.
type report struct {
	Assignment []int   `json:"assignment"` // -1 for a task that is left out
	Bound      float64 `json:"bound"`      // on the cost of the nodes, which for a file is their number
	Devices    [][]int `json:"devices"`
}

func writeJSON(out io.Writer, plan place.Plan) error {
	r := report{Assignment: plan.Assignment, Bound: plan.Bound, Devices: make([][]int, len(plan.Devices))}
	for i, cards := range plan.Devices {
		r.Devices[i] = append([]int{}, cards...) // never null
	}
	return json.NewEncoder(out).Encode(r)
}
