package greedy

import "github.com/metasched/metasched/schedule/internal/model"

// A choice returns the node for a task, or none if no node can take it.
type choice func(p *partial, task int) (node int)

// soonest chooses the node on which the task would finish first.
func (p *partial) soonest(i int) int { return p.soonestIn(p.room, i) }

// soonestIn is soonest if the nodes had the given room. A tie goes to the node with fewer tasks.
func (p *partial) soonestIn(room model.Room, i int) int {
	p.model.Fill(p.row, i)
	node, finish, needs := none, infinity, p.model.Needs(i)
	for j, t := range p.row.Times {
		at := p.free[j] + t
		if (at < finish || at == finish && node != none && p.count[j] < p.count[node]) && room.Fits(j, needs) {
			node, finish = j, at
		}
	}
	return node
}

// firstFree chooses the node that has a slot free first. A tie goes to the node with fewer tasks.
func (p *partial) firstFree(i int) int {
	node := none
	for j, free := range p.free {
		if node == none || free < p.free[node] || free == p.free[node] && p.count[j] < p.count[node] {
			if p.time(i, j) < infinity {
				node = j
			}
		}
	}
	return node
}

// cheapest chooses the node on which the task adds least to the objective. A finish within
// the makespan so far is charged a share too, for the tasks that are still to come.
func (p *partial) cheapest(i int) int {
	m := p.model
	m.Fill(p.row, i)
	node, least, needs := none, infinity, m.Needs(i)
	perFinish := m.Response + m.Makespan/float64(m.Tasks)
	for j, t := range p.row.Times {
		if at := p.free[j] + t; t < infinity {
			if added := p.row.Costs[j] + perFinish*at + m.Makespan*max(at-p.makespan, 0); added < least && p.room.Fits(j, needs) {
				node, least = j, added
			}
		}
	}
	return node
}

// firstFit chooses the first node that can take the task. One that needs no room is no part of
// the packing, and goes where it finishes first.
func (p *partial) firstFit(i int) int {
	if len(p.model.Needs(i)) == 0 {
		return p.soonest(i)
	}
	for j := range p.model.Nodes {
		if p.time(i, j) < infinity {
			return j
		}
	}
	return none
}

// bestFit chooses the node that has least left of what the task needs, in multiples of its needs.
func (p *partial) bestFit(i int) int {
	node, least, needs := none, infinity, p.model.Needs(i)
	if len(needs) == 0 {
		return p.soonest(i)
	}
	for j := range p.model.Nodes {
		if !p.room.Fits(j, needs) {
			continue
		}
		left, room := 0.0, p.room.On(j)
		for _, n := range needs {
			left += float64(room[n.Resource]) / float64(n.Amount)
		}
		if left < least && p.time(i, j) < infinity {
			node, least = j, left
		}
	}
	return node
}
