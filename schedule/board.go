package schedule

import (
	"cmp"
	"slices"
)

// A draft says where each task goes: its node, or none, and the rank of its slot
// in that node's slotOrder.
type draft struct{ node, rank []int }

func newDraft(tasks int) draft {
	return draft{slices.Repeat([]int{none}, tasks), make([]int, tasks)}
}

// slotsOf returns each task's slot, or none.
func (m *model) slotsOf(d draft) []int {
	slots := slices.Repeat([]int{none}, len(d.node))
	for i, j := range d.node {
		if j != none {
			slots[i] = m.slots[j].slot(d.rank[i])
		}
	}
	return slots
}

// A board is a draft that list heuristics fill in. A task that is placed on a node
// goes to the slot that is free first.
type board struct {
	*model
	draft
	free  []float64  // when each node next has a free slot
	count []int      // of each node's tasks
	queue [][]opened // each node's slots in use and its next unused one, as a heap
	left  []int64    // room
}

type opened struct {
	free        float64
	tasks, rank int
}

func (a opened) before(b opened) bool {
	return a.free < b.free || a.free == b.free && (a.tasks < b.tasks || a.tasks == b.tasks && a.rank < b.rank)
}

func (m *model) newBoard() *board {
	b := &board{model: m, draft: newDraft(len(m.Tasks)), count: make([]int, len(m.Nodes)), left: slices.Clone(m.room)}
	b.free = m.readyTimes()
	for _, free := range b.free {
		b.queue = append(b.queue, []opened{{free: free}})
	}
	return b
}

// boardOf returns a board that holds as much of a draft as breaks no constraint, higher
// priorities first.
func (m *model) boardOf(d draft) *board {
	b := m.newBoard()
	for _, i := range m.byPriority(asGiven) {
		j, rank := d.node[i], d.rank[i]
		if j == none || b.time(i, j) == infinity {
			continue
		}
		for next := len(b.queue[j]); next < min(rank+2, b.slots[j].count); next++ {
			b.queue[j] = append(b.queue[j], opened{free: b.slots[j].ready(next), rank: next})
		}
		b.book(i, j, &b.queue[j][rank])
	}
	for j, q := range b.queue {
		slices.SortFunc(q, func(a, b opened) int { return cmp.Or(cmp.Compare(a.free, b.free), a.tasks-b.tasks, a.rank-b.rank) })
		b.free[j] = q[0].free
	}
	return b
}

// time returns how long task i takes on node j, or +Inf if it cannot go there now.
func (b *board) time(i, j int) float64 {
	if !b.fits(b.left, i, j) {
		return infinity
	}
	t, _ := b.measure(i, j)
	return t
}

func (b *board) book(i, j int, slot *opened) {
	b.node[i], b.rank[i] = j, slot.rank
	slot.free += b.time(i, j)
	slot.tasks++
	b.take(b.left, i, j)
	b.count[j]++
}

func (b *board) place(i, j int) {
	q := b.queue[j]
	b.book(i, j, &q[0])
	wasUnused := q[0].tasks == 1
	sink(q)
	if rank := len(q); wasUnused && rank < b.slots[j].count {
		q = append(q, opened{free: b.slots[j].ready(rank), rank: rank})
		for k := rank; k > 0 && q[k].before(q[(k-1)/2]); k = (k - 1) / 2 {
			q[k], q[(k-1)/2] = q[(k-1)/2], q[k]
		}
	}
	b.queue[j], b.free[j] = q, q[0].free
}

// sink restores a heap whose top has grown.
func sink(q []opened) {
	for k, child := 0, 1; child < len(q); k, child = child, 2*child+1 {
		if child+1 < len(q) && q[child+1].before(q[child]) {
			child++
		}
		if !q[child].before(q[k]) {
			return
		}
		q[k], q[child] = q[child], q[k]
	}
}

// soonest returns the node on which task i would finish first, or none. A tie goes
// to the node with fewer tasks.
func (b *board) soonest(i int) (node int, finish float64) {
	node, finish = none, infinity
	for j, free := range b.free {
		if free > finish {
			continue
		}
		if at := free + b.time(i, j); at < finish || at == finish && node != none && b.count[j] < b.count[node] {
			node, finish = j, at
		}
	}
	return node, finish
}

// firstFree returns the node that has a slot free first, of those that can take
// task i, or none. A tie goes to the node with fewer tasks.
func (b *board) firstFree(i int) int {
	node := none
	for j, free := range b.free {
		if node == none || free < b.free[node] || free == b.free[node] && b.count[j] < b.count[node] {
			if b.time(i, j) < infinity {
				node = j
			}
		}
	}
	return node
}
