package pricing

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// Pairs holds, for each of some tasks, the few nodes on which it is cheapest.
type Pairs struct {
	tasks  []int
	lists  [][]Pair
	arenas []arena // of each block of tasks
}

// A Pair is a node, with a task's time and cost there.
type Pair struct {
	Node       int
	Time, Cost float64
}

// Of returns the pairs of the task at the given place. Those that [Relax] returns have every
// task at its own index.
func (p *Pairs) Of(at int) []Pair { return p.lists[at] }

// reset empties the lists, and keeps their memory.
func (p *Pairs) reset(tasks []int, blocks int) {
	p.tasks, p.lists = tasks, slices.Grow(p.lists[:0], len(tasks))[:len(tasks)]
	p.arenas = append(p.arenas, make([]arena, max(blocks-len(p.arenas), 0))...)
}

// An arena holds lists. It grows by pages, since one large allocation could outlast a cancellation.
type arena [][]Pair

// allocator returns a func that hands out the arena's memory from its beginning.
func (a *arena) allocator() func(size int) []Pair {
	const firstPage, doublings = 256, 6
	var free []Pair
	next := 0
	return func(size int) []Pair {
		for ; len(free) < size; next++ {
			if next == len(*a) {
				*a = append(*a, make([]Pair, max(size, firstPage<<min(next, doublings))))
			}
			free = (*a)[next]
		}
		list := free[:size]
		free = free[size:]
		return list
	}
}

// list prices the tasks on every node and lists their cheap pairs. Unless they are only
// a sample, that proves a bound. It returns false if the clock expires first.
func (r *relaxation) list(c clock.Clock, tasks []int, choice selection) bool {
	m := r.model
	r.pairs.reset(tasks, m.Blocks(len(tasks)))
	if !m.EachRow(c, tasks, func(block int) model.RowVisitor {
		p, allocate := r.newPicker(choice), r.pairs.arenas[block].allocator()
		return func(at int, row *model.Row) {
			i := tasks[at]
			r.lowestCost[i] = p.price(i, row)
			r.cheapest[i] = least(p.pays)
			nodes := p.shortlist(i, row, r.cheapest[i])
			r.pairs.lists[at] = allocate(len(nodes))
			for v, j := range nodes {
				time := row.Times[j]
				if !choice.forSearch {
					time = r.prices.ChargedTime(j, time)
				}
				r.pairs.Of(at)[v] = Pair{j, time, row.Costs[j]}
			}
		}
	}) {
		return false
	}
	if len(tasks) >= len(r.placed) {
		r.prove()
		tasks = r.placed
	}
	total := 0.0
	for _, i := range tasks {
		total += r.cheapest[i]
	}
	if total > 0 {
		r.typical = total / float64(len(tasks))
	}
	return true
}
