package search

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A removal is an operator that chooses what a step ruins. Each step draws one of the operators that apply, in
// proportion to their weights.
type removal struct {
	choose  func(*ruinRecreate)
	applies func(*ruinRecreate) bool
	weight  int
}

var removals = []removal{
	{choose: (*ruinRecreate).relieveLightNode, applies: (*ruinRecreate).anyInUse, weight: 1},
	{choose: (*ruinRecreate).makeRoomForWaiting, applies: (*ruinRecreate).anyWaiting, weight: 7},
	{choose: (*ruinRecreate).relieveOverfullNode, applies: (*ruinRecreate).anyOverfull, weight: 4},
	{choose: (*ruinRecreate).drainTask, applies: (*ruinRecreate).anyUndrained, weight: 4},
	{choose: (*ruinRecreate).mendRule, applies: (*ruinRecreate).anyUnkept, weight: 2},
}

// An extension is an operator that adds to relieveLightNode. Each has its own chance, so they may combine.
type extension struct {
	extend  func(r *ruinRecreate, lightNode int)
	applies func(*ruinRecreate) bool
	chance  oneIn
}

var extensions = []extension{
	{extend: (*ruinRecreate).emptyLightNode, applies: (*ruinRecreate).mayPay, chance: oneIn(2)},
	{extend: (*ruinRecreate).undoEmptying, applies: (*ruinRecreate).anyMoved, chance: oneIn(2)},
	{extend: (*ruinRecreate).offerEmptyNode, applies: (*ruinRecreate).anyEmpty, chance: oneIn(4)},
	{extend: (*ruinRecreate).moveGroupOff, applies: (*ruinRecreate).anyGroup, chance: oneIn(3)},
}

func (r *ruinRecreate) anyWaiting() bool   { return r.state.Waiting.Len() > 0 }
func (r *ruinRecreate) anyMoved() bool     { return r.state.Moved.Len() > 0 }
func (r *ruinRecreate) anyInUse() bool     { return r.state.InUse.Len() > 0 }
func (r *ruinRecreate) anyEmpty() bool     { return r.state.Empty.Len() > 0 }
func (r *ruinRecreate) anyOverfull() bool  { return r.state.Overfull.Len() > 0 }
func (r *ruinRecreate) anyUndrained() bool { return r.state.Undrained.Len() > 0 }
func (r *ruinRecreate) anyUnkept() bool    { return r.state.Unkept.Len() > 0 }
func (r *ruinRecreate) anyGroup() bool     { return len(r.model.Groups) > 0 }
func (r *ruinRecreate) packing() bool      { return !r.model.Balance }

// mayPay reports whether to empty a node can lower the objective. For balance, only closed nodes have a cost.
func (r *ruinRecreate) mayPay() bool { return r.packing() || r.model.Nodes[r.nodes[0]].Cost > 0 }

// chooseNodes picks the nodes to ruin: some by a removal operator, and some at random.
func (r *ruinRecreate) chooseNodes() {
	if op, ok := r.drawRemoval(); ok {
		op.choose(r)
	}
	r.addRandomNodes()
}

// drawRemoval draws one of the operators that apply, if any does.
func (r *ruinRecreate) drawRemoval() (removal, bool) {
	applicable, totalWeight := 0, 0
	for _, op := range removals {
		if op.applies(r) {
			applicable++
			totalWeight += op.weight
		}
	}

	ticket := 0
	if applicable > 1 {
		ticket = r.rng.IntN(totalWeight)
	}
	for _, op := range removals {
		if !op.applies(r) {
			continue
		}
		if ticket < op.weight {
			return op, true
		}
		ticket -= op.weight
	}
	return removal{}, false
}

// makeRoomForWaiting makes the more urgent of two waiting tasks the step's target. It ruins a node that could hold the
// target, and the node of one member of each of its rules, since those may be what is in its way.
func (r *ruinRecreate) makeRoomForWaiting() {
	s, m := r.state, r.model
	r.target = r.draw(s.Waiting.Items())
	if other := r.draw(s.Waiting.Items()); m.Tasks[other].Level < m.Tasks[r.target].Level {
		r.target = other
	}

	r.addNode(r.drawNodeFor(r.target))
	r.addKinNodes(r.target)
	r.freeMoves()
}

// addKinNodes ruins the node of one member of each of a task's rules.
func (r *ruinRecreate) addKinNodes(i int) {
	for _, role := range r.model.Tasks[i].Roles {
		member := r.draw(r.model.Rules[role.Rule].Members)
		r.addNode(r.state.Node[member])
	}
}

// relieveOverfullNode repairs for a random task of an overfull node.
func (r *ruinRecreate) relieveOverfullNode() {
	j := r.draw(r.state.Overfull.Items())
	r.repairFor(r.draw(r.state.On[j]))
}

func (r *ruinRecreate) drainTask() { r.repairFor(r.draw(r.state.Undrained.Items())) }

// mendRule repairs for a random member of a rule that is broken.
func (r *ruinRecreate) mendRule() {
	members := r.model.Rules[r.draw(r.state.Unkept.Items())].Members
	if len(members) == 0 {
		return
	}
	if i := r.draw(members); r.state.Node[i] != model.None {
		r.repairFor(i)
	}
}

// repairFor removes a task, perhaps with its companions, and ruins nodes that may be in its way.
func (r *ruinRecreate) repairFor(i int) {
	r.addNode(r.state.Node[i])
	r.addNode(r.drawNodeFor(i))
	if r.flip(kinChance) {
		r.addKinNodes(i)
	}
	if r.model.Tasks[i].Group != model.None && r.flip(wholeGroupChance) {
		r.removeGroupOf(i)
	}
	r.tasks = append(r.tasks, i)
	r.freeMoves()
}

// freeMoves now and then recalls some moves, so that they can be spent on something more urgent.
func (r *ruinRecreate) freeMoves() {
	if r.anyMoved() && r.flip(freeMovesChance) {
		r.undoEmptying(model.None)
	}
}

// moveGroupOff sends the companions of a random task of a node to another domain.
func (r *ruinRecreate) moveGroupOff(j int) {
	if len(r.state.On[j]) == 0 {
		return
	}
	if i := r.draw(r.state.On[j]); r.model.Tasks[i].Group != model.None {
		r.removeGroupOf(i)
	}
}

// removeGroupOf lists a task's companions as the step's group, unless they are very many.
func (r *ruinRecreate) removeGroupOf(i int) {
	group := &r.model.Groups[r.model.Tasks[i].Group]
	if group.Partition.Domains() == 1 {
		return
	}
	r.placer.Poll.Count(len(group.Tasks))
	r.group = r.state.Companions(r.group[:0], i)
	if len(r.group) > mostTied {
		r.group = r.group[:0]
		return
	}
	slices.SortFunc(r.group, r.model.HarderFirst)
	r.groupFrom = group.Partition.DomainOf[r.state.Node[i]]
	r.tasks = append(r.tasks, r.group...)
}

// drawNodeFor returns a random node that could hold a task, or None if it does not find one soon.
func (r *ruinRecreate) drawNodeFor(i int) int {
	for range mostNodeDraws {
		j := r.rng.IntN(len(r.model.Nodes))
		if pin := r.model.Tasks[i].Pin; pin != model.None {
			j = pin
		}
		if r.model.CouldHold(i, j) {
			return j
		}
	}
	return model.None
}

// relieveLightNode ruins a node that would be easy to empty, and gives each extension its chance.
func (r *ruinRecreate) relieveLightNode() {
	j := r.drawLightNode()
	r.addNode(j)
	for _, e := range extensions {
		if e.applies(r) && r.flip(e.chance) {
			e.extend(r, j)
		}
	}
}

// drawLightNode returns, of a few nodes in use, the one whose emptying would save most for each task. For balance, it
// returns the fullest.
func (r *ruinRecreate) drawLightNode() int {
	s := r.state
	best, bestSaving := model.None, -1.0
	for range 1 + r.rng.IntN(mostLightCandidates) {
		j := r.nodeOfRandomTask()
		if j == model.None || r.flip(uniformNodeChance) {
			j = r.draw(s.InUse.Items())
		}

		saving := 0.0
		if n := &r.model.Nodes[j]; r.packing() && !n.AlwaysInUse {
			saving = n.Cost / float64(len(s.On[j]))
		} else if !r.packing() {
			saving = r.utilisation(j)
		}
		if saving > bestSaving {
			best = j
			bestSaving = saving
		}
	}
	return best
}

// utilisation returns the highest share of a resource that a node has in use.
func (r *ruinRecreate) utilisation(j int) (most float64) {
	for k, capacity := range r.model.Nodes[j].Capacity {
		if capacity > 0 {
			most = max(most, 1-float64(r.state.Free(j)[k])/float64(capacity))
		}
	}
	return most
}

// emptyLightNode has the light node lose all its tasks, and take none back.
func (r *ruinRecreate) emptyLightNode(lightNode int) { r.placer.Excluded = lightNode }

// undoEmptying recalls all the tasks that have moved away from one node, so that the moves can be spent elsewhere.
func (r *ruinRecreate) undoEmptying(int) {
	origin := r.model.Tasks[r.draw(r.state.Moved.Items())].Current
	r.addNode(origin)
	for _, i := range r.model.Nodes[origin].Residents {
		if r.state.Moved.Has(i) {
			r.tasks = append(r.tasks, i)
		}
	}
}

// offerEmptyNode adds a node that is not in use, which may then take the place of one that is.
func (r *ruinRecreate) offerEmptyNode(int) { r.addNode(r.draw(r.state.Empty.Items())) }

// addRandomNodes adds the nodes of one or more random tasks, and now and then any node.
func (r *ruinRecreate) addRandomNodes() {
	for {
		r.addNode(r.nodeOfRandomTask())
		if r.flip(anyNodeChance) {
			r.addNode(r.rng.IntN(len(r.model.Nodes)))
		}
		if !r.flip(moreNodesChance) {
			return
		}
	}
}

// nodeOfRandomTask returns None if the task that it draws has no node.
func (r *ruinRecreate) nodeOfRandomTask() int { return r.draw(r.state.Node) }

// addNode adds a node to the ruined ones, unless it is None or among them.
func (r *ruinRecreate) addNode(j int) {
	if j != model.None && !slices.Contains(r.nodes, j) {
		r.nodes = append(r.nodes, j)
	}
}

// ruin removes the tasks that an operator has listed, and then random tasks from each ruined node.
func (r *ruinRecreate) ruin() {
	s := r.state
	slices.Sort(r.tasks)
	r.tasks = slices.Compact(r.tasks)
	for _, i := range r.tasks {
		s.Remove(i)
	}
	for _, j := range r.nodes {
		for range r.drawRemovalCount(j) {
			i := r.draw(s.On[j])
			r.tasks = append(r.tasks, i)
			s.Remove(i)
		}
	}
}

// drawRemovalCount returns how many tasks a ruined node loses: all if it is to be emptied, and otherwise some or all.
func (r *ruinRecreate) drawRemovalCount(j int) int {
	all := len(r.state.On[j])
	if j == r.placer.Excluded {
		return all
	}
	if all > mostRemoved || r.flip(partialRuinChance) {
		return min(all, 1+r.rng.IntN(mostRemoved))
	}
	return all
}
