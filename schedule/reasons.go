package schedule

// explain gives each task that is left out its reason, in a plan that holds so much.
func (c checker) explain(unplaced []Unplaced, held holdings) {
	now, alone := roomIndex{c.problem, held, map[string][]int64{}}, roomIndex{c.problem, nil, map[string][]int64{}}
	for k := range unplaced {
		switch u := &unplaced[k]; {
		case c.fitsSomewhere(u.Task, now):
			u.Reason = Omitted
		case c.fitsSomewhere(u.Task, alone):
			u.Reason = CrowdedOut
		default:
			u.Reason = FitsNowhere
		}
	}
}

func (c checker) fitsSomewhere(i int, room roomIndex) bool {
	type demand struct {
		amount int64
		left   []int64
	}
	var demands []demand
	for resource, amount := range c.problem.Tasks[i].Demand {
		demands = append(demands, demand{amount, room.of(resource)})
	}
nodes:
	for j := range c.problem.Nodes {
		for _, d := range demands {
			if d.amount > d.left[j] {
				continue nodes
			}
		}
		if _, refused, _ := c.try(i, j, room.held); refused == accepted {
			return true
		}
	}
	return false
}

// A roomIndex lists what all nodes have left of a resource, once a task asks for it. It spares
// each task that is left out a look into the maps of every full node.
type roomIndex struct {
	problem *Problem
	held    holdings
	left    map[string][]int64
}

func (r roomIndex) of(resource string) []int64 {
	left, listed := r.left[resource]
	if !listed {
		left = make([]int64, len(r.problem.Nodes))
		for j := range left {
			left[j] = r.held.left(&r.problem.Nodes[j], j, resource)
		}
		r.left[resource] = left
	}
	return left
}
