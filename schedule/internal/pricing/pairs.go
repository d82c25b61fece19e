package pricing

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// Pairs holds, for each of some tasks, the few nodes on which it is cheapest.
type Pairs struct {
	tasks  []int
	stride int
	pages  [][]Pair // stride places for each of pageTasks tasks
	count  []int32
}

// A Pair is a node, with a task's time and cost there.
type Pair struct {
	Node       int
	Time, Cost float64
}

// Of returns the pairs of the task at the given place. Those that [Relax] returns have every
// task at its own index.
func (p *Pairs) Of(at int) []Pair {
	return p.pages[at/pageTasks][at%pageTasks*p.stride:][:p.count[at]]
}

// Pairs come in pages, since one large allocation could outlast a cancellation.
const pageTasks = 1 << 10

// reset makes room for so many pairs of each task. It returns false if the clock
// expires first.
func (p *Pairs) reset(c clock.Clock, tasks []int, stride int) bool {
	p.tasks, p.stride = tasks, stride
	p.count = slices.Grow(p.count[:0], len(tasks))[:len(tasks)]
	for page := 0; page*pageTasks < len(tasks); page++ {
		if page == len(p.pages) {
			p.pages = append(p.pages, nil)
		}
		if size := min(len(tasks), pageTasks) * stride; size > len(p.pages[page]) {
			if c.Expired() {
				return false
			}
			p.pages[page] = make([]Pair, size)
		}
	}
	return true
}

// list prices the tasks on every node and lists their cheap pairs. Unless they are only
// a sample, that proves a bound. It returns false if the clock expires first.
func (r *relaxation) list(c clock.Clock, tasks []int, choice selection) bool {
	m, aim := r.model, r.aim()
	if !r.pairs.reset(c, tasks, min(choice.most, m.Nodes)) || !m.EachRow(c, tasks, func(int) func(int, *model.Row) {
		p := r.newPicker(choice)
		return func(at int, row *model.Row) {
			i := tasks[at]
			p.price(i, row)
			r.cheapest[i] = least(p.pays)
			cheapest := r.cheapest[i]
			if m.HasCosts {
				r.lowestCost[i] = least(row.Costs)
				for j := 0; choice.forSearch && j < len(p.ready); j++ {
					p.pays[j] += aim.Overshoot(min(p.ready[j]+row.Times[j], timing.MaxCost))
				}
				cheapest = least(p.pays)
			}
			nodes := p.pick(i, cheapest)
			if choice.forSearch {
				p.vary(i, nodes, row, cheapest)
			}
			r.pairs.count[at] = int32(len(nodes))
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
