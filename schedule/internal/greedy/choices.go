package greedy

import "github.com/metasched/metasched/schedule/internal/model"

// A choice returns the node for a task, or none if no node can take it.
type choice func(p *partial, task int) (node int)

// earliestFinish chooses the node on which the task would finish first.
func (p *partial) earliestFinish(i int) int { return p.earliestFinishIn(p.room, i) }

// earliestFinishIn is earliestFinish if the nodes had the given room. It leaves task i's row in p.row.
func (p *partial) earliestFinishIn(room model.Room, i int) int {
	p.model.Fill(p.row, i)
	needs := p.model.Needs(i)
	best := none
	earliest := infinity
	for j, t := range p.row.Times {
		finish := p.free[j] + t
		if (finish < earliest || finish == earliest && p.winsTie(j, best)) && room.Fits(j, needs) {
			best = j
			earliest = finish
		}
	}
	return best
}

// winsTie reports whether node j is preferred to an equally good node, which may be none. A tie goes
// to the node with fewer tasks.
func (p *partial) winsTie(j, other int) bool { return other != none && p.count[j] < p.count[other] }

// firstFree chooses the node that has a slot free first.
func (p *partial) firstFree(i int) int {
	best := none
	for j, free := range p.free {
		better := best == none || free < p.free[best] || free == p.free[best] && p.winsTie(j, best)
		if better && p.canPlace(i, j) {
			best = j
		}
	}
	return best
}

// cheapest chooses the node on which the task adds least to the objective. A finish within
// the makespan so far is charged a share too, for the tasks that are still to come.
func (p *partial) cheapest(i int) int {
	m := p.model
	m.Fill(p.row, i)
	needs := m.Needs(i)
	finishWeight := m.Response + m.Makespan/float64(m.Tasks)

	best := none
	lowest := infinity
	for j, t := range p.row.Times {
		if t == infinity {
			continue
		}
		finish := p.free[j] + t
		added := p.row.Costs[j] + finishWeight*finish + m.Makespan*max(finish-p.makespan, 0)
		if added < lowest && p.room.Fits(j, needs) {
			best = j
			lowest = added
		}
	}
	return best
}

// firstFit chooses the first node that can take the task. A task that needs no room is no part of
// the packing, and goes where it finishes first.
func (p *partial) firstFit(i int) int {
	if len(p.model.Needs(i)) == 0 {
		return p.earliestFinish(i)
	}
	for j := range p.model.Nodes {
		if p.canPlace(i, j) {
			return j
		}
	}
	return none
}

// bestFit chooses the node that has least left of what the task needs, in multiples of its needs.
func (p *partial) bestFit(i int) int {
	needs := p.model.Needs(i)
	if len(needs) == 0 {
		return p.earliestFinish(i)
	}

	best := none
	leastLeft := infinity
	for j := range p.model.Nodes {
		if !p.room.Fits(j, needs) {
			continue
		}
		room := p.room.On(j)
		left := 0.0
		for _, n := range needs {
			left += float64(room[n.Resource]) / float64(n.Amount)
		}
		if left < leastLeft && p.canPlace(i, j) {
			best = j
			leastLeft = left
		}
	}
	return best
}
