package tabu

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// apply makes a move that closes no cycle.
func (g *graph) apply(mv move) {
	o := &g.ops[mv.task]
	from, to := int(o.place), int(o.place)
	g.unlink(mv.task)
	g.link(mv.task, mv.slot, mv.index)
	if after := int(g.ops[o.prev].place); after > to {
		to = after
		g.reorder(from, to, 1)
	} else if before := int(g.ops[o.next].place); o.next != g.none && before < from {
		from = before
		g.reorder(to, from, -1)
	}
	g.update(from, to)
}

// reorder mends the topological order after the task at one place has gone past the one at another, in a direction.
// Between the two, all that has to follow the task goes along with it.
func (g *graph) reorder(from, to, direction int) {
	g.stamp++
	g.moved = g.moved[:0]
	g.ops[g.order[from]].stamp = g.stamp
	free := from
	settle := func(v int32) {
		g.order[free], g.ops[v].place = v, int32(free)
		free += direction
	}
	for place := from; place != to+direction; place += direction {
		if v := g.order[place]; g.ops[v].stamp == g.stamp || g.follows(v, direction) {
			g.ops[v].stamp, g.moved = g.stamp, append(g.moved, v)
		} else {
			settle(v)
		}
	}
	for _, v := range g.moved {
		settle(v)
	}
}

// follows reports whether an op that has the current stamp comes just before v, in a direction.
func (g *graph) follows(v int32, direction int) bool {
	o := &g.ops[v]
	neighbour, only := o.prev, o.parent
	if direction < 0 {
		neighbour, only = o.next, o.child
	}
	if stamped := g.ops[neighbour].stamp == g.stamp; stamped || only >= 0 {
		return stamped || g.ops[only].stamp == g.stamp
	}
	edges := g.model.Tasks[v].Parents
	if direction < 0 {
		edges = g.model.Tasks[v].Children
	}
	return slices.ContainsFunc(edges, func(e model.Edge) bool { return g.ops[e.Task].stamp == g.stamp })
}
