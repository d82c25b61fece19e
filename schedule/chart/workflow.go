package chart

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/workflow"
)

// mostOwnLanes is the most tasks that a project without nodes may have for each to get a lane of its own.
const mostOwnLanes = 60

// FromWorkflow returns the timeline of a plan for a workflow, or of what happened in [workflow.Run].
//
// It has a row for each node, and then one for each shared resource that has breaks. Its bars are the tasks that are
// not left out, in their order, and then the set-ups. A set-up ends when the task that needs it starts. The tasks of a
// project without nodes share one row, in which up to 60 get a lane each, and more are packed.
//
// It is an error if the problem is invalid, or if the plan has other tasks, nodes, slots or modes.
func FromWorkflow(p workflow.Problem, plan workflow.Plan) (Timeline, error) {
	if err := p.Validate(); err != nil {
		return Timeline{}, err
	}
	if err := matchWorkflow(&p, &plan); err != nil {
		return Timeline{}, mismatch(err)
	}

	c := workflowConverter{problem: &p, plan: &plan, resourceRows: map[string]int{}, barOf: map[int]int{}}
	c.timeline.Now = p.Now
	c.addRows()
	for at := range plan.Placements() {
		c.addTask(at)
	}
	c.linkTasks()
	c.addSetups()
	for _, i := range plan.Unplaced {
		c.timeline.LeftOut = append(c.timeline.LeftOut, nameOr(p.Tasks[i].Name, "task", i))
	}
	return c.timeline, nil
}

// A workflowConverter builds the timeline of a plan that belongs to its problem.
type workflowConverter struct {
	problem  *workflow.Problem
	plan     *workflow.Plan
	timeline Timeline

	resourceRows map[string]int // by shared resource, if that has breaks
	barOf        map[int]int    // by task, unless that is left out
}

func (c *workflowConverter) addRows() {
	p, t := c.problem, &c.timeline
	for j := range p.Nodes {
		node := &p.Nodes[j]
		t.Rows = append(t.Rows, Row{Name: nameOr(node.Name, "node", j), Breaks: slices.Clone(node.Unavailable)})
	}
	if len(p.Nodes) == 0 {
		t.Rows = append(t.Rows, Row{Name: "tasks"})
	}

	for _, resource := range slices.Sorted(maps.Keys(p.Unavailable)) {
		if breaks := p.Unavailable[resource]; len(breaks) > 0 {
			c.resourceRows[resource] = len(t.Rows)
			t.Rows = append(t.Rows, Row{Name: resource, Breaks: slices.Clone(breaks)})
		}
	}
}

func (c *workflowConverter) addTask(at schedule.Placement) {
	p, t := c.problem, &c.timeline
	task := &p.Tasks[at.Task]
	b := taskAt(at, task.Name, task.Kind)
	if len(p.Nodes) == 0 {
		b.Row = 0
		b.Slot = 0
		if len(p.Tasks) <= mostOwnLanes {
			b.Slot = at.Task
		}
	}

	b.Due = clone(task.Due)
	b.Deadline = clone(task.Deadline)
	if task.Pausable {
		b.PausedBy = c.rowsWithBreaks(at.Task, b.Row)
	}
	if len(task.Modes) > 0 {
		b.Note = joinNotes(b.Note, fmt.Sprint("mode: ", c.plan.Modes[at.Task]))
	}
	if task.Begun != nil {
		b.Begun = true
		t.Now = max(t.Now, task.Begun.Start) // as the planners count it
	}

	c.barOf[at.Task] = len(t.Bars)
	t.Bars = append(t.Bars, b)
}

func clone(t *time.Duration) *time.Duration {
	if t == nil {
		return nil
	}
	return new(*t)
}

func joinNotes(first, second string) string {
	if first == "" {
		return second
	}
	return first + ", " + second
}

// rowsWithBreaks lists the rows whose breaks stop task i: its own row, and the rows of the resources that it demands.
func (c *workflowConverter) rowsWithBreaks(i, own int) []int {
	task := &c.problem.Tasks[i]
	demand := map[string]int64{}
	maps.Copy(demand, task.Demand)
	if len(task.Modes) > 0 {
		maps.Copy(demand, task.Modes[c.plan.Modes[i]].Demand)
	}

	var rows []int
	if len(c.timeline.Rows[own].Breaks) > 0 {
		rows = append(rows, own)
	}
	for resource, amount := range demand {
		if r, hasBreaks := c.resourceRows[resource]; hasBreaks && amount > 0 {
			rows = append(rows, r)
		}
	}
	slices.Sort(rows)
	return rows
}

// linkTasks enters the dependencies and the critical path.
func (c *workflowConverter) linkTasks() {
	tasks, bars := c.problem.Tasks, c.timeline.Bars
	barNamed := map[string]int{}
	for i, bar := range c.barOf {
		barNamed[tasks[i].Name] = bar
	}
	for i, bar := range c.barOf {
		for _, dependency := range tasks[i].After {
			if parent, drawn := barNamed[dependency.Task]; drawn {
				bars[bar].After = append(bars[bar].After, parent)
			}
		}
	}

	for _, i := range c.plan.CriticalPath {
		if bar, drawn := c.barOf[i]; drawn {
			bars[bar].Critical = true
		}
	}
}

// A changeover is a change between two kinds of task on a node.
type changeover struct {
	node     int
	from, to string
}

// A slotState is the kind of task that a slot is set up for, if any, and since when it is free.
type slotState struct {
	kind *string
	free time.Duration
}

// addSetups adds a bar before each task that needs a set-up.
func (c *workflowConverter) addSetups() {
	p := c.problem
	durations := map[changeover]time.Duration{}
	for j := range p.Nodes {
		for _, s := range p.Nodes[j].Setups {
			durations[changeover{node: j, from: s.From, to: s.To}] = s.Duration
		}
	}
	if len(durations) == 0 {
		return
	}

	type slotID struct{ node, slot int }
	states := map[slotID]slotState{}
	byStart := func(a, b schedule.Placement) int { return cmp.Compare(a.Start, b.Start) }
	for _, at := range slices.SortedStableFunc(c.plan.Placements(), byStart) {
		if at.Start == at.Finish {
			continue // a milestone needs no set-up, and leaves the slot as it is
		}
		id := slotID{node: at.Node, slot: at.Slot}
		state, used := states[id]
		if !used {
			state.kind = p.Nodes[at.Node].InitialKind
		}

		kind := &p.Tasks[at.Task].Kind
		if state.kind != nil {
			change := changeover{node: at.Node, from: *state.kind, to: *kind}
			// A task that has really run may have started sooner than its set-up allows.
			c.addSetup(change, at, min(durations[change], at.Start-state.free))
		}
		if at.Finish >= state.free {
			states[id] = slotState{kind: kind, free: at.Finish}
		}
	}
}

func (c *workflowConverter) addSetup(change changeover, before schedule.Placement, duration time.Duration) {
	if duration <= 0 {
		return
	}
	c.timeline.Bars = append(c.timeline.Bars, Bar{
		Activity: Setup,
		Note:     fmt.Sprintf("%q to %q", change.from, change.to),
		Row:      before.Node,
		Slot:     before.Slot,
		Start:    before.Start - duration,
		Finish:   before.Start,
	})
}

func matchWorkflow(p *workflow.Problem, plan *workflow.Plan) error {
	tasks := len(p.Tasks)
	err := cmp.Or(
		checkLengths(tasks, plan.Assignment, plan.Slots, plan.Start, plan.Finish),
		checkNames("task", plan.TaskNames, tasks, func(i int) string { return p.Tasks[i].Name }),
		checkNames("node", plan.NodeNames, len(p.Nodes), func(j int) string { return p.Nodes[j].Name }),
		checkIndices("its CriticalPath", "tasks", tasks, plan.CriticalPath...),
		checkIndices("its Unplaced", "tasks", tasks, plan.Unplaced...),
	)
	if err != nil {
		return err
	}
	if !slices.IsSorted(plan.Unplaced) {
		return errors.New("its Unplaced is out of order")
	}

	for at := range plan.Placements() {
		if err := matchTask(p, plan, at); err != nil {
			return err
		}
	}
	return nil
}

func matchTask(p *workflow.Problem, plan *workflow.Plan, at schedule.Placement) error {
	if modes := len(p.Tasks[at.Task].Modes); modes > 0 {
		if err := checkLength("Modes", plan.Modes, len(p.Tasks)); err != nil {
			return err
		}
		field := fmt.Sprintf("for task %d, its Modes", at.Task)
		if err := checkIndices(field, "modes", modes, plan.Modes[at.Task]); err != nil {
			return err
		}
	}

	if len(p.Nodes) == 0 && at.Node < 0 {
		return checkTimes(at)
	}
	return checkPlacement(at, len(p.Nodes), func(j int) int { return p.Nodes[j].Slots })
}
