package overload

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A trade gives up some nodes, and may take some cheaper empty ones into use in their place.
type trade struct {
	closed, opened []int
	saving         float64   // after the price of the moves that it takes at least
	room           []float64 // what all nodes would have free
	effort         effort
}

// saveCost is the goal that the nodes in use cost less. It makes one trade, or a batch of them.
func (o *Search) saveCost() bool {
	closable := o.closableNodes()
	room := o.room()
	var closed []int
	saving, spent := 0.0, effort{}
	for range o.batch {
		t := o.bestTrade(closable, room, spent)
		if t.saving <= 0 {
			break
		}
		for _, j := range t.opened {
			o.include(j)
		}
		for _, j := range t.closed {
			o.exclude(j)
			saving += o.model.Nodes[j].Cost
		}
		for _, j := range t.opened {
			saving -= o.model.Nodes[j].Cost
		}
		closable = slices.DeleteFunc(closable, func(j int) bool { return !o.nodes.Has(j) })
		closed = append(closed, t.closed...)
		room = t.room
		spent = spent.plus(t.effort)
	}

	pricesNow := o.trial.Totals().Objective - o.trial.NodeCost()
	o.maxPrices = pricesNow + saving*(1-leastGain)
	return len(closed) > 0 && o.emptyNodes(closed)
}

// emptyNodes takes the tasks off some nodes that no longer take part, the largest first. Daemons stay.
func (o *Search) emptyNodes(nodes []int) bool {
	var tasks []int
	for _, j := range nodes {
		tasks = append(tasks, o.trial.On[j]...)
	}
	slices.SortFunc(tasks, o.model.HarderFirst)

	for _, i := range tasks {
		stays := o.model.Tasks[i].Daemon || o.nodes.Has(o.trial.Node[i])
		if !stays && !o.relocate(i) {
			return false
		}
	}
	return true
}

// closableNodes returns some nodes that could be given up, those with little load for their cost first.
func (o *Search) closableNodes() (nodes []int) {
	m := o.model
	all := o.nodes.Items()
	start := o.rng.IntN(max(len(all), 1))
	key := map[int]float64{}
	for k := 0; k < len(all) && len(nodes) < closableSample*o.batch; k++ {
		j := all[(start+k)%len(all)]
		if n := &m.Nodes[j]; !n.AlwaysInUse && n.Cost > 0 && !slices.ContainsFunc(o.trial.On[j], o.isPinned) {
			nodes = append(nodes, j)
			key[j] = o.loadPerCost(j) * (1 + emptyingNoise*o.rng.Float64())
		}
	}
	slices.SortFunc(nodes, func(a, b int) int { return cmp.Or(cmp.Compare(key[a], key[b]), a-b) })
	o.work += int64(len(nodes)) * probeWork
	return nodes
}

func (o *Search) isPinned(i int) bool {
	t := &o.model.Tasks[i]
	return t.IsNew() && t.Pin != model.None && !t.Daemon
}

// loadPerCost is low for a node that is easy to give up. Where moves are scarce, its load is the moves that it takes.
// Otherwise what is free counts half: a small node is the better loss, since it takes less room away.
func (o *Search) loadPerCost(j int) float64 {
	n := &o.model.Nodes[j]
	load := 0.0
	for k, excess := range o.row(o.excess, j) {
		load += (float64(n.Free[o.resources[k]]) + excess/2) * o.model.Weight(o.resources[k])
	}
	if o.moveCost > 0 {
		load *= float64(1 + o.effortToEmpty(j).moves)
	}
	return load / n.Cost
}

func (o *Search) effortToEmpty(j int) (e effort) {
	for _, i := range o.trial.On[j] {
		e = e.plus(o.effortOf(i, model.None))
	}
	return e
}

// bestTrade returns the best of some random trades, or the zero trade. The more attempts have failed, the fewer it
// chooses among, so that the same is not tried again and again.
func (o *Search) bestTrade(closable []int, room []float64, spent effort) (best trade) {
	bestWorth := 0.0
	draws := mostTradeDraws
	if o.failures > 0 {
		draws = 1 + o.rng.IntN(mostTradeDraws)
	}
	for k := 0; k < mostTradeDraws && (k < draws || best.saving == 0); k++ {
		var opened []int
		if k > 0 {
			opened = o.drawEmptyNodes()
		}
		if k > 0 && len(o.model.Shapes) == 1 {
			break
		}
		t := o.completeTrade(opened, closable, room, spent)
		if worth := o.worth(&t, room); worth > bestWorth {
			best = t
			bestWorth = worth
		}
	}
	return best
}

// drawEmptyNodes returns a few empty nodes of one random shape, that take no part yet.
func (o *Search) drawEmptyNodes() (nodes []int) {
	m := o.model
	if o.trial.Empty.Len() == 0 {
		return nil
	}
	shape := m.Shapes[m.Nodes[o.draw(o.trial.Empty.Items())].Shape]
	if rareShapesToo := o.rng.IntN(2) == 0; rareShapesToo {
		shape = m.Shapes[o.rng.IntN(len(m.Shapes))]
	}

	wanted := 1 + o.rng.IntN(1<<o.rng.IntN(mostOpenedLog+1))
	start := o.rng.IntN(len(shape))
	for k := 0; k < len(shape) && len(nodes) < wanted; k++ {
		j := shape[(start+k)%len(shape)]
		if o.trial.Empty.Has(j) && !o.nodes.Has(j) && !m.Nodes[j].Drain {
			nodes = append(nodes, j)
		}
		o.work++
	}
	return nodes
}

// completeTrade chooses the nodes to give up for some that are opened. It goes through the closable ones, and takes
// each that the room allows, until the trade saves something. If it opens any, it goes on while it loses no room.
func (o *Search) completeTrade(opened, closable []int, room []float64, spent effort) trade {
	m := o.model
	t := trade{opened: opened, room: slices.Clone(room)}
	for _, j := range opened {
		t.saving -= m.Nodes[j].Cost
		o.addCapacity(t.room, j, +1)
	}
	shape := model.None
	if oneShape := len(opened) > 0 && len(closable) > 0 && o.rng.IntN(2) == 0; oneShape {
		shape = m.Nodes[o.draw(closable)].Shape
	}

	for _, j := range closable[:min(len(closable), closableSample)] {
		o.work++
		floor := o.zero
		if t.saving > 0 {
			floor = room
		}
		if shape != model.None && m.Nodes[j].Shape != shape || !o.canSpare(t.room, j, floor) {
			continue
		}
		e := o.effortToEmpty(j)
		gain := m.Nodes[j].Cost - m.MovePrice*float64(e.moves) - m.MoveSizePrice*float64(e.size)
		if gain <= 0 || !o.affords(spent.plus(t.effort).plus(e)) {
			continue
		}

		t.closed = append(t.closed, j)
		t.saving += gain
		t.effort = t.effort.plus(e)
		o.addCapacity(t.room, j, -1)
		if len(opened) == 0 {
			break
		}
	}
	return t
}

func (o *Search) addCapacity(room []float64, j int, sign float64) {
	for k, r := range o.resources {
		room[k] += sign * float64(max(o.model.Nodes[j].Free[r], 0))
	}
}

// canSpare reports whether some room without a node's would still be at least a floor.
func (o *Search) canSpare(room []float64, j int, floor []float64) bool {
	for k, r := range o.resources {
		if room[k]-float64(max(o.model.Nodes[j].Free[r], 0)) < floor[k] {
			return false
		}
	}
	return true
}

// worth returns what a trade saves for the shares that it takes of the room and of the moves that are left.
func (o *Search) worth(t *trade, room []float64) float64 {
	m, now := o.model, o.trial.Totals()
	if t.saving <= leastGain*now.Objective {
		return 0
	}
	share := leastShare
	for k, before := range room {
		if t.room[k] < before {
			share = max(share, 1-t.room[k]/before)
		}
	}
	if o.moveCost > 0 {
		moves := float64(t.effort.moves) / float64(max(m.MaxMoves-now.Moves, 1))
		size := float64(t.effort.size) / float64(max(m.MaxMoveSize-now.MoveSize, 1))
		share += math.Max(moves, size)
	}
	return t.saving / share
}
