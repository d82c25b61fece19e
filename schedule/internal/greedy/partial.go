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
	model  *model.Model
	result model.Assignment
	free   []float64   // when each node next has a free slot
	count  []int       // of each node's tasks
	queues []slotQueue // of each node
	room   model.Room

	makespan float64
	row      *model.Row // scratch
}

func newPartial(m *model.Model) *partial {
	p := &partial{
		model: m, result: model.NewAssignment(m.Tasks), room: m.Resources.Room.Clone(),
		free: m.ReadyTimes(), count: make([]int, m.Nodes), queues: make([]slotQueue, m.Nodes), row: m.NewRow(),
	}
	first := make(slotQueue, m.Nodes)
	for j, free := range p.free {
		first[j].free, p.queues[j] = free, first[j:j+1:j+1]
	}
	return p
}

// partialOf returns a partial that holds as much of a as breaks no constraint, higher
// priorities first.
func partialOf(m *model.Model, a model.Assignment) *partial {
	p := newPartial(m)
	for _, i := range m.ByPriority(nil) {
		j, rank := a.Node[i], a.Rank[i]
		if j == none || p.time(i, j) == infinity {
			continue
		}
		for next := len(p.queues[j]); next <= rank || next == rank+1 && next < m.Slots[j].Count; next++ {
			p.queues[j] = append(p.queues[j], slot{free: m.Slots[j].Ready(next), rank: next})
		}
		p.book(i, j, &p.queues[j][rank])
	}
	for j, q := range p.queues {
		slices.SortFunc(q, slot.compare)
		p.free[j] = q[0].free
	}
	return p
}

// time returns how long task i takes on node j, or +Inf if it cannot go there now.
func (p *partial) time(i, j int) float64 {
	if !p.room.Fits(j, p.model.Needs(i)) {
		return infinity
	}
	t, _ := p.model.Pair(i, j)
	return t
}

func (p *partial) book(i, j int, s *slot) {
	p.result.Node[i], p.result.Rank[i] = j, s.rank
	s.free += p.time(i, j)
	s.tasks++
	p.makespan = max(p.makespan, s.free)
	p.room.Take(j, p.model.Needs(i))
	p.count[j]++
}

func (p *partial) place(i, j int) {
	q, slots := p.queues[j], &p.model.Slots[j]
	p.book(i, j, &q[0])
	wasUnused := q[0].tasks == 1
	q.sink()
	if rank := len(q); wasUnused && rank < slots.Count {
		q = q.push(slot{free: slots.Ready(rank), rank: rank})
	}
	p.queues[j], p.free[j] = q, q[0].free
}

// remove takes a task off its node. Its slot stays booked, which can only make the rest of
// the assignment a little less even.
func (p *partial) remove(i int) {
	j := p.result.Node[i]
	p.room.Release(j, p.model.Needs(i))
	p.count[j]--
	p.result.Node[i], p.result.Rank[i] = none, 0
}

// inTurn places the tasks that are not yet placed, each where choose says. It returns false
// if the clock expires first.
func (p *partial) inTurn(order []int, c clock.Clock, choose choice) bool {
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
