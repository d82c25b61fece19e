package overload

import (
	"math"
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/state"
)

// Advance searches for about an amount of work, in exchanges, and returns what is left of it. That is above 0 only if
// the search finds nothing to attempt. It gives up between two steps if stop says so.
func (o *Search) Advance(work int64, stop func() bool) (left int64) {
	if o.trial == nil {
		o.setUp()
	}
	if o.attempting && !o.promising() { // another search has got there first
		o.attempting = false
	}

	end := o.work + work
	for misses := 0; o.work < end && !stop(); {
		switch {
		case o.attempting:
			o.resolve(min(end, o.work+workPerStopCheck))
		case misses == mostMisses:
			return end - o.work
		default:
			o.begin()
			misses++
			if o.attempting {
				misses = 0
			}
		}
	}
	return 0
}

// begin starts an attempt from the best state, if it finds a change that is worth making.
func (o *Search) begin() {
	m := o.model
	o.trial.Restore(state.Snapshot{Node: o.best.Node, Cards: o.best.Cards})
	o.work += int64(len(m.Tasks)+len(m.Nodes)) + stepWork
	for o.held.Len() > 0 {
		o.held.Remove(o.held.Items()[0])
	}
	for j := range m.Nodes {
		o.exclude(j)
	}
	for _, j := range o.trial.InUse.Items() {
		o.includeIfSound(j)
	}
	o.maxPrices = math.Inf(1)

	goal := o.drawGoal()
	o.attempting = goal != nil && goal(o) && o.trial.Illegal.Len() == 0 && o.promising() && o.hasRoomInAll()
	o.trial.Commit()
	o.began = o.work
	o.fewest = o.overloaded.Len()
	o.extendDeadline()
}

// includeIfSound lets a node take part, unless it is overfull or to be drained.
func (o *Search) includeIfSound(j int) {
	if !o.trial.Overfull.Has(j) && !o.model.Nodes[j].Drain {
		o.include(j)
	}
}

// promising reports whether the trial would be better than the best state if the attempt succeeded.
func (o *Search) promising() bool {
	trial, best := o.trial.Score(), o.best.Score()
	trial.Overload = 0
	for _, j := range o.trial.Overfull.Items() {
		if !o.nodes.Has(j) {
			trial.Overload += o.trial.OverloadOf(j)
		}
	}
	return trial.CompareResult(best) < 0
}

func (o *Search) hasRoomInAll() bool {
	return !slices.ContainsFunc(o.room(), func(amount float64) bool { return amount < 0 })
}

// extendDeadline gives the attempt more time. It gives longer after many failures, by the sequence of Luby et al.
// (1993), since some attempts are hard and others impossible.
func (o *Search) extendDeadline() {
	o.deadline = o.work + max(leastPatience, patienceFactor*o.hardest)*luby(o.failures+1)
}

// luby returns term k, from 1, of the sequence 1, 1, 2, 1, 1, 2, 4, 1, ...
func luby(k int) int64 {
	for k&(k+1) != 0 {
		k -= 1<<(bits.Len(uint(k))-1) - 1
	}
	return int64(k+1) / 2
}

// resolve goes on with the attempt until it ends, or the work reaches a limit.
func (o *Search) resolve(limit int64) {
	for o.overloaded.Len() > 0 && o.work < limit {
		o.step()
		if o.overloaded.Len() < o.fewest {
			o.fewest = o.overloaded.Len()
			o.extendDeadline()
		}
	}

	switch {
	case o.overloaded.Len() == 0:
		o.finish()
	case o.work > o.deadline:
		o.fail()
	}
}

// finish ends an attempt that has no overload left, unless its moves have no order and it can go on.
func (o *Search) finish() {
	blocked := o.sequencer.Blocked(o.trial)
	o.work += int64(o.trial.Moved.Len()) * orderWork
	if len(blocked) > 0 {
		changed := o.replaceSome(blocked) || o.recallSome(blocked)
		o.trial.Commit()
		if !changed || o.work > o.deadline {
			o.fail()
		}
		return
	}

	o.trial.Refresh()
	if !o.trial.Legal() || o.trial.Score().Compare(o.best.Score()) >= 0 {
		o.fail()
		return
	}
	o.best.Restore(o.trial.Snapshot())
	o.attempting = false
	o.hardest = max(o.hardest/2, o.work-o.began)
	o.failures = 0
}

func (o *Search) fail() {
	o.attempting = false
	o.failures++
}
