package search

import "github.com/metasched/metasched/schedule/place/internal/model"

// An exchange sends a task from an overloaded node to another node, which may send one back.
type exchange struct {
	task, node int
	back       int     // None for a plain move
	gain       float64 // the fall in the cost of the two nodes
}

// step makes the best exchange between a random overloaded node and some others. If none gains, it raises the node's
// weights. It returns its work.
func (o *overloadSearch) step() (work int64) {
	a := o.overloaded[o.rng.IntN(len(o.overloaded))]
	best, tried := o.bestExchange(a)
	if best.task == model.None {
		o.raiseWeights(a)
	} else {
		o.apply(a, best)
	}
	return tried + 1
}

// bestExchange goes round the nodes from a random one, until it has done a step's work or has found an exchange that
// gains all of node a's cost. The task of the result is None if no exchange gains.
func (o *overloadSearch) bestExchange(a int) (best exchange, tried int64) {
	best = exchange{task: model.None, gain: o.cost[a] * leastGain}
	start := o.rng.IntN(len(o.nodes))
	for k := range o.nodes {
		if tried >= stepWork || best.gain >= o.cost[a] {
			break
		}
		if b := o.nodes[(start+k)%len(o.nodes)]; b != a {
			tried += o.tryExchanges(a, b, &best)
		}
	}
	return best, tried
}

// tryExchanges replaces best with any better exchange between two nodes, and returns its work.
func (o *overloadSearch) tryExchanges(a, b int, best *exchange) (tried int64) {
	excessA, weightA := o.row(o.excess, a), o.row(o.weight, a)
	excessB, weightB := o.row(o.excess, b), o.row(o.weight, b)
	costBefore := o.cost[a] + o.cost[b]

	for _, i := range o.sampleTasks(a) {
		out := o.row(o.demand, i)
		backs := o.sampleTasks(b)
		for at := -1; at < len(backs); at++ { // at -1, no task comes back
			back, in := model.None, o.zero
			if at >= 0 {
				back = backs[at]
				in = o.row(o.demand, back)
			}

			gain := costBefore
			for k := 0; k < len(out) && gain > best.gain; k++ {
				change := out[k] - in[k]
				gain -= weightA[k]*positive(excessA[k]-change) + weightB[k]*positive(excessB[k]+change)
			}
			if gain > best.gain && o.allowsExchange(i, a, back, b) {
				*best = exchange{task: i, node: b, back: back, gain: gain}
			}
		}
		tried += int64(len(backs) + 1)
	}
	return tried + 1
}

// allowsExchange reports whether a task on node a, and one on node b that may be None, may change places.
func (o *overloadSearch) allowsExchange(task, a, back, b int) bool {
	return o.model.Allows(task, b) && (back == model.None || o.model.Allows(back, a))
}

// sampleTasks returns a node's tasks, or a random run of them if it has many.
func (o *overloadSearch) sampleTasks(j int) []int {
	tasks := o.on[j]
	if len(tasks) <= mostSampled {
		return tasks
	}
	return tasks[o.rng.IntN(len(tasks)-mostSampled+1):][:mostSampled]
}

// apply makes an exchange that was found for node a.
func (o *overloadSearch) apply(a int, e exchange) {
	o.remove(e.task, a)
	o.add(e.task, e.node)
	if e.back != model.None {
		o.remove(e.back, e.node)
		o.add(e.back, a)
	}
}

// raiseWeights makes the resources that are overloaded on a node count for more. Now and then, all weights decay.
func (o *overloadSearch) raiseWeights(j int) {
	weight := o.row(o.weight, j)
	for k, excess := range o.row(o.excess, j) {
		if excess > 0 {
			weight[k] += o.scale[k] * weightStep
		}
	}
	o.updateCost(j)

	if decayDue := o.rng.Float64()*float64(len(o.nodes))*decayEvery < 1; decayDue {
		o.decayWeights()
	}
}

// decayWeights halves what the weights have gained.
func (o *overloadSearch) decayWeights() {
	for _, j := range o.nodes {
		weight := o.row(o.weight, j)
		for k := range weight {
			weight[k] = (weight[k] + o.scale[k]) / 2
		}
		o.updateCost(j)
	}
}
