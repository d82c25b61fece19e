package lists

import (
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/place"
)

// Place reads a list of services. With a capacity but no nodes, there are as many equal nodes as tasks.
func Place(file File, options Options) (place.Problem, Reading, error) {
	asNeeded := !options.Cluster.IsSet()
	if asNeeded && options.Cluster.Capacity.IsSet() {
		options.Cluster.Count = 1
	}
	in, err := read(file, forPlace, options)
	if err != nil {
		return place.Problem{}, Reading{}, err
	}
	if len(in.nodes) == 0 {
		return place.Problem{}, Reading{}, fmt.Errorf("%s is a list of tasks, so it needs -nodes or -capacity", file.Name)
	}
	if asNeeded {
		options.Cluster.Count = min(len(in.tasks), MaxNodes)
		in.nodes = options.Cluster.unlistedNodes()
	}
	p, err := in.placeProblem()
	return p, in.Reading, err
}

func (in *input) placeProblem() (p place.Problem, err error) {
	if err := in.checkNodeNames(); err != nil {
		return p, err
	}
	if len(in.scales) == 0 {
		in.notef("no task demands anything, so one node holds any number of them; head a column cpu, or demand:NAME")
	}
	if in.table.has(priorityField) {
		in.notef("if not all tasks fit, those with the lowest numbers for priority are left out")
	}
	delete(in.scales, gpu) // which is counted in cards

	p.Nodes, err = placeNodes(in.nodes, in.scales)
	if err != nil {
		return p, err
	}
	keys := labelKeys(in.nodes)
	p.Tasks = make([]place.Task, len(in.tasks))
	for i, t := range in.tasks {
		p.Tasks[i], err = in.placeTask(t, keys)
		if err != nil {
			return p, err
		}
	}
	if err := in.dealCurrentCards(p); err != nil {
		return p, err
	}
	p.Rules, err = in.rules(keys)
	return p, err
}

// placeTask takes the keys of the nodes' labels.
func (in *input) placeTask(t task, keys map[string]bool) (place.Task, error) {
	devices, err := deviceDemand(t.demands)
	if err != nil {
		return place.Task{}, err
	}
	converted := place.Task{
		Name:     t.name,
		Demand:   in.scales.demand(t.demands),
		Devices:  devices,
		Priority: t.priority,
		Value:    t.weight,
		Current:  t.current,
		Pin:      t.pin,
	}
	if in.table.has(apartField) || in.table.has(spreadField) {
		converted.Labels = map[string]string{groupLabel: t.group}
	}

	for _, key := range slices.Sorted(maps.Keys(t.labels)) {
		if !keys[key] {
			return converted, in.table.errorf(t.line, "the task asks for a node with the label %q, which no node has", key)
		}
		requirement := place.Requirement{Key: key}
		if value := t.labels[key]; value != "" {
			requirement.Values = []string{value}
		}
		converted.Selector = append(converted.Selector, requirement)
	}
	return converted, nil
}

func labelKeys(nodes []node) map[string]bool {
	keys := map[string]bool{}
	for _, n := range nodes {
		for key := range n.labels {
			keys[key] = true
		}
	}
	return keys
}

// AddPlaceNodes gives the nodes of the options to a problem that has none.
func AddPlaceNodes(p *place.Problem, options Options, reading *Reading) error {
	if !options.Cluster.IsSet() {
		options.Cluster.Count = min(len(p.Tasks), MaxNodes)
	}
	demanded := map[string]int64{}
	for _, t := range p.Tasks {
		maps.Copy(demanded, t.Demand)
	}
	nodes, s, err := options.nodesFor(forPlace, demanded, reading)
	if err != nil {
		return err
	}
	p.Nodes, err = placeNodes(nodes, s)
	return err
}

func placeNodes(nodes []node, s scales) ([]place.Node, error) {
	converted := make([]place.Node, len(nodes))
	for j, n := range nodes {
		cards, err := devices(n.capacities)
		if err != nil {
			return nil, err
		}
		converted[j] = place.Node{
			Name:     n.name,
			Capacity: s.capacity(n.capacities),
			Labels:   n.labels,
			Devices:  cards,
			Cost:     n.cost,
			Closed:   n.closed,
			Drain:    n.drain,
		}
	}
	return converted, nil
}
