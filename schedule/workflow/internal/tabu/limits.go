package tabu

import "github.com/metasched/metasched/schedule/workflow/internal/model"

// limits turns the times by which tasks must finish into delivery times. A task is followed by the time from its limit
// to a target, so the longest path is within the target exactly if the makespan is, and no task overruns.
type limits struct {
	target int64

	softDelivery []int64 // by task: the delivery time that its due time alone gives it

	// The graph's exits begin with some fixed ones. Those are followed by the last task in each slot that closes for
	// good, which overruns by more than the tasks before it.
	fixedExits   int
	isFixedExit  []bool // by task
	closingSlots []int
}

// addLimits completes a new graph whose model has deadlines.
func (g *graph) addLimits() {
	m := g.model
	l := &limits{softDelivery: make([]int64, len(m.Tasks)), isFixedExit: make([]bool, len(m.Tasks))}
	for _, v := range g.exits {
		l.isFixedExit[v] = true
	}
	for _, i := range m.Pending {
		if !l.isFixedExit[i] && hasOwnLimit(m, i) {
			l.isFixedExit[i] = true
			g.exits = append(g.exits, int32(i))
		}
	}
	l.fixedExits = len(g.exits)

	for k := range g.slots {
		if m.Nodes[g.slots[k].node].OwnCalendar().Closes() < model.Horizon {
			l.closingSlots = append(l.closingSlots, k)
		}
	}
	g.limits = l
}

// hasOwnLimit reports whether task i has a deadline, or may need a shared resource that closes for good.
func hasOwnLimit(m *model.Model, i int) bool {
	t := &m.Tasks[i]
	closes := func(needs []model.Need) bool {
		for _, need := range needs {
			if m.SharedCalendar(need.Resource).Closes() < model.Horizon {
				return true
			}
		}
		return false
	}

	limited := t.HasDeadline || closes(t.Shared)
	for _, mode := range t.Modes {
		limited = limited || closes(mode.Shared)
	}
	return limited
}

// updateExits finds the last task in each slot that closes.
func (g *graph) updateExits() {
	l := g.limits
	g.exits = g.exits[:l.fixedExits]
	for _, k := range l.closingSlots {
		sequence := g.slots[k].sequence
		if last := len(sequence) - 1; last >= 0 && !l.isFixedExit[sequence[last]] {
			g.exits = append(g.exits, sequence[last])
		}
	}
}

// deliveryOn returns the least time that follows a task on a node.
func (g *graph) deliveryOn(v int32, node int) int64 {
	delivery := g.limits.softDelivery[v]
	if limit := g.model.Limit(g.rows[v], node); limit < model.Horizon {
		delivery = max(delivery, g.limits.target-limit)
	}
	return min(delivery, model.Horizon)
}

// aimWithinLimits sets the target from the present heads, and works out all paths. If a task overruns, the target is
// so high that only the worst overrun counts. Otherwise it is just short of the makespan.
func (g *graph) aimWithinLimits() {
	makespan := int64(0)
	overrun := int64(0)
	for _, v := range g.exits {
		o := &g.ops[v]
		makespan = max(makespan, o.finish+g.limits.softDelivery[v])
		overrun = max(overrun, o.finish-g.model.Limit(g.rows[v], int(o.node)))
	}

	g.limits.target = makespan - 1
	if overrun > 0 {
		g.limits.target = makespan + min(makespan, (model.Horizon-makespan)/2)
		makespan = g.limits.target + overrun
	}
	for _, v := range g.order {
		g.ops[v].delivery = g.deliveryOn(v, int(g.ops[v].node))
	}
	g.aimBelow(makespan)
}
