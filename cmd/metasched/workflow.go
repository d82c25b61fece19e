package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/cmd/metasched/internal/lists"
	"github.com/metasched/metasched/cmd/metasched/internal/problemjson"
	"github.com/metasched/metasched/cmd/metasched/internal/report"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/workflow"
	"github.com/metasched/metasched/schedule/workflow/instance"
)

var workflowCommand = command{
	name: "workflow",
	help: `Plans tasks that wait for each other, for the least makespan plus lateness. FILE is one of:
  - a list of tasks, with the columns task and duration, and perhaps after, before, due, deadline, release, weight,
    kind, pin, cpu, memory or demand:NAME. A duration is 90 (seconds), 2m or 0:01:30. Without -nodes, any number
    of tasks may run at once.
  - a table of times, with a column for each node in place of duration.
  - a workflow.Problem in JSON.
  - a recorded workflow in WfFormat. Without -nodes, it runs on -speeds 1,1.5,2,3 -slots 4.
  - a job shop, a flow shop or a project from a public benchmark, such as a .jsp, .fjs, .sm, .mm or .rcp file.
    FILE#3 or FILE#name picks one problem from a file that holds several.
`,
	addFlags:    addWorkflowFlags,
	load:        loadWorkflow,
	takesChoice: true,
}

func addWorkflowFlags(c *config) {
	c.addTimelineFlags()
	c.flags.Func("shared", "the `resources` that belong to no node, as in licence=2,crew=5", func(text string) error {
		return c.lists.Shared.Add("-shared", text)
	})
	c.flags.Float64Var(&c.lists.Cluster.Bandwidth, "bandwidth", 12_500_000,
		"bytes a second between nodes, for tasks that pass data on; 0 if transfers take no time")
}

func loadWorkflow(c *config, src *source) (job, error) {
	p, reading, err := c.readWorkflow(src)
	if err != nil {
		return job{}, err
	}

	times := report.Times{Unit: reading.Unit, Start: c.lists.Start}
	solve := func(ctx context.Context, options metasched.Options) (result, error) {
		plan, err := workflow.Solve(ctx, p, nil, options)
		if err := unlessInterrupted(err, plan.Assignment); err != nil {
			return result{}, src.named(err)
		}
		r := result{Report: report.Workflow{Problem: p, Plan: plan, Times: times}}
		if len(plan.Late) > 0 {
			r.shortfall = "the plan has " + count(len(plan.Late), "late task")
		}
		return r.withTimeline(func() (chart.Timeline, error) {
			timeline, err := chart.FromWorkflow(p, plan)
			return dated(timeline, times), err
		}), nil
	}

	w := workloadOf(p)
	contents := w.String()
	switch {
	case len(p.Nodes) == 0 && len(p.Shared) == 0:
		contents += ", any number at once, since there is no -nodes"
	case len(p.Shared) > 0:
		contents += ", with " + count(len(p.Shared), "shared resource")
	}
	return job{Reading: reading, contents: contents, describeCost: describeObjective, solve: solve}, w.checkSize()
}

func workloadOf(p workflow.Problem) workload {
	var w workload
	for _, t := range p.Tasks {
		if len(t.Modes) > 0 {
			w.addTask(t.Modes[0].Duration, t.Modes[0].Times)
		} else {
			w.addTask(t.Duration, t.Times)
		}
	}
	for _, n := range p.Nodes {
		w.addNode(n.Slots)
	}
	return w
}

// readWorkflow chooses a reader by the file's content. Package instance gets any file that no other reader knows.
func (c *config) readWorkflow(src *source) (workflow.Problem, lists.Reading, error) {
	hasChoice := c.file != src.path
	switch {
	case hasChoice:
		return c.readInstance()
	case src.isJSON():
		return c.readWorkflowJSON(src)
	case c.isTaskList(src) && !c.mayBeInstance(src):
		return readTaskList(c, src, lists.Workflow)
	case src.hasSheetSuffix(), !src.isRegular:
		return c.readWorkflowTimes(src)
	}
	return c.readInstance()
}

// mayBeInstance reports whether a file that has a heading such as "duration" is likelier a benchmark's instance, whose
// sections have such headings too. It is, unless its suffix or a column of names marks it as a list.
func (c *config) mayBeInstance(src *source) bool {
	isNamedLikeList := src.hasSheetSuffix() || src.suffix() == ".txt" || !src.isRegular
	return !isNamedLikeList && !lists.HeadingOf(src.head, c.lists.Separator).HasNames()
}

func (c *config) readWorkflowJSON(src *source) (p workflow.Problem, reading lists.Reading, err error) {
	if err := c.refuse("JSON", "shared"); err != nil {
		return p, reading, err
	}
	text, err := src.all(problemjson.MaxBytes)
	if err != nil {
		return p, reading, err
	}
	if isWfFormat(text) {
		return c.readWfFormat(src, text)
	}

	p, reading, err = decodeProblem[workflow.Problem](src, text)
	switch {
	case err != nil:
	case len(p.Nodes) > 0:
		err = c.refuse(ownNodes, nodeFlags...)
	default:
		err = lists.AddWorkflowNodes(&p, c.lists, &reading)
	}
	if idle := idleKinds(p); len(idle) > 0 {
		reading.Notes = append(reading.Notes, fmt.Sprintf("Setups name kinds that no task has: %.60q", idle))
	}
	return p, reading, err
}

// idleKinds returns a few of the kinds whose set-ups can never be needed. They may be misspelt.
func idleKinds(p workflow.Problem) []string {
	const most = 12

	seen := map[string]bool{}
	for _, t := range p.Tasks {
		seen[t.Kind] = true
	}
	for _, n := range p.Nodes {
		if n.InitialKind != nil {
			seen[*n.InitialKind] = true
		}
	}

	var idle []string
	for _, n := range p.Nodes {
		for _, setup := range n.Setups {
			for _, kind := range []string{setup.From, setup.To} {
				if !seen[kind] && len(idle) < most {
					idle = append(idle, kind)
					seen[kind] = true
				}
			}
		}
	}
	return idle
}

// isWfFormat reports whether a JSON object has the field "workflow", which no Problem has.
func isWfFormat(text []byte) bool {
	var top struct{ Workflow *struct{} }
	return json.Unmarshal(text, &top) == nil && top.Workflow != nil
}

// readWfFormat adds a cluster, since the format says nothing of one.
func (c *config) readWfFormat(src *source, text []byte) (workflow.Problem, lists.Reading, error) {
	reading := lists.Reading{Form: "a recorded workflow in WfFormat"}
	p, err := instance.ReadWfFormat(bytes.NewReader(text))
	if err != nil {
		return p, reading, src.named(err)
	}

	options := c.lists
	if !c.isSet("nodes") {
		options.Cluster.Slots = cmp.Or(options.Cluster.Slots, 4)
	}
	if !options.Cluster.IsSet() {
		options.Cluster.Speeds = []float64{1, 1.5, 2, 3}
	}
	err = lists.AddWorkflowNodes(&p, options, &reading)
	return p, reading, err
}

func (c *config) readWorkflowTimes(src *source) (workflow.Problem, lists.Reading, error) {
	var p workflow.Problem
	matrix, reading, err := c.readTimes(src)
	if err != nil {
		return p, reading, err
	}
	if matrix.Nodes == nil {
		return p, reading, fmt.Errorf("%s has no header, want one such as task,duration,after; "+
			"a benchmark's instance must be a file with a suffix, such as .jsp", src.name())
	}
	batch, err := schedule.FromMatrix(matrix.Times, cmp.Or(reading.Unit, time.Second))
	if err != nil {
		return p, reading, src.named(err)
	}

	for _, name := range matrix.Nodes {
		p.Nodes = append(p.Nodes, workflow.Node{Name: name, Slots: c.lists.Cluster.Slots})
	}
	for _, t := range batch.Tasks {
		p.Tasks = append(p.Tasks, workflow.Task{Times: t.Times})
	}
	for i, name := range matrix.Tasks {
		p.Tasks[i].Name = name
	}
	if reading.Unit == 0 {
		reading.Form += " in seconds"
	}
	return p, reading, nil
}

func (c *config) readInstance() (workflow.Problem, lists.Reading, error) {
	reading := lists.Reading{Form: "a benchmark's instance, whose unit of time is taken for a second"}
	p, err := instance.ReadFile(c.file)
	if err != nil {
		return p, reading, fmt.Errorf("%s is no .csv and no list of tasks, so it is read as a benchmark's %w", c.file, err)
	}

	// A script may pass these for a whole set of files, of which only some are in WfFormat.
	if unused := c.given([]string{"speeds", "slots", "bandwidth"}); len(unused) > 0 {
		reading.Notes = []string{"flags not used, since the file has its own resources: " + strings.Join(unused, ", ")}
	}
	return p, reading, c.refuse("a benchmark's instance, with resources of its own", "nodes", "capacity", "shared")
}
