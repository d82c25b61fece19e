package schedule

import (
	"math"
	"slices"
)

// A shortlist holds, for each task, the few nodes on which it is cheapest.
type shortlist struct {
	tasks  []int
	stride int
	list   []candidate // stride places for each task
	count  []int32
}

type candidate struct {
	node       int
	time, cost float64
}

// of returns the candidates of tasks[at].
func (s *shortlist) of(at int) []candidate {
	return s.list[at*s.stride:][:s.count[at]]
}

// A selection says which nodes make a task's shortlist.
type selection struct {
	forSearch          bool // whether overshoot counts
	least, most        int
	relative, absolute float64 // how much dearer than the cheapest a node may be

	// jitter is the share by which costs are blurred when there are too many nodes
	// to list. Without it, all tasks would list the same few of many equal nodes.
	jitter float64
}

// grain is how much coarser than usual the search has to be. With few tasks the
// optimum lies far from the relaxation, and prices say little.
func (k *market) grain() float64 {
	few := fewTasks / float64(max(len(k.placed), 1))
	return max(few*few, 1)
}

// reach is how much more regret than usual an option may have. With few tasks to a node,
// each node wastes much of a task, and a dear option that fills it may pay.
func (k *market) reach() float64 {
	return max(k.grain(), fewPerNode*float64(len(k.Nodes))/float64(max(len(k.placed), 1)))
}

// searchSelection returns the selection of the pairs that a search may use.
func (k *market) searchSelection() selection {
	s := selection{
		forSearch: true,
		least:     max(256/len(k.Tasks), 1),
		most:      max(2048/len(k.Tasks), searchCandidates),
		absolute:  searchReach * k.reach() * k.typical,
		jitter:    searchJitter,
	}
	if k.resources > 0 || k.Objective.Response > 0 || k.hasPairCosts() { // prices only approximate these
		s.least = max(s.least, leastCandidates)
	}
	return s
}

// sample returns the tasks on which to balance the prices in an epoch, and the selection.
// Where each task ties among many nodes, it speaks for many, and a sample of the tasks
// tells as much as all would.
func (k *market) sample(epoch int, blur float64) ([]int, selection) {
	const probes, fewest = 32, 128
	choice := selection{most: pricingCandidates, relative: pricingMargin * blur, jitter: pricingJitter * blur}
	if len(k.placed) < 2*fewest {
		return k.placed, choice
	}
	r, p, spread := k.newRow(), k.newPicker(choice), 0.0
	for _, i := range oneIn(len(k.placed)/probes, k.placed, epoch)[:probes] {
		k.fill(r, i)
		p.price(i, r)
		spread += 1 / float64(len(p.within(least(p.pays)*(1+blur))))
	}
	// The noise in a node's load falls with the tasks that consider it. It moves the price
	// less, the more readily those tasks go elsewhere, and should move it less than the blur.
	ties := probes / spread
	wanted := float64(len(k.Nodes)) / ties * max(leastDraws, sampleDraws/((ties-1+blur)*(ties-1+blur)))
	// Samples grow from epoch to epoch, or their noise could keep the prices from resting.
	stride := int(float64(len(k.placed)) / (max(wanted, fewest) * math.Pow(sampleGrowth, float64(epoch))))
	if stride <= 1 {
		return k.placed, choice
	}
	choice.most *= stride
	return oneIn(stride, k.placed, epoch), choice
}

// oneIn picks one from each run of so many tasks; another for another epoch.
func oneIn(stride int, tasks []int, epoch int) []int {
	picked := make([]int, len(tasks)/stride)
	for run := range picked {
		picked[run] = tasks[run*stride+int(scatter(run, epoch)*float64(stride))]
	}
	return picked
}

// quote prices the tasks on every node and makes their shortlist. Unless they are only
// a sample, that proves a bound. It returns false if the clock expires first.
func (k *market) quote(c clock, tasks []int, choice selection) bool {
	s := &k.shortlist
	s.tasks, s.stride = tasks, min(choice.most, len(k.Nodes))
	s.list = slices.Grow(s.list[:0], len(tasks)*s.stride)[:len(tasks)*s.stride]
	s.count = slices.Grow(s.count[:0], len(tasks))[:len(tasks)]
	if !k.eachRow(c, tasks, func(int) func(int, row) {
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
				s.list[at*s.stride+v] = candidate{j, time, r.costs[j]}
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
