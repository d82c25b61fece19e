package pricing

import (
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// listPairs prices the tasks on every node and lists their cheap pairs. Unless the tasks are only
// a sample, that proves a bound. It returns false if the clock expires first.
func (r *relaxation) listPairs(c clock.Clock, tasks []int, sel selection) bool {
	m := r.model
	r.pairs.reset(tasks, m.Blocks(len(tasks)))
	done := m.EachRow(c, tasks, func(block int) model.RowVisitor {
		s := newShortlister(r, sel)
		allocate := r.pairs.arenas[block].allocator()
		return func(at int, row *model.Row) {
			i := tasks[at]
			r.lowestCost[i] = s.price(i, row)
			r.cheapest[i] = minOf(s.pays)

			nodes := s.shortlist(i, row, r.cheapest[i])
			list := allocate(len(nodes))
			for v, j := range nodes {
				time := row.Times[j]
				if !sel.forSearch {
					time = r.prices.ChargedTime(j, time)
				}
				list[v] = Pair{Node: j, Time: time, Cost: row.Costs[j]}
			}
			r.pairs.lists[at] = list
		}
	})
	if !done {
		return false
	}

	if len(tasks) < len(r.placed) {
		r.updateTypical(tasks)
		return true
	}
	r.prove()
	r.updateTypical(r.placed)
	return true
}

// updateTypical sets what the typical task pays to the mean over some tasks, unless they pay nothing.
func (r *relaxation) updateTypical(tasks []int) {
	total := 0.0
	for _, i := range tasks {
		total += r.cheapest[i]
	}
	if total > 0 {
		r.typical = total / float64(len(tasks))
	}
}

// listForSearch lists the pairs that a search uses. It returns false if the clock
// expires first.
func (r *relaxation) listForSearch(c clock.Clock) bool {
	m := r.model
	sampledTypical := r.typical
	done := r.listPairs(c, m.AllTasks(), searchSelection(newBreadth(&r.bounds), r.typical))
	if !done {
		return false
	}
	backtracked := r.backtrack()
	if backtracked {
		done = r.listPairs(c, m.AllTasks(), searchSelection(newBreadth(&r.bounds), r.typical))
		if !done {
			return false
		}
	}

	// The makespan so far may come from a sample of the tasks, whose noise is above a good plan's gap.
	// So work it out again from what all tasks pay for time. That is all that they pay or, if they also pay
	// for costs or resources, the share that the balancer has found.
	paidForTime := r.typical * float64(len(r.placed))
	if m.HasCosts || m.Resources.Count > 0 {
		paidForTime, _ = r.prices.ofSupply(m.Slots, r.makespan)
		if r.balanced {
			paidForTime *= r.typical / sampledTypical
		}
	}
	r.makespan = r.prices.makespanFor(m.Slots, paidForTime)
	return true
}
