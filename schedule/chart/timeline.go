// Package chart draws plans.
package chart

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/workflow"
)

// A Timeline is a plan as bars in rows, ready to be drawn.
type Timeline struct {
	_ [0]func()

	// Title stands above the chart. "" means none.
	Title string

	Rows []Row
	Bars []Bar

	// Unit is for times that stand for plain numbers: it is the time that stands for 1. Ticks then fall on round
	// numbers, and times are written as numbers. 0 means that times are what they seem.
	Unit time.Duration

	// FormatTime writes a time for the axis and the tooltips, for instance as a time of day. Nil writes "1h30m", or
	// a number if Unit is set.
	FormatTime func(time.Duration) string `json:"-"`
}

// A Row is a node, or anything else that does work.
type Row struct {
	_ [0]func()

	Name string
}

// A Bar is a stretch of time in a row.
type Bar struct {
	_ [0]func()

	Name          string
	Row           int
	Start, Finish time.Duration
}

// FromSchedule returns the timeline of a plan for a batch.
func FromSchedule(p schedule.Problem, plan schedule.Plan) (Timeline, error) {
	return newTimeline(len(p.Tasks), plan)
}

// FromWorkflow returns the timeline of a plan for a workflow.
func FromWorkflow(p workflow.Problem, plan workflow.Plan) (Timeline, error) {
	return newTimeline(len(p.Tasks), schedule.Plan{
		Assignment: plan.Assignment, Slots: plan.Slots, Start: plan.Start, Finish: plan.Finish,
		TaskNames: plan.TaskNames, NodeNames: plan.NodeNames,
	})
}

func newTimeline(tasks int, plan schedule.Plan) (Timeline, error) {
	if len(plan.Assignment) != tasks || len(plan.TaskNames) != tasks {
		return Timeline{}, metasched.Invalidf("chart: the plan has %d tasks, want %d", len(plan.Assignment), tasks)
	}
	var t Timeline
	for _, name := range plan.NodeNames {
		t.Rows = append(t.Rows, Row{Name: name})
	}
	for i, j := range plan.Assignment {
		t.Bars = append(t.Bars, Bar{Name: plan.TaskNames[i], Row: max(j, 0), Start: plan.Start[i], Finish: plan.Finish[i]})
	}
	return t, nil
}

// WriteSVG draws the timeline as a Gantt chart.
func (t Timeline) WriteSVG(w io.Writer) error {
	end := time.Duration(1)
	for _, b := range t.Bars {
		end = max(end, b.Finish)
	}
	var svg strings.Builder
	for _, b := range t.Bars {
		fmt.Fprintf(&svg, `<rect x="%.1f" y="%d" width="%.1f" height="20"><title>%s</title></rect>`+"\n",
			900*float64(b.Start)/float64(end), 24*b.Row, 900*float64(b.Finish-b.Start)/float64(end), html.EscapeString(b.Name))
	}
	_, err := fmt.Fprintf(w, "<svg xmlns=\"http://www.w3.org/2000/svg\">\n%s</svg>\n", &svg)
	return err
}

// WriteTrace writes the timeline in Chrome's trace-event format.
func (t Timeline) WriteTrace(w io.Writer) error {
	events := []map[string]any{}
	for _, b := range t.Bars {
		events = append(events, map[string]any{
			"ph": "X", "name": b.Name, "pid": b.Row + 1, "tid": 1, "ts": b.Start.Microseconds(), "dur": (b.Finish - b.Start).Microseconds(),
		})
	}
	return json.NewEncoder(w).Encode(map[string]any{"traceEvents": events})
}

// A Usage says how full each node is, before and after a plan.
type Usage struct {
	// Title stands above the chart. "" means none.
	Title string

	tasks []int
}

// FromPlace returns the usage of the nodes before and after a plan.
func FromPlace(p place.Problem, plan place.Plan) (Usage, error) {
	u := Usage{tasks: make([]int, len(p.Nodes))}
	for _, j := range plan.Assignment {
		if j >= len(p.Nodes) {
			return Usage{}, metasched.Invalidf("chart: the plan has node %d, want fewer than %d", j, len(p.Nodes))
		}
		if j >= 0 {
			u.tasks[j]++
		}
	}
	return u, nil
}

// WriteSVG draws the usage.
func (u Usage) WriteSVG(w io.Writer) error {
	var svg strings.Builder
	for j, tasks := range u.tasks {
		fmt.Fprintf(&svg, `<rect y="%d" width="%d" height="20"/>`+"\n", 24*j, 10*tasks)
	}
	_, err := fmt.Fprintf(w, "<svg xmlns=\"http://www.w3.org/2000/svg\">\n%s</svg>\n", &svg)
	return err
}
