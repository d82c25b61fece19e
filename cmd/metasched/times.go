package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/cmd/metasched/internal/lists"
	"github.com/metasched/metasched/cmd/metasched/internal/report"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/etc"
)

// isTaskList tells a list of tasks from a plain table of times, by its header. Two flags say that it is a table.
func (c *config) isTaskList(src *source) bool {
	namesNodes := c.times.NodeNames != nil && *c.times.NodeNames
	return !c.times.Transpose && !namesNodes && lists.HeadingOf(src.head, c.lists.Separator).IsTaskList()
}

// optionsAsFlags turns the advice of package etc to set an option into advice to pass a flag.
var optionsAsFlags = strings.NewReplacer(
	"set Separator", "set -separator",
	"set Decimal", "set -decimal",
	"set NodeNames", "set -node-names",
	"set TaskNames", "set -task-names",
	"set Nodes", "set -nodes",
	" Nodes is ", " -nodes is ",
	" Transpose is ", " -transpose is ",
	"etc: ", "",
)

// ifTaskList is the advice for a list of tasks whose headings are not known.
const ifTaskList = `if it is a list of tasks, head its columns "task" and "duration"`

// readTimes reads a plain table of times. If its headings have units, the reading has the unit of the times.
func (c *config) readTimes(src *source) (etc.Matrix, lists.Reading, error) {
	reading := lists.Reading{Form: "a table of times"}
	const form = "a table of times, since it has no column \"duration\""
	if err := c.refuse(form, "speeds", "capacity", "shared"); err != nil {
		return etc.Matrix{}, reading, err
	}
	if c.nodesFile != "" {
		return etc.Matrix{}, reading, fmt.Errorf("%s is read as %s, and such a table has its own nodes: %s, "+
			"or else leave out -nodes", src.name(), form, ifTaskList)
	}
	if lists.HasDependencies(src.head, c.times.Transpose) {
		return etc.Matrix{}, reading, fmt.Errorf("%s has dependencies, which a plain table of times cannot hold: "+
			"give it a row for each task, and use metasched workflow without -transpose or -node-names", src.name())
	}

	options := c.times
	options.Nodes = c.lists.Cluster.Count
	options.Separator = c.lists.Separator
	options.Decimal = c.lists.Decimal
	matrix, err := etc.Read(src, options)
	if err != nil {
		return matrix, reading, fmt.Errorf("%s is read as %s: %s", src.name(), form, optionsAsFlags.Replace(err.Error()))
	}

	if matrix.Nodes != nil && !options.Transpose {
		if unused := lists.HeadingOf(src.head, options.Separator).Unused(matrix.Nodes); len(unused) > 0 {
			reading.Notes = []string{fmt.Sprintf("%s: columns not used: %s", src.name(), strings.Join(unused, ", "))}
		}
	}
	if len(matrix.Nodes) == 1 {
		reading.Notes = append(reading.Notes, fmt.Sprintf("%q is taken for the only node; %s", matrix.Nodes[0], ifTaskList))
	}

	units, err := lists.TimeUnits(matrix.Nodes)
	if units != nil {
		reading.Unit = convertToLeastUnit(matrix, units)
		reading.Form += " in units of " + report.Times{}.Span(reading.Unit)
	}
	return matrix, reading, src.named(err)
}

// convertToLeastUnit converts the times on each node from that node's unit, and returns the unit that they then have.
func convertToLeastUnit(matrix etc.Matrix, units []time.Duration) time.Duration {
	least := slices.Min(units)
	for _, row := range matrix.Times {
		for j, unit := range units {
			row[j] *= float64(unit) / float64(least)
		}
	}
	return least
}

// A timesProblem is a table of times in an unknown unit.
type timesProblem struct {
	etc.Matrix
	scale scale
}

// loadTimes is loadSolve for a plain table of times. All results are in the table's own unit.
func (c *config) loadTimes(src *source) (job, error) {
	matrix, reading, err := c.readTimes(src)
	if err != nil {
		return job{}, err
	}
	if err := c.refuse("a table of times in no known unit", "start", "slots"); err != nil {
		return job{}, err
	}
	t := timesProblem{Matrix: matrix, scale: scaleOf(matrix.Times)}
	p := t.scale.problem(matrix.Times)

	solve := func(ctx context.Context, options metasched.Options) (result, error) {
		plan, err := c.schedule(ctx, p, options)
		if err != nil {
			return result{}, src.named(err)
		}
		// The names stay out of the problem, since a table may repeat one.
		plan.TaskNames = t.Tasks
		plan.NodeNames = t.Nodes
		figures, err := t.figures(plan)
		if err != nil {
			return result{}, src.named(err)
		}
		r := result{
			Report:    report.Schedule{Solver: c.solver, Plan: plan, Figures: figures, Times: t.times()},
			shortfall: leftOut(len(plan.Unplaced), len(p.Tasks)),
		}
		return r.withTimeline(func() (chart.Timeline, error) { return t.timeline(plan) }), nil
	}
	describeCost := func(cost float64) string { return fmt.Sprintf("makespan %.10g", t.scale.costInFileUnit(cost)) }
	return job{Reading: reading, contents: t.contents(), describeCost: describeCost, solve: solve}, nil
}

func (t timesProblem) times() report.Times { return report.Times{InFileUnit: t.scale.inFileUnit} }

// contents names the nodes, so that a column of something else stands out.
func (t timesProblem) contents() string {
	const mostNames = 8
	text := count(len(t.Times), "task") + ", on " + count(len(t.Times[0]), "node")
	switch {
	case len(t.Nodes) > mostNames:
		return fmt.Sprintf("%s (%s, …)", text, strings.Join(t.Nodes[:mostNames], ", "))
	case len(t.Nodes) > 0:
		return fmt.Sprintf("%s (%s)", text, strings.Join(t.Nodes, ", "))
	}
	return text
}

// figures sums the loads from the file's own numbers, so that they can be checked against it.
func (t timesProblem) figures(plan schedule.Plan) (report.Figures, error) {
	loads := make([]float64, len(plan.Loads))
	optimal := plan.Gap() == 0
	for i, j := range plan.Assignment {
		if j >= 0 {
			loads[j] += t.Times[i][j]
			optimal = optimal && t.scale.isExact(t.Times[i][j])
		}
	}
	makespan := slices.Max(loads)
	if math.IsInf(makespan, 1) {
		return report.Figures{}, fmt.Errorf("the times on node %d add up to more than %.4g: give them in a larger unit",
			slices.Index(loads, makespan), math.MaxFloat64)
	}

	f := report.Figures{Loads: loads, Makespan: makespan, Objective: makespan, Bound: makespan}
	if bound := t.scale.costInFileUnit(plan.Bound); !optimal && bound < makespan {
		f.Bound = bound
		f.Gap = (makespan - bound) / bound
	}
	return f, nil
}

// timeline draws a plan with the table's names and in its unit.
func (t timesProblem) timeline(plan schedule.Plan) (chart.Timeline, error) {
	p := t.scale.problem(t.Times)
	for i, name := range t.Tasks {
		p.Tasks[i].Name = name
	}
	for j, name := range t.Nodes {
		p.Nodes[j].Name = name
	}
	timeline, err := chart.FromSchedule(p, plan)
	timeline.Unit = t.scale.unit()
	if timeline.Unit == 0 {
		timeline.FormatTime = t.times().Span
	}
	return timeline, err
}
