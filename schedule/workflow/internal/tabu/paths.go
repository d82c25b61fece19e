package tabu

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// updatePaths works out the longest paths after a change between two positions of the topological order. The paths to
// earlier tasks, and the paths from later tasks, stay as they are.
func (g *graph) updatePaths(from, to int) {
	g.updateHeads(from)
	g.updateTails(to)

	if g.limits != nil {
		g.updateExits()
	}
	g.makespan = 0
	for _, v := range g.exits {
		g.makespan = max(g.makespan, g.ops[v].finish+g.ops[v].delivery)
	}
}

// updateHeads works out the longest paths to the tasks from a position on.
func (g *graph) updateHeads(from int) {
	ops := g.ops
	for _, v := range g.order[from:] {
		o := &ops[v]
		if o.parent != seeEdges {
			o.ready = max(o.release, ops[o.parent].finish+o.lagIn)
		} else {
			o.ready = g.readyOn(v, int(o.node))
		}

		start := max(o.ready, ops[o.prev].finish+o.setupIn)
		finish := start + o.time
		if g.calendars && g.calendarOf[v] != nil {
			_, finish = g.calendarOf[v].Earliest(start, o.time)
		}
		o.finish = min(finish, model.Horizon)
	}
}

// updateTails works out the longest paths from the tasks up to a position.
func (g *graph) updateTails(to int) {
	ops := g.ops
	for position := to; position >= 0; position-- {
		v := g.order[position]
		o := &ops[v]
		if o.child != seeEdges {
			o.remaining = max(o.delivery, ops[o.child].tail+o.lagOut)
		} else {
			o.remaining = g.remainingOn(v, int(o.node))
		}

		after := max(o.remaining, ops[o.next].tail+o.setupOut)
		tail := o.time + after
		if g.calendars && g.calendarOf[v] != nil {
			start, _ := g.calendarOf[v].Latest(g.deadline-after, o.time)
			tail = g.deadline - start
		}
		o.tail = min(tail, model.Horizon)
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

// remainingOn returns the longest path from a task's finish on a node, through its delivery time or a child.
func (g *graph) remainingOn(v int32, node int) int64 {
	remaining := g.ops[v].delivery
	if node != int(g.ops[v].node) && g.limits != nil {
		remaining = g.deliveryOn(v, node)
	}
	for _, e := range g.model.Tasks[v].Children {
		child := &g.ops[e.Task]
		remaining = max(remaining, child.tail+g.model.Delay(e, node, int(child.node)))
	}
	return remaining
}

// criticalPath returns a random critical path, from its last task to its first. The next call overwrites it.
func (g *graph) criticalPath(rng *rand.Rand) []int32 {
	// At each step back, v is drawn from the pending tasks that could come there, by reservoir sampling.
	v := g.none
	candidates := 0
	consider := func(u int32) {
		if g.ops[u].position == unordered {
			return
		}
		candidates++
		if candidates == 1 || rng.IntN(candidates) == 0 {
			v = u
		}
	}

	for _, u := range g.exits {
		if g.ops[u].finish+g.ops[u].delivery == g.makespan {
			consider(u)
		}
	}

	g.critical = g.critical[:0]
	for candidates > 0 {
		task := v
		g.critical = append(g.critical, task)
		candidates = 0

		o := &g.ops[task]
		slotFree := g.ops[o.prev].finish + o.setupIn
		if slotFree >= o.ready {
			consider(o.prev)
		}

		switch {
		case slotFree > o.ready: // no parent holds the task up
		case o.parent != seeEdges:
			if g.ops[o.parent].finish+o.lagIn == o.ready {
				consider(o.parent)
			}
		default:
			for _, e := range g.model.Tasks[task].Parents {
				parent := &g.ops[e.Task]
				if parent.finish+g.model.Delay(e, int(parent.node), int(o.node)) == o.ready {
					consider(int32(e.Task))
				}
			}
		}
	}
	return g.critical
}
