package overload

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A goal makes the change with which an attempt begins, and reports whether it could.
type goal func(*Search) bool

// drawGoal returns a goal that applies, or nil. The more urgent ones are the likelier.
func (o *Search) drawGoal() goal {
	s := o.trial
	var goals []goal
	add := func(applies bool, g goal) {
		if applies {
			goals = append(goals, g)
		}
	}
	add(s.Overfull.Len() > 0, (*Search).relieveNode)
	add(s.Undrained.Len() > 0, (*Search).drainTask)
	add(s.Waiting.Len() > 0, (*Search).placeWaiting)
	add(o.ideal.RulesMayImprove(s), (*Search).mendRule)
	add(!o.model.Balance, (*Search).saveCost)

	for k, g := range goals {
		if k == len(goals)-1 || o.rng.IntN(urgentGoalOdds+1) > 0 {
			return g
		}
	}
	return nil
}

// includeEmptyNodes lets all empty nodes take part, for a goal that outranks their cost.
func (o *Search) includeEmptyNodes() {
	for _, j := range o.trial.Empty.Items() {
		o.includeIfSound(j)
	}
}

// relieveNode is the goal that an overfull node is no longer so.
func (o *Search) relieveNode() bool {
	o.includeEmptyNodes()
	j := o.draw(o.trial.Overfull.Items())
	if o.model.Nodes[j].Drain {
		return false
	}
	o.include(j)
	return true
}

// drainTask is the goal that a task leaves a node that is to be drained.
func (o *Search) drainTask() bool {
	o.includeEmptyNodes()
	return o.relocate(o.draw(o.trial.Undrained.Items()))
}

// placeWaiting is the goal that one more unit is placed: of a few that wait, the one that is likeliest to fit.
func (o *Search) placeWaiting() bool {
	o.includeEmptyNodes()
	tasks, waiting := o.model.Tasks, o.trial.Waiting.Items()
	i := o.draw(waiting)
	for range o.rng.IntN(mostWaitingDraws) {
		if other := o.draw(waiting); tasks[other].Size < tasks[i].Size {
			i = other
		}
	}
	return o.nodes.Len() > 0 && o.placeUnit(i)
}

// placeUnit places a task alone if the rules allow that, or else with the rest of its unit.
func (o *Search) placeUnit(i int) bool {
	mark := o.trial.Mark()
	if j := o.cheapestNode(i, o.nodes.Items(), state.Relaxation{}); j != model.None {
		o.put(i, j)
		if o.trial.Illegal.Len() == 0 {
			return true
		}
		o.undo(mark)
	}

	unit := &o.model.Units[o.model.Tasks[i].Unit]
	tasks := slices.DeleteFunc(slices.Clone(unit.Tasks), func(k int) bool { return !o.trial.Waiting.Has(k) })
	if !unit.Tied || len(tasks) > mostKin {
		return false
	}
	inserted := false
	if o.model.Tasks[tasks[0]].Group == model.None {
		inserted = o.insertAll(tasks, o.nodes.Items())
	} else {
		inserted = o.insertTogether(tasks, model.None)
	}
	if !inserted || o.trial.Illegal.Len() > 0 {
		o.undo(mark)
		return false
	}
	return true
}

// mendRule is the goal that a rule is less broken. It tries a few members, since some rules cannot be kept any better.
func (o *Search) mendRule() bool {
	s := o.trial
	if withEmpty := o.model.PenaltyPrice == 0 && o.rng.IntN(2) == 0; withEmpty {
		o.includeEmptyNodes()
	}
	for range mostMendDraws {
		rule := o.draw(s.Unkept.Items())
		members := o.model.Rules[rule].Members
		if len(members) == 0 {
			continue
		}
		i := o.draw(members)
		if s.Node[i] == model.None || s.Relief(rule, i).Amount >= 0 {
			continue
		}

		mark, before := s.Mark(), s.Breach(rule).Amount
		if o.relocate(i) && s.Breach(rule).Amount < before {
			return true
		}
		o.undo(mark)
	}
	return false
}
