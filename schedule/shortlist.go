package schedule

// A shortlist holds, for each task, the few nodes on which it is cheapest.
type shortlist struct {
	stride int
	list   []candidate // stride places for each task
	count  []int32
}

type candidate struct {
	node       int
	time, cost float64
}

func (s *shortlist) of(task int) []candidate {
	return s.list[task*s.stride:][:s.count[task]]
}

// A selection says which nodes make a task's shortlist.
type selection struct {
	least, most        int
	relative, absolute float64 // how much dearer than the cheapest a node may be

	// jitter is the share by which costs are blurred when there are too many nodes
	// to list. Without it, all tasks would list the same few of many equal nodes.
	jitter float64
}

// grain is how much coarser than usual the search has to be. With few tasks the
// optimum lies far from the relaxation, and prices say little.
func (k *market) grain() float64 {
	few := fewTasks / float64(len(k.placed))
	return max(few*few, 1)
}

// searchSelection returns the selection of the pairs that a search may use.
func (k *market) searchSelection() selection {
	s := selection{
		least:    max(256/len(k.placed), 1),
		most:     max(2048/len(k.placed), searchCandidates),
		absolute: searchReach * k.grain() * k.typical,
		jitter:   searchJitter,
	}
	if k.resources > 0 || k.Objective.Response > 0 { // prices only approximate these
		s.least = max(s.least, leastCandidates)
	}
	return s
}

// quote prices every pair, makes a new shortlist and proves a bound. It returns
// false if the clock expires first.
func (k *market) quote(c clock, choice selection) bool {
	n, s := len(k.placed), &k.shortlist
	s.stride = min(choice.most, len(k.Nodes))
	if len(s.list) < n*s.stride {
		s.list = make([]candidate, n*s.stride)
	}
	if s.count == nil {
		s.count = make([]int32, n)
	}
	longest := make([]float64, len(k.Nodes)) // that a task may take on each node
	for j := range longest {
		longest[j] = min(k.deadline-k.slots[j].ready(0), maxWeight)
	}
	lowestCost := make([]float64, n)

	complete := k.eachRow(c, func(int) func(int, row) {
		priced, keys := make([]float64, len(k.Nodes)), make([]float64, s.stride)
		return func(i int, r row) {
			k.cheapest[i], lowestCost[i] = k.priceRow(i, r, longest, priced)
			s.count[i] = int32(choice.pick(i, r, priced, k.cheapest[i], s.list[i*s.stride:][:s.stride], keys))
		}
	})
	if complete {
		k.prove(lowestCost)
	}
	return complete
}

// priceRow sets what task i pays on each node. It returns the lowest such price, and
// the lowest cost.
func (k *market) priceRow(i int, r row, longest, priced []float64) (cheapest, lowestCost float64) {
	cheapest, lowestCost = infinity, infinity
	for j, t := range r.times {
		price := infinity
		if t <= longest[j] {
			price = k.priced(i, j, t, r.costs[j])
			if price < cheapest {
				cheapest = price
			}
			if r.costs[j] < lowestCost {
				lowestCost = r.costs[j]
			}
		}
		priced[j] = price
	}
	return cheapest, lowestCost
}

// pick fills list with task i's candidates, cheapest first, and returns how many
// there are.
func (s selection) pick(i int, r row, priced []float64, cheapest float64, list []candidate, keys []float64) int {
	dearest := cheapest*(1+s.relative) + s.absolute
	cutoff, count := dearest, 0
	if s.least > 1 {
		cutoff = infinity
	}
	for j, price := range priced {
		if price > cutoff || price == infinity {
			continue
		}
		key := price + s.jitter*(cheapest+1e-9)*scatter(i, j)
		if count == len(list) {
			if key >= keys[count-1] {
				continue
			}
			count--
		}
		at := count
		for ; at > 0 && keys[at-1] > key; at-- {
			keys[at], list[at] = keys[at-1], list[at-1]
		}
		keys[at], list[at] = key, candidate{j, r.times[j], r.costs[j]}
		if count++; count == len(list) {
			cutoff = min(cutoff, keys[count-1])
		}
	}
	for count > max(s.least, 1) && priced[list[count-1].node] > dearest {
		count--
	}
	return count
}

// scatter returns a number from 0 to 1 that looks random but depends only on the pair.
func scatter(i, j int) float64 {
	h := (uint64(i)<<32 ^ uint64(j)) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return float64(int64(h>>11)) * 0x1p-53
}
