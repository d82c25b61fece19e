package schedule

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// thresholds is a variable so that tests can lower it.
var thresholds = model.DefaultThresholds()

// compile turns a valid problem into the model that plans are found on. The slots of a previous
// plan, which may be nil, stay available.
func compile(p *Problem, previous []location, c clock.Clock) (*model.Model, error) {
	spec := model.Spec{
		Tasks:      len(p.Tasks),
		Resources:  compileResources(p),
		Thresholds: thresholds,
		Time:       p.Time,
		Makespan:   p.Objective.makespanWeight(),
		Response:   p.Objective.Response,
		Risk:       p.Objective.Risk,
		Cost:       p.Objective.Cost,
	}
	nodes, kinds := compileNodes(p, &spec)
	for i := range p.Tasks {
		compileTask(&p.Tasks[i], i, nodes, kinds, &spec)
	}
	includeSlots(spec.Slots, previous)

	m, err := model.New(spec, c)
	if bad, ok := errors.AsType[*model.PairError](err); ok {
		return nil, p.invalidPair(bad.Task, bad.Node, bad.Cause)
	}
	return m, err
}

// compileNodes returns the index of each node's name, and numbers the kinds that nodes list from 1.
func compileNodes(p *Problem, spec *model.Spec) (nodes, kinds map[string]int) {
	nodes = make(map[string]int)
	kinds = make(map[string]int)
	spec.Nodes = make([]model.Node, len(p.Nodes))
	spec.Slots = make([]model.Slots, len(p.Nodes))
	for j := range p.Nodes {
		node := &p.Nodes[j]
		if node.Name != "" {
			nodes[node.Name] = j
		}
		spec.Slots[j] = model.NewSlots(node.slots(), node.FreeAt, len(p.Tasks))
		spec.Nodes[j] = model.Node{Timing: node.timing(), Closed: node.Closed}
		for _, kind := range node.Kinds {
			if _, known := kinds[kind]; !known {
				kinds[kind] = len(kinds) + 1
			}
			spec.Nodes[j].Kinds = append(spec.Nodes[j].Kinds, kinds[kind])
		}
	}
	return nodes, kinds
}

// includeSlots gives a rank to each location's slot that has none.
func includeSlots(slots []model.Slots, locations []location) {
	unranked := make(map[int][]int)
	for _, at := range locations {
		if at.node != none && slots[at.node].Rank(at.slot) == none {
			unranked[at.node] = append(unranked[at.node], at.slot)
		}
	}
	for j, numbers := range unranked {
		slots[j] = slots[j].Including(numbers)
	}
}

func compileTask(task *Task, i int, nodes, kinds map[string]int, spec *model.Spec) {
	if len(task.Times) > 0 {
		spec.Times.Set(i, spec.Tasks, task.Times)
	} else if task.Duration > 0 {
		spec.Duration.Set(i, spec.Tasks, task.Duration)
	}
	if task.Priority != 0 {
		spec.Priority.Set(i, spec.Tasks, task.Priority)
	}
	if kind, listed := kinds[task.Kind]; listed {
		spec.Kind.Set(i, spec.Tasks, kind)
	}
	if task.Pin != "" {
		spec.Pin.Set(i, spec.Tasks, model.Pin{Set: true, Node: nodes[task.Pin]})
	}
	if task.Input.Size > 0 {
		input := model.Input{Bytes: task.Input.Size}
		for _, name := range task.Input.Nodes {
			if j, known := nodes[name]; known {
				input.Holders = append(input.Holders, j)
			}
		}
		spec.Input.Set(i, spec.Tasks, input)
	}
}

// compileResources numbers the resources that some task demands.
func compileResources(p *Problem) model.Resources {
	var r model.Resources
	var names []string
	number := make(map[string]int)
	for i := range p.Tasks {
		demand := p.Tasks[i].Demand
		if len(demand) == 0 {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(demand)) {
			if demand[name] == 0 {
				continue
			}
			if _, known := number[name]; !known {
				number[name] = len(names)
				names = append(names, name)
			}
			need := model.Need{Resource: number[name], Amount: demand[name]}
			r.Needs.Set(i, len(p.Tasks), append(r.Needs.At(i), need))
		}
	}

	r.Count = len(names)
	r.Room.Resources = len(names)
	for j := range p.Nodes {
		for _, name := range names {
			r.Room.Left = append(r.Room.Left, p.Nodes[j].Capacity[name]-p.Nodes[j].Used[name])
		}
	}
	return r
}

func (o *Objective) makespanWeight() float64 { return *cmp.Or(o.Makespan, new(1.0)) }

func (n *Node) slots() int { return max(n.Slots, 1) }

func (n *Node) timing() timing.Node { return timing.NewNode(n.Speed, n.Bandwidth, n.Failures, n.Link) }
