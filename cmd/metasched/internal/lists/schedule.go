package lists

import (
	"fmt"
	"maps"

	"github.com/metasched/metasched/schedule"
)

// Schedule reads a list of independent tasks.
func Schedule(file File, options Options) (schedule.Problem, Reading, error) {
	in, err := read(file, forSolve, options)
	if err != nil {
		return schedule.Problem{}, Reading{}, err
	}
	if len(in.nodes) == 0 {
		return schedule.Problem{}, Reading{},
			fmt.Errorf("%s is a list of tasks, so it needs -nodes: a count, or a file that lists them", file.Name)
	}
	if err := in.checkNodeNames(); err != nil {
		return schedule.Problem{}, Reading{}, err
	}

	p := schedule.Problem{Tasks: make([]schedule.Task, len(in.tasks)), Nodes: scheduleNodes(in.nodes, in.scales)}
	for i, t := range in.tasks {
		p.Tasks[i] = schedule.Task{
			Name:     t.name,
			Kind:     t.kind,
			Duration: t.duration,
			Priority: t.priority,
			Demand:   in.scales.demand(t.demands),
			Pin:      t.pin,
		}
	}
	if in.table.has(priorityField) {
		in.notef("priority does not order the tasks: if capacity is short, those with the lowest numbers are left out")
	}
	if len(in.scales) > 0 {
		in.notef("solve holds each demand for the whole plan; metasched workflow holds it only while the task runs")
	}
	return p, in.Reading, nil
}

// AddScheduleNodes gives the nodes of the options to a problem that has none.
func AddScheduleNodes(p *schedule.Problem, options Options, reading *Reading) error {
	demanded := map[string]int64{}
	for _, t := range p.Tasks {
		maps.Copy(demanded, t.Demand)
	}
	nodes, s, err := options.nodesFor(forSolve, demanded, reading)
	p.Nodes = scheduleNodes(nodes, s)
	return err
}

func scheduleNodes(nodes []node, s scales) []schedule.Node {
	converted := make([]schedule.Node, len(nodes))
	for j, n := range nodes {
		converted[j] = schedule.Node{
			Name:     n.name,
			Speed:    n.speed,
			Slots:    n.slots,
			Kinds:    n.kinds,
			Closed:   n.closed || n.drain,
			Capacity: s.capacity(n.capacities),
		}
	}
	return converted
}
