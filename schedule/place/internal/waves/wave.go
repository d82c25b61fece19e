package waves

import (
	"math"
	"math/bits"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A wave holds what some moves need if they run at once and end in any order. It assumes the worst: that all have
// arrived and none has left, or for a rule that minds a departure, the other way round too.
type wave struct {
	model *model.Model
	start *state.State // the cluster before the wave

	amounts map[slot]int64 // by node and resource
	shares  map[slot]int   // by node and card
	flows   map[slot]flow  // by rule and domain
	rules   map[int]*ruleFlow
	steps   int // that have been reserved

	// These count only the moves that have joined.
	byNode, byLimit map[int]int
}

// A slot is a part of a node or of a rule.
type slot struct{ owner, part int }

// A flow counts the members of a rule that enter and leave a domain.
type flow struct {
	in, out  int
	lastStep int // the last step to touch the domain, from 1
}

// A ruleFlow sums up the moves between the domains of a rule of the kind Together or Spread.
type ruleFlow struct {
	firstStep int

	// irregular is true if a move comes from no domain, or goes to none.
	irregular bool

	// For a spread: the most others in a domain before the wave, and the extremes in the domains that moves touch.
	most, highestTarget, lowestSource int
}

func newWave(start *state.State) *wave { return &wave{model: start.Model, start: start} }

func (w *wave) reset() {
	*w = wave{
		model:   w.model,
		start:   w.start,
		amounts: map[slot]int64{},
		shares:  map[slot]int{},
		flows:   map[slot]flow{},
		rules:   map[int]*ruleFlow{},
		byNode:  map[int]int{},
		byLimit: map[int]int{},
	}
}

// admitsAlone reports whether a step could be a wave of its own, if it leaves the rules no worse in the end.
func (w *wave) admitsAlone(step []int, goal *state.State) bool {
	w.reset()
	return w.reserve(step, goal) && w.join(step, goal)
}

// reserve adds what a step needs, and reports whether it is safe beside all the steps that were reserved before it.
func (w *wave) reserve(step []int, goal *state.State) (safe bool) {
	w.steps++
	safe = true
	for _, i := range step {
		t, j := &w.model.Tasks[i], goal.Node[i]
		if hasRoom := w.reserveRoom(t, j, goal.Cards[i]); !hasRoom {
			safe = false
		}
		for _, role := range t.Roles {
			r := &w.model.Rules[role.Rule]
			if r.Soft() || !r.Enters(t, j) {
				continue
			}
			alone := len(step) == 1
			if kept := w.reserveRule(role, r.DomainOf[t.Current], r.DomainOf[j], alone); !kept {
				safe = false
			}
		}
	}
	return safe
}

func (w *wave) reserveRoom(t *model.Task, j int, cards uint64) (hasRoom bool) {
	hasRoom = true
	for _, n := range t.NeedsBesideCards() {
		at := slot{j, n.Resource}
		w.amounts[at] += n.Amount
		hasRoom = hasRoom && w.amounts[at] <= w.start.Free(j)[n.Resource]
	}
	for ; cards != 0; cards &= cards - 1 {
		at := slot{j, bits.TrailingZeros64(cards)}
		w.shares[at] += t.Share
		hasRoom = hasRoom && w.shares[at] <= w.start.CardsOf(j)[at.part].Free
	}
	return hasRoom
}

// reserveRule adds a member's move between two domains, and reports whether the rule is safe with it. Alone says
// whether the move is all of its step.
func (w *wave) reserveRule(role model.Role, from, to int32, alone bool) bool {
	k := int(role.Rule)
	source, target := slot{k, int(from)}, slot{k, int(to)}
	shared := w.touchedBefore(source) || w.touchedBefore(target)
	left := w.addFlow(source, role, 0, 1).out
	entered := w.addFlow(target, role, 1, 0).in
	there := w.start.CountIn(k, to)

	switch r := &w.model.Rules[k]; r.Kind {
	case model.Apart: // two that enter cannot clash, since they both stay
		clashes := role.Subject && there.Others > 0 || role.Other && there.Subjects > 0
		return !clashes
	case model.AtMost:
		return to < 0 || int(there.Subjects)+entered <= r.Limit
	case model.Together:
		f := w.flowOf(k, from, to)
		independent := !shared && !f.irregular && w.start.BrokenBefore(k) == 0
		return f.firstStep == w.steps || independent
	case model.Spread:
		f := w.flowOf(k, from, to)
		if to >= 0 {
			f.highestTarget = max(f.highestTarget, int(there.Others)+entered)
		}
		if from >= 0 {
			f.lowestSource = min(f.lowestSource, int(w.start.CountIn(k, from).Others)-left)
		}
		return f.firstStep == w.steps && alone || w.keepsSpread(k, f)
	default:
		return true
	}
}

func (w *wave) touchedBefore(domain slot) bool {
	last := w.flows[domain].lastStep
	return last != 0 && last != w.steps
}

// addFlow notes that the current step touches a domain, and counts the member if it is one of the rule's others.
func (w *wave) addFlow(domain slot, role model.Role, in, out int) flow {
	f := w.flows[domain]
	f.lastStep = w.steps
	if role.Other {
		f.in += in
		f.out += out
	}
	w.flows[domain] = f
	return f
}

// flowOf returns a rule's sums, once it has noted a move between two domains.
func (w *wave) flowOf(rule int, from, to int32) *ruleFlow {
	f := w.rules[rule]
	if f == nil {
		f = &ruleFlow{firstStep: w.steps, lowestSource: math.MaxInt}
		for _, d := range w.start.Occupied(rule) {
			f.most = max(f.most, int(w.start.CountIn(rule, d).Others))
		}
		w.rules[rule] = f
	}
	f.irregular = f.irregular || from < 0 || to < 0
	return f
}

// keepsSpread reports whether any subset of the reserved moves keeps a spread within its skew, or only evens it out.
func (w *wave) keepsSpread(rule int, f *ruleFlow) bool {
	r := &w.model.Rules[rule]
	withinSkew := max(f.most, f.highestTarget)-min(w.start.Fewest(rule), f.lowestSource) <= r.Limit
	evensOut := r.Symmetric && !f.irregular && f.lowestSource >= f.highestTarget
	return withinSkew || evensOut
}

// join counts a step as moving, unless that would pass the limit of a node or of a disruption budget.
func (w *wave) join(step []int, goal *state.State) bool {
	if within := w.countMoving(step, goal, +1); within {
		return true
	}
	w.countMoving(step, goal, -1)
	return false
}

// countMoving adds a step to the moves that have joined (+1), or takes it out (-1). It reports whether the limits hold.
func (w *wave) countMoving(step []int, goal *state.State, sign int) (within bool) {
	m := w.model
	within = true
	for _, i := range step {
		for _, j := range [...]int{m.Tasks[i].Current, goal.Node[i]} {
			w.byNode[j] += sign
			within = within && w.byNode[j] <= m.Nodes[j].MaxMoving
		}
		for _, k := range m.Tasks[i].MovingLimits {
			w.byLimit[k] += sign
			within = within && w.byLimit[k] <= m.MovingLimits[k]
		}
	}
	return within
}
