package schedule

import (
	"fmt"
	"maps"
	"slices"
)

// demands is the problem's resources, numbered. A table of room holds what is left
// of resource r on node j at j·resources + r.
type demands struct {
	resources int
	names     []string
	needs     [][]need // of each task
	room      []int64  // before any task is placed; below 0 on a node that is over capacity
}

type need struct {
	resource int
	amount   int64 // above 0
}

func newDemands(p Problem) demands {
	d := demands{needs: make([][]need, len(p.Tasks))}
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
			if _, ok := number[name]; !ok {
				number[name] = len(d.names)
				d.names = append(d.names, name)
			}
			d.needs[i] = append(d.needs[i], need{number[name], demand[name]})
		}
	}
	d.resources = len(d.names)
	for j := range p.Nodes {
		for _, name := range d.names {
			d.room = append(d.room, p.Nodes[j].Capacity[name]-p.Nodes[j].Used[name])
		}
	}
	return d
}

// fits reports whether node j has room for task i.
func (d *demands) fits(room []int64, i, j int) bool {
	for _, n := range d.needs[i] {
		if n.amount > room[j*d.resources+n.resource] {
			return false
		}
	}
	return true
}

// shortage says what node j lacks for task i, which does not fit.
func (d *demands) shortage(room []int64, i, j int) string {
	left := room[j*d.resources:]
	n := d.needs[i][slices.IndexFunc(d.needs[i], func(n need) bool { return n.amount > left[n.resource] })]
	return fmt.Sprintf("the task demands %d of %q, and %d of the node's capacity is left", n.amount, d.names[n.resource], max(left[n.resource], 0))
}

// take gives task i its room on node j.
func (d *demands) take(room []int64, i, j int) {
	for _, n := range d.needs[i] {
		room[j*d.resources+n.resource] -= n.amount
	}
}

// give undoes take.
func (d *demands) give(room []int64, i, j int) {
	for _, n := range d.needs[i] {
		room[j*d.resources+n.resource] += n.amount
	}
}

// appetites returns how large each task's demand is: the sum of its shares of the
// room that all nodes have of each resource.
func (d *demands) appetites() []float64 {
	total := make([]float64, d.resources)
	for at, room := range d.room {
		total[at%d.resources] += float64(max(room, 0))
	}
	appetite := make([]float64, len(d.needs))
	for i, needs := range d.needs {
		for _, n := range needs {
			appetite[i] += float64(n.amount) / max(total[n.resource], 1)
		}
	}
	return appetite
}
