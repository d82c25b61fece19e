package schedule

import "math"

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
