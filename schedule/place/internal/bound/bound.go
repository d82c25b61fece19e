// Package bound proves lower bounds for all plans that place the same tasks.
package bound

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// margin scales a bound down, to allow for errors of rounding.
const margin = 1 - 1e-10

// Bounds holds a bound for each part of a score that has one.
type Bounds struct {
	Broken    int64
	Penalty   float64
	Objective float64
}

// RulesMayImprove reports whether a state breaks its rules by more than the bounds say it must.
func (b Bounds) RulesMayImprove(s *state.State) bool {
	return s.Totals().Broken > b.Broken || s.Penalty()*margin > b.Penalty
}

// Of returns the bounds for the plans that place the tasks that a state does. The bound on the objective is only for
// those that are no worse than the state in any of the parts of the score before it.
func Of(s *state.State) Bounds {
	p := newPremises(s, func(i int) bool { return s.Node[i] != model.None })
	score := s.Totals()
	p.relieved = score.Overload == 0
	p.drained = score.Undrained == 0
	p.mended = score.Broken <= p.bounds.Broken
	p.preferred = p.preferred && score.Penalty*margin <= p.bounds.Penalty
	return p.prove()
}

// Ideal returns the bounds for a plan that places every task that fits a node, and reaches the bound on every part of
// the score. Any state of the model will do.
func Ideal(s *state.State) Bounds {
	return newPremises(s, func(i int) bool { return !s.Model.Tasks[i].Unplaceable }).prove()
}

// premises says which plans a bound on the objective is for.
type premises struct {
	model  *model.Model
	placed func(task int) bool
	bounds Bounds // without the objective

	relieved  bool // no task of the model overfills its node
	drained   bool // none is on a node that is to be drained
	mended    bool // each hard rule is broken as little as its bound says
	preferred bool // and so is each soft rule

	reachesOutside map[classIn]bool // the answers of mayLeaveDomains so far
}

func newPremises(s *state.State, placed func(task int) bool) *premises {
	p := &premises{
		model:          s.Model,
		placed:         placed,
		relieved:       true,
		drained:        true,
		mended:         true,
		preferred:      s.Model.PenaltyPrice == 0,
		reachesOutside: map[classIn]bool{},
	}
	for k := range p.model.Rules {
		r := &p.model.Rules[k]
		least := s.Breach(k).Amount // which no plan changes, if all the members are fixed
		if len(r.Members) > 0 {
			least = p.leastBroken(r)
		}
		if r.Soft() {
			p.bounds.Penalty += r.Weight * float64(least)
		} else {
			p.bounds.Broken += least
		}
	}
	return p
}

// prove returns the bounds with the one on the objective.
func (p *premises) prove() Bounds {
	m, b := p.model, p.bounds
	b.Objective = m.PenaltyPrice * b.Penalty * margin
	for i := range m.Tasks {
		if t := &m.Tasks[i]; p.mustLeave(t) {
			b.Objective += m.PriceOfMove(t) * margin
		}
	}

	tasks, room := p.tasksAndRoom()
	if m.Balance {
		b.Objective += balanceBound(m, tasks, room)
	} else {
		b.Objective += p.packingBound(tasks, room)
	}
	return b
}

// mustLeave reports whether a task is on a node that the plans drain.
func (p *premises) mustLeave(t *model.Task) bool {
	return p.drained && !t.IsNew() && p.model.Nodes[t.Current].Drain
}

// tasksAndRoom returns the tasks that are sure to lie within the room of their nodes, and that room, by node and
// resource. A closed node has room only for the tasks that may stay on it.
func (p *premises) tasksAndRoom() (tasks []int, room [][]int64) {
	m := p.model
	staying := make([]int64, len(m.Nodes)*m.Resources)
	room = slices.Collect(slices.Chunk(staying, m.Resources))
	for i := range m.Tasks {
		if t := &m.Tasks[i]; !t.IsNew() && !p.mustLeave(t) {
			for _, n := range t.Needs {
				room[t.Current][n.Resource] += n.Amount
			}
		}
	}

	for i := range m.Tasks {
		t := &m.Tasks[i]
		mayOverfill := !p.relieved && !t.IsNew() && (t.Cards > 0 || exceeds(room[t.Current], m.Nodes[t.Current].Free))
		if p.placed(i) && !mayOverfill {
			tasks = append(tasks, i)
		}
	}

	for j := range m.Nodes {
		for r, free := range m.Nodes[j].Free {
			if m.Nodes[j].Closed {
				free = min(free, room[j][r])
			}
			room[j][r] = max(free, 0)
		}
	}
	return tasks, room
}

func exceeds(load, free []int64) bool {
	for r, amount := range load {
		if amount > max(free[r], 0) {
			return true
		}
	}
	return false
}

// totalDemand returns what some tasks need, by resource.
func totalDemand(m *model.Model, tasks []int) []float64 {
	demand := make([]float64, m.Resources)
	for _, i := range tasks {
		for _, n := range m.Tasks[i].Needs {
			demand[n.Resource] += float64(n.Amount)
		}
	}
	return demand
}
