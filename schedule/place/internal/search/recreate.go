package search

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
)

// recreate places the removed tasks and a few that were waiting. It returns false if a task that is not new finds no
// node.
func (r *ruinRecreate) recreate() bool {
	s, m := r.state, r.model
	if r.target != model.None {
		r.sampleWaiting()
	}
	r.orderTasks()

	if r.target != model.None && r.flip(targetFirstChance) && m.MaxMoves > 0 {
		r.placeWaiting(r.target)
	}
	for _, i := range r.tasks {
		r.place(i)
	}
	for _, i := range r.tasks { // a rule may have needed another task to go first
		if len(m.Tasks[i].Roles) > 0 {
			r.place(i)
		}
	}

	lostItsNode := func(i int) bool { return s.Node[i] == model.None && !m.Tasks[i].IsNew() }
	return !slices.ContainsFunc(r.tasks, lostItsNode)
}

// sampleWaiting chooses the waiting tasks that the step tries to place: the target and a few more. Those are random, or
// they follow the target in the order of the units, and so are like it.
func (r *ruinRecreate) sampleWaiting() {
	s, m := r.state, r.model
	r.sampled = append(r.sampled, r.target)
	similar := r.flip(similarSampleChance)
	unit := m.Tasks[r.target].Unit

	for k := 1; k <= mostSampleDraws && len(r.sampled) < sampledWaiting; k++ {
		i := r.draw(s.Waiting.Items())
		if similar {
			i = m.Units[(unit+k)%len(m.Units)].Tasks[0]
		}
		if s.Waiting.Has(i) && !slices.Contains(r.tasks, i) && !slices.Contains(r.sampled, i) {
			r.sampled = append(r.sampled, i)
		}
	}
}

// orderTasks adds the sampled tasks to the removed ones, and sorts all by priority and then by size, with some noise.
func (r *ruinRecreate) orderTasks() {
	const leastSize = 1e-300 // so that the noise also shuffles tasks that need nothing

	tasks := r.model.Tasks
	removed := len(r.tasks)
	r.tasks = append(r.tasks, r.sampled...)

	noise := r.rng.Float64()
	for k, i := range r.tasks {
		r.noisySize[i] = (tasks[i].Size + leastSize) * (1 - noise*r.rng.Float64())
		if wasWaiting := k >= removed; wasWaiting && r.flip(boostWaitingChance) {
			r.noisySize[i] *= waitingBoost
		}
	}
	slices.SortFunc(r.tasks, func(a, b int) int {
		return cmp.Or(tasks[a].Level-tasks[b].Level, cmp.Compare(r.noisySize[b], r.noisySize[a]))
	})
}

// place looks for a node for a task, unless it has one by now.
func (r *ruinRecreate) place(i int) {
	if r.state.Node[i] != model.None {
		return
	}
	if slices.Contains(r.sampled, i) {
		r.placeWaiting(i)
	} else {
		r.placeRemoved(i)
	}
}

// placeWaiting places a task that had no node before the step. Only the ruined nodes have more room than they had, so
// the others are of no use to it, unless rules tie it.
func (r *ruinRecreate) placeWaiting(i int) {
	unit := &r.model.Units[r.model.Tasks[i].Unit]
	switch {
	case !unit.Tied:
		r.put(i, r.placer.Among(i, r.nodes, greedy.Nowhere))
	case len(unit.Tasks) <= mostTied && r.flip(wholeUnitChance):
		r.placer.PlaceUnit(unit)
	default:
		r.put(i, r.chooseAnywhere(i, greedy.Nowhere))
	}
}

// placeRemoved places a task that the step has removed. One that has a current node mostly returns there, if it can.
func (r *ruinRecreate) placeRemoved(i int) {
	best := greedy.Nowhere
	if t := &r.model.Tasks[i]; !t.IsNew() {
		best = r.placer.On(i, t.Current)
	}

	if best.Found() {
		movesLeft := r.state.Moved.Len() < r.model.MaxMoves
		if !movesLeft || !r.flip(considerMoveChance) {
			r.put(i, best)
			return
		}
		if r.flip(forceMoveChance) {
			best = greedy.Nowhere
		}
	}
	r.put(i, r.chooseAnywhere(i, best))
}

// chooseAnywhere improves on a choice for a task. It looks at the ruined nodes, then if need be at some that are in
// use, and then at some empty ones. For balance, it always looks at all three.
func (r *ruinRecreate) chooseAnywhere(i int, best greedy.Choice) greedy.Choice {
	s, p := r.state, r.placer
	best = p.Among(i, r.nodes, best)

	settled := best.Found() && r.packing()
	wouldOpen := settled && !s.InUse.Has(best.Node)
	if !settled || wouldOpen && r.flip(avoidOpeningChance) {
		best = p.Scan(i, s.InUse.Items(), best)
	}
	if !best.Found() || !r.packing() {
		best = p.Scan(i, s.Empty.Items(), best)
	}
	return best
}

// put carries out a choice, if it has a node.
func (r *ruinRecreate) put(i int, c greedy.Choice) {
	if c.Found() {
		r.state.Put(i, c.Node, c.Cards)
	}
}
