package schedule

import "slices"

// explain gives each task that is left out its reason. used is what the plan's tasks hold.
func (c checker) explain(unplaced []Unplaced, used usage) {
	inPlan := newRoomIndex(c.problem, used)
	alone := newRoomIndex(c.problem, nil)
	for k := range unplaced {
		u := &unplaced[k]
		switch {
		case c.fitsSomewhere(u.Task, inPlan):
			u.Reason = Omitted
		case c.fitsSomewhere(u.Task, alone):
			u.Reason = CrowdedOut
		default:
			u.Reason = FitsNowhere
		}
	}
}

// fitsSomewhere reports whether some node with the given room could take task i.
func (c checker) fitsSomewhere(i int, room roomIndex) bool {
	type demand struct {
		amount int64
		left   []int64 // by node
	}
	var demands []demand
	for resource, amount := range c.problem.Tasks[i].Demand {
		demands = append(demands, demand{amount: amount, left: room.of(resource)})
	}

	for j := range c.problem.Nodes {
		full := slices.ContainsFunc(demands, func(d demand) bool { return d.amount > d.left[j] })
		if full {
			continue
		}
		if _, violated, _ := c.try(i, j, room.used); violated == noViolation {
			return true
		}
	}
	return false
}

// A roomIndex lists what all nodes have left of a resource, once a task asks for it. It spares
// each task that is left out a look into the maps of every full node.
type roomIndex struct {
	problem *Problem
	used    usage
	left    map[string][]int64
}

func newRoomIndex(p *Problem, used usage) roomIndex {
	return roomIndex{problem: p, used: used, left: make(map[string][]int64)}
}

// of returns what each node has left of a resource.
func (r roomIndex) of(resource string) []int64 {
	left, listed := r.left[resource]
	if !listed {
		left = make([]int64, len(r.problem.Nodes))
		for j := range left {
			left[j] = r.used.left(&r.problem.Nodes[j], j, resource)
		}
		r.left[resource] = left
	}
	return left
}
