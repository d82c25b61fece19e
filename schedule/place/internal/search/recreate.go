package search

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
)

// recreate places the removed tasks and a few that were waiting. A task that is not new and finds no node returns to
// its current one, whatever that breaks.
func (r *ruinRecreate) recreate() {
	s, m := r.state, r.model
	if r.target != model.None {
		r.sampleWaiting()
	}
	r.orderTasks()
	r.placer.Near = r.nodes

	if len(r.group) > 0 {
		r.placer.PlaceTogether(r.group, r.groupFrom)
	}
	if r.target != model.None && r.flip(targetFirstChance) && m.MaxMoves > 0 {
		r.place(r.target)
	}
	for _, i := range r.tasks {
		r.place(i)
	}
	for _, i := range r.tasks { // a rule may have needed another task to go first
		if len(m.Tasks[i].Roles) > 0 {
			r.place(i)
		}
	}

	for _, i := range r.tasks {
		if s.Node[i] == model.None && !m.Tasks[i].IsNew() {
			s.Return(i)
		}
	}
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

// orderTasks adds the sampled tasks to the removed ones, and sorts all by size, with some noise. If any task is to
// be left out, the more urgent go first.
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
		if r.target != model.None && tasks[a].Level != tasks[b].Level {
			return tasks[a].Level - tasks[b].Level
		}
		return cmp.Compare(r.noisySize[b], r.noisySize[a])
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
// the others are of no use to it, unless it has rules.
func (r *ruinRecreate) placeWaiting(i int) {
	t := &r.model.Tasks[i]
	switch unit := &r.model.Units[t.Unit]; {
	case len(t.Roles) == 0:
		r.placer.Begin(i)
		r.put(i, r.placer.Among(i, r.nodes, greedy.Nowhere))
	case unit.Tied && len(unit.Tasks) <= mostTied && r.flip(wholeUnitChance):
		r.placer.PlaceUnit(unit)
	default:
		r.placer.Begin(i)
		r.put(i, r.chooseAnywhere(i, greedy.Nowhere))
	}
}

// placeRemoved places a task that the step has removed. One that has a current node mostly returns there, if it can and
// its rules are content.
func (r *ruinRecreate) placeRemoved(i int) {
	t := &r.model.Tasks[i]
	r.placer.Begin(i)
	if t.IsNew() {
		r.put(i, r.chooseAnywhere(i, greedy.Nowhere))
		return
	}

	best := r.placer.On(i, t.Current)
	content := best.Ideal()
	if !r.state.CanAffordMove(i) || content && !r.flip(considerMoveChance) {
		r.put(i, best)
		return
	}
	if content && r.flip(forceMoveChance) {
		best = greedy.Nowhere
	}
	r.put(i, r.chooseAnywhere(i, best))
}

// chooseAnywhere improves on a choice for a task. It looks at the ruined nodes, and if need be at some others. For
// balance, it always does.
func (r *ruinRecreate) chooseAnywhere(i int, best greedy.Choice) greedy.Choice {
	best = r.placer.Among(i, r.nodes, best)
	settled := best.Ideal() && r.packing()
	wouldOpen := settled && !r.state.InUse.Has(best.Node)
	if !settled || wouldOpen && r.flip(avoidOpeningChance) {
		best = r.placer.Anywhere(i, best)
	}
	return best
}

// put carries out a choice, if it has a node.
func (r *ruinRecreate) put(i int, c greedy.Choice) {
	if c.Found() {
		r.state.Put(i, c.Node, c.Cards)
	}
}
