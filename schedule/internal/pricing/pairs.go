package pricing

import "slices"

// Pairs holds, for each of some tasks, the few nodes on which it is cheapest.
type Pairs struct {
	tasks  []int
	lists  [][]Pair
	arenas []arena // one for each block of tasks
}

// A Pair is a node, with a task's time and cost there.
type Pair struct {
	Node       int
	Time, Cost float64
}

// Of returns the pairs of the task at an index of the list. In the pairs that [Relax] returns, that
// is the task's own index.
func (p *Pairs) Of(at int) []Pair { return p.lists[at] }

// reset empties the lists, and keeps their memory.
func (p *Pairs) reset(tasks []int, blocks int) {
	p.tasks = tasks
	p.lists = slices.Grow(p.lists[:0], len(tasks))[:len(tasks)]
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
		for len(free) < size {
			if next == len(*a) {
				*a = append(*a, make([]Pair, max(size, firstPage<<min(next, doublings))))
			}
			free = (*a)[next]
			next++
		}
		list := free[:size]
		free = free[size:]
		return list
	}
}
