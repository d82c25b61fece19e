package lists

import (
	"errors"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/workflow"
)

var errNoNodes = errors.New("-slots or -capacity describes each node, so it needs -nodes")

// Workflow reads a list of tasks that wait for each other, or a table of their times on each node. Without nodes, any
// number of tasks may run at once.
func Workflow(file File, options Options) (workflow.Problem, Reading, error) {
	in, err := read(file, forWorkflow, options)
	if err != nil {
		return workflow.Problem{}, Reading{}, err
	}
	for _, c := range in.table.all(timeOnNodeField) {
		in.nodes = append(in.nodes, node{name: c.heading, nodeRow: &nodeRow{slots: options.Cluster.Slots}})
	}
	if len(in.nodes) == 0 && options.Cluster.describesEachNode() {
		return workflow.Problem{}, Reading{}, errNoNodes
	}
	if err := in.checkNodeNames(); err != nil {
		return workflow.Problem{}, Reading{}, err
	}
	if err := in.checkKinds(); err != nil {
		return workflow.Problem{}, Reading{}, err
	}
	parents, err := in.parents()
	if err != nil {
		return workflow.Problem{}, Reading{}, err
	}

	p := workflow.Problem{
		Tasks:  make([]workflow.Task, len(in.tasks)),
		Nodes:  workflowNodes(in.nodes, in.scales, options.Cluster.Bandwidth),
		Shared: in.scales.capacity(options.Shared.list),
	}
	for i := range in.tasks {
		p.Tasks[i] = in.workflowTask(i, parents[i])
	}
	in.noteIdleResources(options, p.Nodes)
	return p, in.Reading, nil
}

// checkKinds refuses a task of a kind that no node accepts.
func (in *input) checkKinds() error {
	accepted := map[string]bool{}
	for _, n := range in.nodes {
		if len(n.kinds) == 0 {
			return nil // it accepts all
		}
		for _, kind := range n.kinds {
			accepted[kind] = true
		}
	}
	for _, t := range in.tasks {
		if len(accepted) > 0 && !accepted[t.kind] {
			return in.table.errorf(t.line, "no node accepts the kind %q, want a column \"kind\" with one of %s",
				t.kind, brief(slices.Sorted(maps.Keys(accepted)), ", "))
		}
	}
	return nil
}

func (in *input) workflowTask(i int, parents []int) workflow.Task {
	t := in.tasks[i]
	converted := workflow.Task{
		Name:      t.name,
		Kind:      t.kind,
		Duration:  t.duration,
		Times:     t.times,
		Demand:    in.scales.demand(t.demands),
		Due:       t.due,
		DueWeight: t.weight,
		Deadline:  t.deadline,
		Pin:       t.pin,
	}
	if t.release != nil {
		converted.Release = max(*t.release, 0)
	}
	for _, parent := range parents {
		converted.After = append(converted.After, workflow.Dependency{Task: in.tasks[parent].name})
	}
	return converted
}

// noteIdleResources points out resources that limit less than the user may think.
func (in *input) noteIdleResources(options Options, nodes []workflow.Node) {
	for _, a := range options.Shared.list {
		if _, demanded := in.scales[a.resource]; !demanded {
			in.notef("-shared has %s, which no task demands", a.resource)
		}
	}
	hasCapacity := slices.ContainsFunc(nodes, func(n workflow.Node) bool { return len(n.Capacity) > 0 })
	hasSlots := slices.ContainsFunc(nodes, func(n workflow.Node) bool { return n.Slots > 0 })
	if hasCapacity && !hasSlots {
		in.notef("each node runs one task at a time, whatever its capacity; -slots or a column \"slots\" allows more")
	}
}

// AddWorkflowNodes gives the nodes of the options to a problem that has none.
func AddWorkflowNodes(p *workflow.Problem, options Options, reading *Reading) error {
	if !options.Cluster.IsSet() && options.Cluster.describesEachNode() {
		return errNoNodes
	}
	demanded := map[string]int64{}
	for _, t := range p.Tasks {
		maps.Copy(demanded, t.Demand)
		for _, mode := range t.Modes {
			maps.Copy(demanded, mode.Demand)
		}
	}
	nodes, s, err := options.nodesFor(forWorkflow, demanded, reading)
	p.Nodes = workflowNodes(nodes, s, options.Cluster.Bandwidth)
	return err
}

func workflowNodes(nodes []node, s scales, bandwidth float64) []workflow.Node {
	var converted []workflow.Node
	for _, n := range nodes {
		converted = append(converted, workflow.Node{
			Name:      n.name,
			Speed:     n.speed,
			Slots:     n.slots,
			Kinds:     n.kinds,
			Closed:    n.closed || n.drain,
			Capacity:  s.capacity(n.capacities),
			Bandwidth: bandwidth,
		})
	}
	return converted
}
