package place

import (
	"errors"
	"fmt"
	"slices"

	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/place/internal/model"
)

// An index is a valid problem's names and selectors, turned into numbers. The check of a plan and the search for one
// both rest on it, and have no other code in common.
type index struct {
	nodes                map[string]int // by name
	taskNames, nodeNames []string
	current, pin         []int // by task: a node, or -1 for none

	resources  []string       // the names of the resources that tasks demand
	resourceOf map[string]int // the other way round
	needs      []model.Need   // the needs of all tasks, one task after another
	needsStart []int          // by task: where its needs begin. One more entry marks the end
	held       []float64      // by node: the sum of its tasks' demands, to rule out overflow
	moveSize   int64          // the sum for the tasks that have a current node, likewise

	members    [][]member         // by rule, each in the order of the tasks
	partitions []*model.Partition // by rule
}

// mostHeld is the most that the tasks on one node may demand in all, and the most that move sizes may add up to, so
// that sums fit an int64.
const mostHeld = 1 << 61

func newIndex(p *Problem) *index {
	const usualNeeds = 2 // of a task: processors and memory

	tasks, nodes := len(p.Tasks), len(p.Nodes)
	return &index{
		nodes:      make(map[string]int, nodes),
		taskNames:  make([]string, tasks),
		nodeNames:  make([]string, nodes),
		current:    make([]int, tasks),
		pin:        make([]int, tasks),
		resourceOf: map[string]int{},
		needs:      make([]model.Need, 0, usualNeeds*tasks),
		needsStart: make([]int, tasks+1),
		held:       make([]float64, nodes),
	}
}

// demand returns a task's needs, in the order of the resources.
func (x *index) demand(task int) []model.Need {
	return x.needs[x.needsStart[task]:x.needsStart[task+1]]
}

// isNew reports whether a task has no current node.
func (x *index) isNew(task int) bool { return x.current[task] == items.None }

// addTask enters the next task, and checks what it says of resources and nodes.
func (x *index) addTask(p *Problem, i int) error {
	t := &p.Tasks[i]
	x.taskNames[i] = t.Name
	if inRange := x.addDemand(t.Demand); !inRange {
		return checkAmounts("Demand", t.Demand)
	}
	x.needsStart[i+1] = len(x.needs)

	if err := x.addCurrent(p, i); err != nil {
		return err
	}

	switch t.Pin {
	case "":
		x.pin[i] = items.None
	case t.Current:
		x.pin[i] = x.current[i]
	default:
		x.pin[i] = x.nodes[t.Pin]
		return items.CheckPin(t.Pin, x.nodes)
	}
	return nil
}

// addCurrent enters and checks a task's current node.
func (x *index) addCurrent(p *Problem, i int) error {
	t := &p.Tasks[i]
	if t.Current == "" {
		x.current[i] = items.None
		if len(t.CurrentDevices) > 0 {
			return errors.New("it has CurrentDevices and no Current, want both or neither")
		}
		return nil
	}

	j, known := x.nodes[t.Current]
	if !known {
		return fmt.Errorf("its Current is %q, want the name of a node, or \"\" if that has left", t.Current)
	}
	x.current[i] = j
	for _, need := range x.demand(i) {
		x.held[j] += float64(need.Amount)
	}
	if x.held[j] > mostHeld {
		return fmt.Errorf("the tasks on %q demand over 2⁶¹ in all, want at most that", t.Current)
	}
	x.moveSize += t.MoveSize
	if x.moveSize > mostHeld {
		return errors.New("its MoveSize takes the sum for all tasks past 2⁶¹, want at most that")
	}
	return checkCards("CurrentDevices", t.CurrentDevices, t, &p.Nodes[j])
}

// addDemand appends a task's needs, and reports whether the amounts are in range.
func (x *index) addDemand(demand map[string]int64) bool {
	if added := x.addUsualDemand(demand); added {
		return true
	}

	first := len(x.needs)
	var unknown []string
	for name, amount := range demand {
		if amount < 0 || amount > mostAmount {
			return false
		}
		if amount == 0 {
			continue
		}
		if r, known := x.resourceOf[name]; known {
			x.needs = append(x.needs, model.Need{Resource: r, Amount: amount})
		} else {
			unknown = append(unknown, name)
		}
	}

	// New resources are numbered by name, so that a map's order changes no plan.
	slices.Sort(unknown)
	for _, name := range unknown {
		r := len(x.resources)
		x.resources = append(x.resources, name)
		x.resourceOf[name] = r
		x.needs = append(x.needs, model.Need{Resource: r, Amount: demand[name]})
	}
	slices.SortFunc(x.needs[first:], func(a, b model.Need) int { return a.Resource - b.Resource })
	return true
}

// addUsualDemand is the fast path of addDemand: to look a few known resources up is quicker than to go through the map.
// Unless that finds the whole demand, with all amounts above 0 and in range, it adds nothing and returns false.
func (x *index) addUsualDemand(demand map[string]int64) bool {
	const mostMisses = 2 // the look-ups that may find nothing before the map is the quicker way
	if len(x.resources) > len(demand)+mostMisses {
		return false
	}

	first := len(x.needs)
	for r, name := range x.resources {
		if amount := demand[name]; amount > 0 && amount <= mostAmount {
			x.needs = append(x.needs, model.Need{Resource: r, Amount: amount})
		}
	}
	if len(x.needs)-first != len(demand) {
		x.needs = x.needs[:first]
		return false
	}
	return true
}
