package tabu

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// update works out the longest paths after a change between two places of the topological order. Those
// to earlier tasks, and those from later ones, stay as they are.
func (g *graph) update(from, to int) {
	ops := g.ops
	for _, v := range g.order[from:] {
		o := &ops[v]
		if o.parent >= 0 {
			o.ready = max(o.release, ops[o.parent].finish+o.lagIn)
		} else {
			o.ready = g.readyOn(v, int(o.node))
		}
		start := max(o.ready, ops[o.prev].finish+o.setupIn)
		if g.calendars {
			start = g.model.Nodes[o.node].Calendar.Earliest(start, o.time)
		}
		o.finish = min(start+o.time, model.Horizon)
	}
	for place := to; place >= 0; place-- {
		v := g.order[place]
		o := &ops[v]
		if o.child >= 0 {
			o.rest = max(o.reserve, ops[o.child].tail+o.lagOut)
		} else {
			o.rest = g.restOn(v, int(o.node))
		}
		after := max(o.rest, ops[o.next].tail+o.setupOut)
		if g.calendars {
			after = g.deadline - g.model.Nodes[o.node].Calendar.Latest(g.deadline-after, o.time)
		}
		o.tail = min(o.time+after, model.Horizon)
	}
	g.makespan = 0
	for _, v := range g.exits {
		g.makespan = max(g.makespan, ops[v].finish+ops[v].reserve)
	}
}

// readyOn returns when a task's release and its parents would let it start on a node.
func (g *graph) readyOn(v int32, node int) int64 {
	ready := g.ops[v].release
	for _, e := range g.model.Tasks[v].Parents {
		parent := &g.ops[e.Task]
		ready = max(ready, parent.finish+g.model.Delay(e, int(parent.node), node))
	}
	return ready
}

// restOn returns the longest path from a task's finish on a node through one of its children.
func (g *graph) restOn(v int32, node int) int64 {
	rest := g.ops[v].reserve
	for _, e := range g.model.Tasks[v].Children {
		child := &g.ops[e.Task]
		rest = max(rest, child.tail+g.model.Delay(e, node, int(child.node)))
	}
	return rest
}

// criticalPath returns a random one, from its last task to its first.
func (g *graph) criticalPath(rng *rand.Rand) []int32 {
	v, ties := g.none, 0
	consider := func(u int32, tight bool) {
		if tight && g.ops[u].place >= 0 {
			if ties++; ties == 1 || rng.IntN(ties) == 0 {
				v = u
			}
		}
	}
	for _, u := range g.exits {
		consider(u, g.ops[u].finish+g.ops[u].reserve == g.makespan)
	}
	for g.critical = g.critical[:0]; ties > 0; {
		task, o := v, &g.ops[v]
		g.critical, ties = append(g.critical, task), 0
		free := g.ops[o.prev].finish + o.setupIn
		if consider(o.prev, free >= o.ready); free > o.ready {
			continue
		}
		if o.parent >= 0 {
			consider(o.parent, g.ops[o.parent].finish+o.lagIn == o.ready)
			continue
		}
		for _, e := range g.model.Tasks[task].Parents {
			parent := &g.ops[e.Task]
			consider(int32(e.Task), parent.finish+g.model.Delay(e, int(parent.node), int(o.node)) == o.ready)
		}
	}
	return g.critical
}

// mayReach is false only if there is no path from one op to another.
func (g *graph) mayReach(from, to int32) bool {
	a, b := &g.ops[from], &g.ops[to]
	return a.place >= 0 && (from == to || a.place < b.place && a.finish <= b.start() && a.tail-a.time >= b.tail)
}

// mayCloseCycle is false only if it is safe to put a task between two neighbours on a slot.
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
