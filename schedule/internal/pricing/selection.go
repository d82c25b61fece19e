package pricing

import (
	"math"
)

// A selection says which of a task's pairs are listed.
type selection struct {
	least, most        int     // of the cheapest
	relative, absolute float64 // how much dearer than the cheapest a node may be

	// jitter is the share by which costs are perturbed when there are too many nodes
	// to list. Without it, all tasks would list the same few of many equal nodes.
	jitter float64

	// A list from which plans are made also counts overshoot, and has so many more pairs: those
	// that are shorter than the cheap ones, and those that finish after the cutoff.
	forSearch     bool
	shorter, late int
}

// Breadth says how far from the prices' advice a search should look.
type Breadth struct {
	// A task should have from Least to Most candidates.
	Least, Most int

	// Coarseness is how much hotter than usual the search has to be. With few tasks the
	// optimum lies far from the relaxation, and prices say little.
	Coarseness float64

	// Reach is how much more reduced cost than usual a candidate may have. With few tasks to
	// a node, each node wastes much of a task, and a dear candidate that fills it may pay. With
	// very many, the cheapest ones fill it well.
	Reach float64
}

func (r *relaxation) breadth() Breadth {
	m, placed := r.model, float64(max(len(r.placed), 1))
	few := fewTasks / placed
	sizes, tasks := &m.Thresholds, max(m.Tasks, 1)
	b := Breadth{Least: max(sizes.MinOptions/tasks, 1), Coarseness: max(few*few, 1)}
	b.Reach = max(b.Coarseness, fewPerNode*float64(m.Nodes)/placed)
	if m.MakespanOnly() {
		b.Reach *= min(math.Sqrt(manyPerSlot/r.tasksPerSlot()), 1)
	} else { // prices only approximate the rest
		b.Least = max(b.Least, sizes.MinPairs)
	}
	wide := min(int(pairsPerSlot/r.tasksPerSlot()), sizes.WideOptions/tasks)
	usual := min(sizes.UsualPairs, max(sizes.MaxOptions/tasks, 2))
	b.Most = max(sizes.UsualOptions/tasks, wide, usual, b.Least)
	return b
}

// searchSelection returns the selection of the pairs that a search may use.
func (r *relaxation) searchSelection() selection {
	b := r.breadth()
	return selection{
		least: b.Least, most: b.Most, absolute: searchReach * b.Reach * r.typical, jitter: searchJitter,
		forSearch: true, shorter: shorterPairs, late: max(b.Most/lateOneIn, leastLatePairs),
	}
}

// poolSelection returns the selection of the pairs on which profits are learnt.
func (r *relaxation) poolSelection() selection {
	return selection{least: 2, most: poolPairs, relative: 1, jitter: searchJitter, forSearch: true, shorter: shorterPairs, late: leastLatePairs}
}

// tasksPerSlot counts the slots that are free by the makespan bound. It is at least 1.
func (r *relaxation) tasksPerSlot() float64 {
	slots := 0.0
	for j, slowness := range r.model.Summary.Slowness {
		if _, free := r.model.Slots[j].Supply(r.makespanBound); slowness > 0 {
			slots += float64(free)
		}
	}
	return max(float64(len(r.placed))/max(slots, 1), 1)
}

// sample returns the tasks on which to balance the prices in an epoch, and the selection.
// Where each task ties among many nodes, it speaks for many, and a sample of the tasks
// tells as much as all would.
func (r *relaxation) sample(epoch int, smoothing float64) ([]int, selection) {
	fewest := r.model.Thresholds.SampleTasks
	probes := max(fewest/4, 1)
	choice := selection{most: epochPairs, relative: epochMargin * smoothing, jitter: epochJitter * smoothing}
	if len(r.placed) < 2*fewest {
		return r.placed, choice
	}
	row, p, spread := r.model.NewRow(), r.newPicker(choice), 0.0
	for _, i := range oneIn(len(r.placed)/probes, r.placed, epoch)[:probes] {
		r.model.Fill(row, i)
		p.price(i, row)
		spread += 1 / float64(len(p.within(least(p.pays)*(1+smoothing))))
	}
	// The noise in a node's load falls with the tasks that consider it. It moves the price
	// less, the more readily those tasks go elsewhere, and should move it less than the smoothing.
	ties := float64(probes) / spread
	wanted := float64(r.model.Nodes) / ties * max(leastDraws, sampleDraws/((ties-1+smoothing)*(ties-1+smoothing)))
	// Samples grow from epoch to epoch, or their noise could keep the prices from resting.
	stride := int(float64(len(r.placed)) / (max(wanted, float64(fewest)) * math.Pow(sampleGrowth, float64(epoch))))
	if stride <= 1 {
		return r.placed, choice
	}
	choice.most *= stride
	return oneIn(stride, r.placed, epoch), choice
}

// oneIn picks one from each run of so many tasks; another for another epoch.
func oneIn(stride int, tasks []int, epoch int) []int {
	picked := make([]int, len(tasks)/stride)
	for run := range picked {
		picked[run] = tasks[run*stride+int(scatter(run, epoch)*float64(stride))]
	}
	return picked
}
