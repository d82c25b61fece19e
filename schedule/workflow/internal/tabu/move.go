package tabu

// A move takes a task out of its slot's sequence, and puts it at an index of the same sequence or another.
type move struct {
	task        int32
	slot, index int
}

// The directions in which a task can move through the topological order.
const (
	later   = 1
	earlier = -1
)

// mayCloseCycle is false only if it is safe to put a task between two neighbours in a slot.
func (g *graph) mayCloseCycle(v, prev, next int32) bool {
	t := &g.model.Tasks[v]
	for _, e := range t.Children {
		if g.mayReach(int32(e.Task), prev) {
			return true
		}
	}
	for _, e := range t.Parents {
		if g.mayReach(next, int32(e.Task)) {
			return true
		}
	}
	return false
}

// mayReach is false only if there is no path from one op to another. Along a path, positions and heads rise, and tails
// fall.
func (g *graph) mayReach(from, to int32) bool {
	a, b := &g.ops[from], &g.ops[to]
	if a.position == unordered {
		return false
	}
	return from == to || (a.position < b.position && a.finish <= b.start() && a.tail-a.time >= b.tail)
}

// apply makes a move that closes no cycle.
func (g *graph) apply(mv move) {
	g.unlink(mv.task)
	g.link(mv.task, mv.slot, mv.index)

	o := &g.ops[mv.task]
	position := int(o.position)
	prevPosition := int(g.ops[o.prev].position)
	nextPosition := int(g.ops[o.next].position)
	switch {
	case prevPosition > position:
		g.reorder(position, prevPosition, later)
		g.updatePaths(position, prevPosition)
	case o.next != g.none && nextPosition < position:
		g.reorder(position, nextPosition, earlier)
		g.updatePaths(nextPosition, position)
	default:
		g.updatePaths(position, position)
	}
}

// reorder repairs the topological order after the task at one position has gone past the task at another, in the given
// direction. Of the tasks between the two, all that have to follow the moved task go along with it.
func (g *graph) reorder(from, to, direction int) {
	g.stamp++
	g.ops[g.order[from]].stamp = g.stamp
	g.moved = g.moved[:0]

	// The tasks that stay close up, and the tasks that move take the positions that this leaves free.
	free := from
	for position := from; position != to+direction; position += direction {
		v := g.order[position]
		if g.isMoved(v) || g.followsMoved(v, direction) {
			g.ops[v].stamp = g.stamp
			g.moved = append(g.moved, v)
		} else {
			g.setPosition(v, free)
			free += direction
		}
	}
	for _, v := range g.moved {
		g.setPosition(v, free)
		free += direction
	}
}

func (g *graph) setPosition(v int32, position int) {
	g.order[position] = v
	g.ops[v].position = int32(position)
}

func (g *graph) isMoved(v int32) bool { return g.ops[v].stamp == g.stamp }

// followsMoved reports whether an op that reorder moves comes just before v, in the given direction.
func (g *graph) followsMoved(v int32, direction int) bool {
	o := &g.ops[v]
	inSlot, only := o.prev, o.parent
	if direction == earlier {
		inSlot, only = o.next, o.child
	}
	if g.isMoved(inSlot) {
		return true
	}
	if only != seeEdges {
		return g.isMoved(only)
	}

	edges := g.model.Tasks[v].Parents
	if direction == earlier {
		edges = g.model.Tasks[v].Children
	}
	for _, e := range edges {
		if g.isMoved(int32(e.Task)) {
			return true
		}
	}
	return false
}
