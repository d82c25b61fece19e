package search

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// begin starts an attempt from the state, and reports whether there is one worth making.
func (o *overloadSearch) begin() bool {
	if len(o.resources) == 0 {
		return false
	}
	o.overloaded = o.overloaded[:0]
	o.work = 0

	tasks, ok := o.chooseGoal()
	if !ok {
		return false
	}
	room := o.copyNodes()

	for _, i := range tasks {
		for k, amount := range o.row(o.demand, i) {
			room[k] -= amount
		}
		j := o.cheapestNodeFor(i)
		if j == model.None || slices.Min(room) < 0 {
			return false
		}
		o.add(i, j)
	}
	return true
}

// chooseGoal sets the nodes of the attempt, and returns the tasks that have to be fitted onto them. Those are one task
// that waits or, if no plain task does, all the tasks of a node that is to be emptied.
func (o *overloadSearch) chooseGoal() (tasks []int, ok bool) {
	s := o.state
	o.nodes = append(o.nodes[:0], s.InUse.Items()...)

	waiting := slices.DeleteFunc(slices.Clone(s.Waiting.Items()), o.isFixed)
	if len(waiting) > 0 {
		o.nodes = append(o.nodes, s.Empty.Items()...)
		easiest := slices.MaxFunc(waiting, o.model.MoreConstrainedFirst) // the smallest is the likeliest to fit
		return []int{easiest}, true
	}

	if o.model.Balance {
		return nil, false
	}
	j := o.nodeToEmpty()
	if j == model.None {
		return nil, false
	}
	o.nodes = deleteItem(o.nodes, j)
	return s.On[j], true
}

// nodeToEmpty returns a node that has only plain tasks, and little load for its cost, or None.
func (o *overloadSearch) nodeToEmpty() int {
	s := o.state
	best, least := model.None, math.Inf(1)
	for _, j := range s.InUse.Items() {
		n := &o.model.Nodes[j]
		if n.AlwaysInUse || n.Cost == 0 {
			continue
		}

		// What is free counts half: a small node is the better loss, since it takes less room away.
		load := 0.0
		for r, free := range s.Free(j) {
			load += (float64(n.Free[r]) - float64(free)/2) * o.model.Weight(r)
		}
		loadPerCost := load / n.Cost * (1 + emptyingNoise*o.rng.Float64())
		if loadPerCost < least && !slices.ContainsFunc(s.On[j], o.isFixed) {
			best = j
			least = loadPerCost
		}
	}
	return best
}

// copyNodes gives the attempt's nodes their tasks and room from the state, and their first weights. It returns their
// total room.
func (o *overloadSearch) copyNodes() (room []float64) {
	s := o.state
	room = make([]float64, len(o.resources))
	for _, j := range o.nodes {
		o.on[j] = append(o.on[j][:0], s.On[j]...)
		o.on[j] = slices.DeleteFunc(o.on[j], o.isFixed)
		o.cost[j] = 0
		copy(o.row(o.weight, j), o.scale)

		excess := o.row(o.excess, j)
		for k, r := range o.resources {
			free := float64(max(s.Free(j)[r], 0))
			excess[k] = -free
			room[k] += free
		}
	}
	return room
}

// cheapestNodeFor returns the node whose overload a task would raise least, of the nodes that could hold it, or None.
func (o *overloadSearch) cheapestNodeFor(i int) int {
	demand := o.row(o.demand, i)
	best, least := model.None, math.Inf(1)
	for _, j := range o.nodes {
		rise := o.costWith(j, demand) - o.cost[j]
		if rise < least && o.model.CouldHold(i, j) {
			best = j
			least = rise
		}
	}
	return best
}

// advance goes on with the attempt for about a quota of work. It returns the work that it did, and whether the attempt
// has ended. One that ends in success has changed the state.
func (o *overloadSearch) advance(quota int64) (spent int64, ended bool) {
	for len(o.overloaded) > 0 && spent < quota {
		spent += o.step()
	}
	o.work += spent

	switch {
	case len(o.overloaded) == 0:
		o.commit()
		return spent, true
	case o.work > o.patience:
		o.patience *= 2
		return spent, true
	default:
		return spent, false
	}
}

// commit carries a successful attempt over to the state.
func (o *overloadSearch) commit() {
	s := o.state
	mark := s.Mark()
	for _, j := range o.nodes {
		for _, i := range o.on[j] {
			if s.Node[i] != j {
				s.Put(i, j, 0)
			}
		}
	}
	if o.overfillsState() { // the attempt's sums are rounded past 2⁵³, and the state's are exact
		s.Undo(mark)
	}
	s.Commit()
}

// overfillsState reports whether the state has a node that is overfull, by more than its fixed tasks make it.
func (o *overloadSearch) overfillsState() bool {
	for _, j := range o.nodes {
		for _, r := range o.resources {
			if o.state.Free(j)[r] < min(o.model.Nodes[j].Free[r], 0) {
				return true
			}
		}
	}
	return false
}
