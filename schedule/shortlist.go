package schedule

import "slices"

// A shortlist holds, for each task, the few nodes on which it is cheapest.
type shortlist struct {
	tasks  []int
	stride int
	pages  [][]candidate // stride places for each of pageTasks tasks
	count  []int32
}

type candidate struct {
	node       int
	time, cost float64
}

// of returns the candidates of tasks[at].
func (s *shortlist) of(at int) []candidate {
	return s.pages[at/pageTasks][at%pageTasks*s.stride:][:s.count[at]]
}

// A shortlist comes in pages, since one large allocation could outlast a cancellation.
const pageTasks = 1 << 10

// reset makes room for so many candidates of each task. It returns false if the clock
// expires first.
func (s *shortlist) reset(c clock, tasks []int, stride int) bool {
	s.tasks, s.stride = tasks, stride
	s.count = slices.Grow(s.count[:0], len(tasks))[:len(tasks)]
	for page := 0; page*pageTasks < len(tasks); page++ {
		if page == len(s.pages) {
			s.pages = append(s.pages, nil)
		}
		if size := min(len(tasks), pageTasks) * stride; size > len(s.pages[page]) {
			if c.expired() {
				return false
			}
			s.pages[page] = make([]candidate, size)
		}
	}
	return true
}

// quote prices the tasks on every node and makes their shortlist. Unless they are only
// a sample, that proves a bound. It returns false if the clock expires first.
func (k *market) quote(c clock, tasks []int, choice selection) bool {
	s := &k.shortlist
	if !s.reset(c, tasks, min(choice.most, len(k.Nodes))) || !k.eachRow(c, tasks, func(int) func(int, row) {
		p := k.newPicker(choice)
		return func(at int, r row) {
			i := tasks[at]
			p.price(i, r)
			k.cheapest[i] = least(p.pays)
			cheapest := k.cheapest[i]
			if k.hasPairCosts() {
				k.lowestCost[i] = least(r.costs)
				for j := 0; choice.forSearch && j < len(p.ready); j++ {
					p.pays[j] += k.overshoot(min(p.ready[j]+r.times[j], maxWeight))
				}
				cheapest = least(p.pays)
			}
			nodes := p.pick(i, cheapest)
			if choice.forSearch {
				p.vary(i, nodes, r, cheapest)
			}
			s.count[at] = int32(len(nodes))
			for v, j := range nodes {
				time := r.times[j]
				if !choice.forSearch {
					time = k.tilted(j, time)
				}
				s.of(at)[v] = candidate{j, time, r.costs[j]}
			}
		}
	}) {
		return false
	}
	if len(tasks) >= len(k.placed) {
		k.prove()
		tasks = k.placed
	}
	total := 0.0
	for _, i := range tasks {
		total += k.cheapest[i]
	}
	if total > 0 {
		k.typical = total / float64(len(tasks))
	}
	return true
}
