package overload

import "github.com/metasched/metasched/schedule/place/internal/model"

// An exchange sends a task from an overloaded node to another node, which may send one back.
type exchange struct {
	task, node int
	back       int     // None for a plain move
	gain       float64 // the fall in the cost of the two nodes
}

// step makes the best exchange between a random overloaded node and some others. If none gains, it tries to exchange a
// group, and raises the node's weights.
func (o *Search) step() {
	o.work++
	a := o.draw(o.overloaded.Items())
	if repacked := o.repackCards(a); repacked {
		return
	}

	if best := o.bestExchange(a); best.task != model.None {
		o.apply(a, best)
	} else if exchanged := o.exchangeGroup(a); !exchanged {
		o.raiseWeights(a)
	}
	o.trial.Commit()
}

func (o *Search) draw(list []int) int { return list[o.rng.IntN(len(list))] }

// bestExchange looks at other nodes until it has done a step's work, or has found an exchange that gains all of node
// a's cost. The task of the result is None if no exchange gains.
func (o *Search) bestExchange(a int) exchange {
	best := exchange{task: model.None, gain: o.cost[a] * leastGain}
	if near := o.nodesNear(a); len(near) > 1 {
		o.tryNodes(a, near, stepWork/2, &best)
	}
	o.tryNodes(a, o.nodes.Items(), stepWork, &best)
	return best
}

// nodesNear returns the nodes that a random task of a node can reach without leaving its group, if those are few.
func (o *Search) nodesNear(j int) []int {
	if len(o.model.Groups) == 0 {
		return nil
	}
	group := o.model.Tasks[o.draw(o.trial.On[j])].Group
	if group == model.None {
		return nil
	}
	partition := o.model.Groups[group].Partition
	if d := partition.DomainOf[j]; d >= 0 && 2*len(partition.Nodes[d]) <= len(o.model.Nodes) {
		return partition.Nodes[d]
	}
	return nil
}

// tryNodes goes round some nodes from a random one, for at most an amount of work.
func (o *Search) tryNodes(a int, nodes []int, work int64, best *exchange) {
	end := o.work + work
	at := o.rng.IntN(len(nodes))
	for range nodes {
		if o.work >= end || best.gain >= o.cost[a] {
			return
		}
		if at == len(nodes) {
			at = 0
		}
		if b := nodes[at]; b != a && o.nodes.Has(b) {
			o.tryExchanges(a, b, best)
		}
		at++
	}
}

// tryExchanges replaces best with any better exchange between two nodes. It first estimates a gain from the totals of
// the resources, which is never too low, and so spares most exchanges the look at cards and rules.
func (o *Search) tryExchanges(a, b int, best *exchange) {
	excessA, weightA := o.row(o.excess, a), o.row(o.weight, a)
	excessB, weightB := o.row(o.excess, b), o.row(o.weight, b)
	costBefore := o.cost[a] + o.cost[b]
	backs := o.sampleTasks(b)
	o.work++

	for _, i := range o.sampleTasks(a) {
		if len(o.model.Groups) > 0 && o.boundTo(i, a, b) {
			continue
		}
		out := o.row(o.demand, i)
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
			if gain > best.gain && !o.consider(a, exchange{task: i, node: b, back: back, gain: gain}, best) {
				break
			}
		}
		o.work += int64(len(backs) + 1)
	}
}

// boundTo reports whether a rule of the kind Together surely keeps a task from leaving node a for node b alone.
func (o *Search) boundTo(i, a, b int) bool {
	for _, role := range o.model.Tasks[i].Roles {
		r := &o.model.Rules[role.Rule]
		if !role.Subject || !r.KeepsTogether() || r.DomainOf[a] == r.DomainOf[b] {
			continue
		}
		hasCompany := o.trial.CountIn(int(role.Rule), r.DomainOf[a]).Others > 1 || !role.Other
		if hasCompany && o.trial.CountIn(int(role.Rule), r.DomainOf[b]).Others == 0 {
			return true
		}
	}
	return false
}

// consider replaces best with an exchange whose estimate is better, if it is allowed and its true gain is better too.
// It returns false if the task cannot go to the node at all.
func (o *Search) consider(a int, e exchange, best *exchange) (mayGo bool) {
	o.work += checkWork
	if !o.takes(e.task, e.node) {
		return false
	}
	if e.back != model.None && (!o.takes(e.back, a) || o.boundTo(e.back, e.node, a)) {
		return true
	}

	if o.cardColumn != model.None {
		o.work += checkWork
		e.gain = -o.rise(a, e.task, e.back) - o.rise(e.node, e.back, e.task)
	}
	effort := o.effortOf(e.task, e.node).plus(o.effortOf(e.back, a))
	e.gain -= o.moveCost * float64(max(effort.moves, 0))
	if e.gain <= best.gain || !o.affords(effort) {
		return true
	}

	if o.hasRules(e.task) || o.hasRules(e.back) {
		o.work += probeWork
		effect := o.trial.ProbeExchange(e.task, e.node, e.back)
		if effect.Illegal > 0 || effect.Broken > 0 || effect.Penalty > 0 {
			return true
		}
	}
	*best = e
	return true
}

func (o *Search) hasRules(i int) bool { return i != model.None && len(o.model.Tasks[i].Roles) > 0 }

// An effort is a change in the number of moves, and in their size.
type effort struct {
	moves int
	size  int64
}

func (a effort) plus(b effort) effort { return effort{moves: a.moves + b.moves, size: a.size + b.size} }

// effortOf returns the effort of sending a task, which may be None, from its node in the trial to another.
func (o *Search) effortOf(i, to int) effort {
	if i == model.None || o.model.Tasks[i].IsNew() {
		return effort{}
	}
	switch t, moved := &o.model.Tasks[i], o.trial.Moved.Has(i); {
	case moved && to == t.Current:
		return effort{moves: -1, size: -t.MoveSize}
	case !moved && to != t.Current:
		return effort{moves: +1, size: +t.MoveSize}
	default:
		return effort{}
	}
}

// affords reports whether an effort is within the limits on moves, and within what the attempt can pay.
func (o *Search) affords(e effort) bool {
	if e == (effort{}) {
		return true
	}
	m, now := o.model, o.trial.Totals()
	prices := now.Objective - o.trial.NodeCost() + m.MovePrice*float64(e.moves) + m.MoveSizePrice*float64(e.size)
	return now.Moves+e.moves <= m.MaxMoves && now.MoveSize+e.size <= m.MaxMoveSize && prices <= o.maxPrices
}

// sampleTasks returns a node's tasks, or a random run of them if it has many.
func (o *Search) sampleTasks(j int) []int {
	tasks := o.trial.On[j]
	if len(tasks) <= mostSampled {
		return tasks
	}
	return tasks[o.rng.IntN(len(tasks)-mostSampled+1):][:mostSampled]
}

// apply makes an exchange that was found for node a.
func (o *Search) apply(a int, e exchange) {
	if e.back != model.None && o.needsCards(e.task) { // its cards must be free when the other task chooses
		o.put(e.back, model.None)
	}
	o.put(e.task, e.node)
	if e.back != model.None {
		o.put(e.back, a)
	}
}

// raiseWeights makes the resources that are overloaded on a node count for more. Now and then, all weights decay.
func (o *Search) raiseWeights(j int) {
	weight := o.row(o.weight, j)
	for k, excess := range o.row(o.excess, j) {
		if excess > 0 || k == o.cardColumn && o.cardExcess(j, o.trial.CardsOf(j)) > 0 {
			weight[k] += o.scale[k] * weightStep
		}
	}
	o.update(j)

	if decayDue := o.rng.Float64()*float64(o.nodes.Len())*decayEvery < 1; decayDue {
		o.decayWeights()
	}
}

// decayWeights halves what the weights have gained.
func (o *Search) decayWeights() {
	for _, j := range o.nodes.Items() {
		weight := o.row(o.weight, j)
		for k := range weight {
			weight[k] = (weight[k] + o.scale[k]) / 2
		}
		o.update(j)
	}
}
