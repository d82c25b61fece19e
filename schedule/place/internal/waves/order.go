// Package waves finds an order in which a placement's moves can be made, and splits it into waves.
//
// A task starts on its new node before it stops on the old, so a move needs its room, and its place under the rules,
// while the task still holds both where it was. Whether some order exists is a hard problem. The order here is found
// greedily, and depends on nothing but the model and the moves, so the search and the check of a plan agree on it.
package waves

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A Sequencer orders moves. It belongs to one goroutine.
type Sequencer struct {
	// Looked counts the moves of all calls so far, as a measure of their work.
	Looked int64

	model *model.Model
	now   *state.State // the cluster on the way. Between calls it is as it is before the plan; nil until it is needed
	goal  *state.State

	arrivals [][]int // by node: the tasks that are to move there
	inbound  []int64 // by node and resource: the needs of those that have yet to
	expected []int   // by node: their number
	freed    []int   // the nodes that have more room than when they were last looked at

	// Most rules cannot stand in the way of any of the moves. The tasks that have no others shift only their load.
	atStake []bool // by rule
	moved   []bool // by task
	shifts  []state.Change

	order []int // the tasks that have moved
	ends  []int // where each step ends in order. A step is one move, or several that have to be made at once
	wave  *wave
}

// NewSequencer returns a sequencer for the states of a model.
func NewSequencer(m *model.Model) *Sequencer { return &Sequencer{model: m} }

func (q *Sequencer) setUp() {
	m := q.model
	q.now = state.New(m)
	q.arrivals = make([][]int, len(m.Nodes))
	q.inbound = make([]int64, len(m.Nodes)*m.Resources)
	q.expected = make([]int, len(m.Nodes))
	q.atStake = make([]bool, len(m.Rules))
	q.moved = make([]bool, len(m.Tasks))
	q.wave = newWave(q.now)
}

// fewMoves is the most moves for which it is quick to try a second order.
const fewMoves = 256

// Blocked returns the moved tasks of a state for which it finds no turn. If there is none, the moves have an order.
func (q *Sequencer) Blocked(goal *state.State) []int {
	return q.sequence(goal, goal.Moved.Len() <= fewMoves)
}

// SurelyBlocked is [Sequencer.Blocked] with all the effort of [Sequencer.Split].
func (q *Sequencer) SurelyBlocked(goal *state.State) []int { return q.sequence(goal, true) }

func (q *Sequencer) sequence(goal *state.State, thorough bool) []int {
	if goal.Moved.Len() == 0 {
		q.order = q.order[:0]
		q.ends = q.ends[:0]
		return nil
	}
	if q.now == nil {
		q.setUp()
	}
	q.goal = goal

	q.Looked += int64(goal.Moved.Len())
	moved := slices.Clone(goal.Moved.Items())
	slices.Sort(moved)
	q.findRulesAtStake(moved)
	blocked := q.run(moved, q.makeCarefully)
	if len(blocked) > 0 && thorough { // now and then, the plain order succeeds where the careful one fails
		return q.run(moved, q.makeAny)
	}
	return blocked
}

// findRulesAtStake marks the hard rules that some order of the moves might break.
func (q *Sequencer) findRulesAtStake(moved []int) {
	clear(q.atStake)
	for _, i := range moved {
		t, j := &q.model.Tasks[i], q.goal.Node[i]
		for _, role := range t.Roles {
			k, r := int(role.Rule), &q.model.Rules[role.Rule]
			if q.atStake[k] || r.Soft() || !r.Enters(t, j) {
				continue
			}
			q.atStake[k] = r.RelatesDomains() || q.now.CountIn(k, r.DomainOf[j]) != state.Count{}
		}
	}
}

// run makes passes over the moves until none gets any further, and returns the moves that are left.
func (q *Sequencer) run(moved []int, pass func(pending []int)) (blocked []int) {
	q.order = q.order[:0]
	q.ends = q.ends[:0]
	for _, i := range moved {
		j := q.goal.Node[i]
		if q.expected[j] == 0 {
			q.freed = append(q.freed, j)
		}
		q.arrivals[j] = append(q.arrivals[j], i)
		q.expect(i, +1)
	}

	pending := slices.Clone(moved)
	for before := -1; len(q.order) > before && len(pending) > 0; {
		before = len(q.order)
		pass(pending)
		pending = slices.DeleteFunc(pending, q.hasMoved)
	}

	for _, i := range pending {
		q.expect(i, -1)
	}
	for _, i := range moved {
		j := q.goal.Node[i]
		q.arrivals[j] = q.arrivals[j][:0]
		q.moved[i] = false
	}
	for _, c := range q.shifts {
		q.now.ShiftLoad(c, -1)
	}
	q.shifts = q.shifts[:0]
	q.freed = q.freed[:0]
	q.now.Undo(0)
	return pending
}

// makeCarefully is a pass that avoids deadlocks, much as the banker's algorithm does. A move that may take the room
// that another needs is made only if it frees room for some other, or if nothing else can be done.
func (q *Sequencer) makeCarefully(pending []int) {
	before := len(q.order)
	q.makeHarmless()
	for _, i := range pending {
		makesRoom := q.expected[q.model.Tasks[i].Current] > 0
		if makesRoom || q.hasRoomForAll(q.goal.Node[i]) {
			q.try(i)
			q.makeHarmless()
		}
	}
	if len(q.order) == before {
		q.makeAny(pending)
	}
}

// makeHarmless makes the moves to each node that has room for all its arrivals, and so on for the nodes that they free.
func (q *Sequencer) makeHarmless() {
	for k := 0; k < len(q.freed); k++ {
		if j := q.freed[k]; q.expected[j] > 0 && q.hasRoomForAll(j) {
			q.makeAny(q.arrivals[j])
		}
	}
	q.freed = q.freed[:0]
}

// makeAny is a pass that makes each move that can be made.
func (q *Sequencer) makeAny(pending []int) {
	for _, i := range pending {
		q.try(i)
	}
}

func (q *Sequencer) hasMoved(i int) bool { return q.moved[i] }

func (q *Sequencer) hasRoomForAll(j int) bool {
	for r, free := range q.now.Free(j) {
		if q.inbound[j*q.model.Resources+r] > max(free, 0) {
			return false
		}
	}
	return true
}

// expect counts a move as one that is still to be made (+1), or no longer (-1).
func (q *Sequencer) expect(i, sign int) {
	j := q.goal.Node[i]
	q.expected[j] += sign
	for _, n := range q.model.Tasks[i].Needs {
		q.inbound[j*q.model.Resources+n.Resource] += int64(sign) * n.Amount
	}
}

// try makes a move if it can be made now, alone or else with the tasks that must stay together with it.
func (q *Sequencer) try(i int) {
	t, j := &q.model.Tasks[i], q.goal.Node[i]
	if q.hasMoved(i) || !model.Fits(t.Needs, q.now.Free(j)) || !q.now.CardsHaveRoom(i, j, q.goal.Cards[i]) {
		return
	}
	if !slices.ContainsFunc(t.Roles, func(role model.Role) bool { return q.atStake[role.Rule] }) {
		c := state.Change{Task: i, From: t.Current, To: j, FromCards: t.CurrentCards, ToCards: q.goal.Cards[i]}
		q.now.ShiftLoad(c, +1)
		q.shifts = append(q.shifts, c)
		q.record(i)
		return
	}
	if made := q.makeStep(i); made || t.Group == model.None {
		return
	}
	if step := q.companions(i); len(step) > 1 && q.wave.admitsAlone(step, q.goal) {
		q.makeStep(step...)
	}
}

// makeStep makes some moves that have room, unless they break a rule. It reports whether it did.
func (q *Sequencer) makeStep(step ...int) bool {
	mark := q.now.Mark()
	for _, i := range step {
		q.now.Put(i, q.goal.Node[i], q.goal.Cards[i])
	}
	if slices.ContainsFunc(step, q.breaksRule) {
		q.now.Undo(mark)
		return false
	}
	q.record(step...)
	return true
}

// record notes a step that has been made.
func (q *Sequencer) record(step ...int) {
	for _, i := range step {
		q.moved[i] = true
		q.expect(i, -1)
		q.freed = append(q.freed, q.model.Tasks[i].Current)
	}
	q.order = append(q.order, step...)
	q.ends = append(q.ends, len(q.order))
}

// breaksRule reports whether a hard rule of a task that has just moved is in a state that is not allowed on the way.
func (q *Sequencer) breaksRule(i int) bool {
	for _, role := range q.model.Tasks[i].Roles {
		k := int(role.Rule)
		switch r, breach := &q.model.Rules[k], q.now.Breach(k); {
		case r.Soft():
		case r.RelatesDomains():
			if breach.Amount > q.now.BrokenBefore(k) {
				return true
			}
		case breach.Illegal > 0:
			return true
		}
	}
	return false
}

// companions returns a task and the others that have yet to leave a domain with it, under the hard rules of the kind
// Together, directly or through each other.
func (q *Sequencer) companions(first int) []int {
	type place struct{ rule, domain int32 }
	m := q.model
	step := []int{first}
	listed := map[int]bool{first: true}
	searched := map[place]bool{}
	for k := 0; k < len(step); k++ {
		t := &m.Tasks[step[k]]
		for _, role := range t.Roles {
			r := &m.Rules[role.Rule]
			if !r.KeepsTogether() || !r.Enters(t, q.goal.Node[step[k]]) {
				continue
			}
			from := place{role.Rule, r.DomainOf[t.Current]}
			if searched[from] {
				continue
			}
			searched[from] = true

			for _, i := range r.Members {
				if q.leaves(i, r, from.domain) && !listed[i] {
					listed[i] = true
					step = append(step, i)
				}
			}
		}
	}
	return step
}

// leaves reports whether a task has yet to leave a domain of a rule.
func (q *Sequencer) leaves(i int, r *model.Rule, domain int32) bool {
	t := &q.model.Tasks[i]
	pending := q.goal.Moved.Has(i) && !q.hasMoved(i)
	return pending && r.DomainOf[t.Current] == domain && r.Enters(t, q.goal.Node[i])
}
