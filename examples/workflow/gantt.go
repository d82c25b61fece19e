package main

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// The layout, in pixels.
const (
	width, margin, labels = 1000, 12, 90
	rowHeight, letter     = 24, 6.5
)

// A row of the chart is a slot of a node.
type row struct{ node, slot int }

// gantt draws a bar for each task, with those of the critical path in red.
func gantt(plan workflow.Plan) []byte {
	var svg bytes.Buffer
	text := func(x float64, line int, colour, words string) {
		fmt.Fprintf(&svg, `<text x="%.1f" y="%d" fill="%s">%s</text>`+"\n", x, (line+1)*rowHeight-2, colour, escape(words))
	}
	x := func(t time.Duration) float64 {
		return labels + (width-labels-margin)*float64(t)/float64(max(plan.Makespan, 1))
	}
	critical := make([]bool, len(plan.Start))
	for _, i := range plan.CriticalPath {
		critical[i] = true
	}

	tasks := tasksByRow(plan)
	rows := slices.SortedFunc(maps.Keys(tasks), func(a, b row) int { return cmp.Or(a.node-b.node, a.slot-b.slot) })
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="white"/>
`, width, (len(rows)+1)*rowHeight+margin)
	text(margin, 0, "black", fmt.Sprintf("Makespan %v, proven within %.1f%% of the optimum. The critical path is red.", brief(plan.Makespan), 100*plan.Gap()))
	for k, r := range rows {
		if r.node >= 0 && (k == 0 || rows[k-1].node != r.node) {
			text(margin, k+1, "black", plan.NodeNames[r.node])
		}
		for _, i := range tasks[r] {
			colour, left, length := "steelblue", x(plan.Start[i]), x(plan.Finish[i])-x(plan.Start[i])
			if critical[i] {
				colour = "firebrick"
			}
			fmt.Fprintf(&svg, `<rect x="%.2f" y="%d" width="%.2f" height="%d" fill="%s"><title>%s</title></rect>`+"\n",
				left, (k+1)*rowHeight+margin/2, max(length-1, 0.5), rowHeight-1, colour, escape(plan.TaskNames[i]))
			if length > letter*float64(len(plan.TaskNames[i]))+4 {
				text(left+3, k+1, "white", plan.TaskNames[i])
			}
		}
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

// tasksByRow gives the tasks of a project, which have no slots, the first row that is free.
func tasksByRow(plan workflow.Plan) map[row][]int {
	tasks := map[row][]int{}
	for _, i := range byStart(plan) {
		r := row{plan.Assignment[i], plan.Slots[i]}
		for r.node < 0 && len(tasks[r]) > 0 && plan.Finish[tasks[r][len(tasks[r])-1]] > plan.Start[i] {
			r.slot++
		}
		tasks[r] = append(tasks[r], i)
	}
	return tasks
}

func escape(text string) []byte {
	var escaped bytes.Buffer
	xml.Escape(&escaped, []byte(text))
	return escaped.Bytes()
}
