package greedy

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

const none = model.None

var infinity = math.Inf(1)

// A partial is an assignment that a rule is filling in. A task that is placed on a node
// goes to the slot that is free first.
type partial struct {
	model    *model.Model
	result   model.Assignment
	room     model.Room
	makespan float64

	// For each node:
	free   []float64 // when it next has a free slot
	count  []int     // how many tasks it has
	queues []slotQueue

	row *model.Row // scratch
}

func newPartial(m *model.Model) *partial {
	p := &partial{
		model:  m,
		result: model.NewAssignment(m.Tasks),
		room:   m.Resources.Room.Clone(),
		free:   m.ReadyTimes(),
		count:  make([]int, m.Nodes),
		queues: make([]slotQueue, m.Nodes),
		row:    m.NewRow(),
	}
	firstSlots := make(slotQueue, m.Nodes) // one allocation for all queues
	for j, free := range p.free {
		firstSlots[j].free = free
		p.queues[j] = firstSlots[j : j+1 : j+1]
	}
	return p
}

// partialOf returns a partial that holds as much of a as breaks no constraint, higher
// priorities first.
func partialOf(m *model.Model, a model.Assignment) *partial {
	p := newPartial(m)

	// While the tasks are assigned, each queue is in the order of its ranks.
	for _, i := range m.ByPriority(nil) {
		j, rank := a.Node[i], a.Rank[i]
		if j == none || !p.canPlace(i, j) {
			continue
		}
		p.openSlots(j, rank)
		p.assign(i, j, &p.queues[j][rank])
	}

	for j, q := range p.queues {
		slices.SortFunc(q, slot.compare)
		p.free[j] = q[0].free
	}
	return p
}

// openSlots extends node j's queue to the slot of the given rank, and to the next slot if there is one.
func (p *partial) openSlots(j, rank int) {
	slots := &p.model.Slots[j]
	last := rank
	if rank+1 < slots.Count {
		last++
	}
	for next := len(p.queues[j]); next <= last; next++ {
		p.queues[j] = append(p.queues[j], slot{free: slots.Ready(next), rank: next})
	}
}

// time returns how long task i takes on node j, or +Inf if it cannot go there now.
func (p *partial) time(i, j int) float64 {
	if !p.room.Fits(j, p.model.Needs(i)) {
		return infinity
	}
	t, _ := p.model.Pair(i, j)
	return t
}

// canPlace reports whether task i can go to node j now.
func (p *partial) canPlace(i, j int) bool { return p.time(i, j) < infinity }

// assign puts task i in slot s of node j. The caller has to put the node's queue back in order.
func (p *partial) assign(i, j int, s *slot) {
	p.result.Node[i] = j
	p.result.Rank[i] = s.rank
	s.free += p.time(i, j)
	s.tasks++
	p.makespan = max(p.makespan, s.free)
	p.room.Take(j, p.model.Needs(i))
	p.count[j]++
}

// place puts task i in the slot of node j that is free first.
func (p *partial) place(i, j int) {
	q := p.queues[j]
	wasUnused := q[0].tasks == 0
	p.assign(i, j, &q[0])
	q.siftDown()

	slots := &p.model.Slots[j]
	if rank := len(q); wasUnused && rank < slots.Count {
		q = q.push(slot{free: slots.Ready(rank), rank: rank})
	}
	p.queues[j] = q
	p.free[j] = q[0].free
}

// remove takes a task off its node. Its time stays in its slot, which can only make the rest of
// the assignment a little less even.
func (p *partial) remove(i int) {
	j := p.result.Node[i]
	p.room.Release(j, p.model.Needs(i))
	p.count[j]--
	p.result.Node[i] = none
	p.result.Rank[i] = 0
}

// placeInOrder places the tasks that are not yet placed, each where choose says. It returns false
// if the clock expires first.
func (p *partial) placeInOrder(order []int, c clock.Clock, choose choice) bool {
	for step, i := range order {
		if c.ExpiredAt(step, p.model.Nodes) {
			return false
		}
		if p.result.Node[i] != none {
			continue
		}
		if j := choose(p, i); j != none {
			p.place(i, j)
		}
	}
	return true
}
