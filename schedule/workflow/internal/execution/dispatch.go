package execution

import (
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Next starts the tasks that should start now, and returns their attempts. It also returns when to call it again if
// nothing is reported sooner. Unless the run is done, an attempt is then running or that time is not Never.
func (r *Run) Next() (started []Attempt, wake int64) {
	first := len(r.attempts)
	r.extendOverdue()

	wake = Never
	mayStart := len(r.ready) > 0 && (r.cluster.freeSlots > 0 || len(r.running) == 0)
	if mayStart {
		if r.plan.unaffordable || (r.plan.stale && r.canAffordReplan()) {
			r.replan()
		}
		wake = r.dispatch()
	}
	if stuck := len(r.running) == 0 && wake == Never && !r.Done(); stuck {
		r.replan()
		wake = r.dispatch()
	}

	if holdsBack := len(r.ready) > 0 && r.cluster.freeSlots > 0; holdsBack {
		for _, k := range r.running { // if one is late, waiting may no longer pay
			wake = min(wake, r.attempts[k].Finish)
		}
	}
	r.wake = wake
	return slices.Clone(r.attempts[first:]), wake
}

// extendOverdue gives a later finish to each running attempt that should have ended by now.
func (r *Run) extendOverdue() {
	for _, k := range r.running {
		if a := &r.attempts[k]; a.Finish <= r.now {
			a.Finish = model.OverdueFinish(r.model.Calendar(a.Row, a.Node), a.Start, r.expectedWork(a), r.now)
			r.plan.stale = true
			r.earnCredit()
		}
	}
}

// dispatch starts tasks by the plan if that still holds, and otherwise greedily. It returns the next time at which a
// ready task may start with no other event.
func (r *Run) dispatch() (wake int64) {
	if !r.plan.stale {
		wake, followed := r.followPlan()
		if followed {
			return wake
		}
		r.plan.stale = true
	}
	return r.startGreedily()
}

// followPlan starts the ready tasks whose planned time has come. It returns false if one of them cannot start.
func (r *Run) followPlan() (wake int64, followed bool) {
	for len(r.ready) > 0 {
		i := r.ready[0]
		planned := r.plan.entries[i]
		if planned.Start > r.now {
			return planned.Start, true
		}

		a, ok := r.propose(i, planned.Node, planned.Slot)
		if !ok || a.Start > r.now {
			return Never, false
		}
		r.start(a)
		if planned.Start < r.now {
			r.plan.stale = true
		}
	}
	return Never, true
}

// minPassedOver is how many ready tasks a greedy decision passes over before it gives up, beyond two for each running
// attempt. It keeps the work of a decision from growing with the queue.
const minPassedOver = 64

// startGreedily takes the ready tasks in the plan's order. Each starts on its planned node if it can, or else on the
// node where it finishes first, if that is sooner than waiting would make it.
func (r *Run) startGreedily() (wake int64) {
	freeAt := r.expectedFreeTimes()
	maxPassedOver := minPassedOver + 2*len(r.running)
	wake = Never
	for passed := 0; passed < min(len(r.ready), maxPassedOver) && r.cluster.freeSlots > 0; {
		i := r.ready[passed]
		home := r.plan.entries[i].Node
		a, ok := r.propose(i, home, model.None)
		if !ok || a.Start > r.now {
			a, ok = r.proposeAnywhere(i, freeAt[home])
		}

		switch {
		case ok && a.Start == r.now:
			r.start(a)
			freeAt[a.Node] = min(freeAt[a.Node], a.Finish)
			continue
		case ok:
			wake = min(wake, a.Start)
		case freeAt[home] < model.Horizon:
			work := r.pair(r.plan.entries[i].Row, home).Time
			freeAt[home] += max(work, 0) / int64(r.model.Nodes[home].Slots)
		}
		passed++
	}
	return wake
}

// expectedFreeTimes returns when the first attempt on each node is expected to end, or the horizon if none is running.
func (r *Run) expectedFreeTimes() []int64 {
	freeAt := slices.Repeat([]int64{model.Horizon}, len(r.model.Nodes))
	for _, k := range r.running {
		a := &r.attempts[k]
		freeAt[a.Node] = min(freeAt[a.Node], a.Finish)
	}
	return freeAt
}

// proposeAnywhere returns the best attempt of task i on a node that has room and is no dearer than the planned one. It
// returns false if the task does better to wait until the planned node has room, at the given time.
//
// An attempt is judged by its finish, and by the time of the cluster that it takes from other tasks.
func (r *Run) proposeAnywhere(i int, homeFreeAt int64) (best Attempt, found bool) {
	planned := r.plan.entries[i]
	home := r.pair(planned.Row, planned.Node)
	merit := func(j int, start, finish int64) float64 {
		return float64(finish) + greedyLoadWeight*float64(r.cluster.openSlots)*r.prices()[j]*float64(finish-start)
	}

	lowest := math.Inf(1)
	if home.Time != model.None && !r.cluster.hasRoom(planned.Row, planned.Node) {
		work := home.Time + r.model.FetchTime(i, planned.Node, r.nodes)
		lowest = merit(planned.Node, homeFreeAt, homeFreeAt+work)
	}

	weights := &r.model.Weights
	for j := range r.cluster.nodes {
		a, ok := r.propose(i, j, model.None)
		if !ok || merit(j, a.Start, a.Finish) >= lowest {
			continue
		}
		if home.Time == model.None || weights.Price(r.pair(planned.Row, j)) <= weights.Price(home) {
			best = a
			found = true
			lowest = merit(j, a.Start, a.Finish)
		}
	}
	return best, found
}

// propose returns the first attempt that a ready task could make on node j, in its planned row, with the room that is
// free now. It takes the given slot, or the best if that is model.None. It returns false if there is no such attempt.
func (r *Run) propose(i, j, slot int) (Attempt, bool) {
	m := r.model
	row := r.plan.entries[i].Row
	if !r.cluster.hasRoom(row, j) {
		return Attempt{}, false
	}
	estimate := r.estimate(row, j).Time
	if estimate == model.None {
		return Attempt{}, false
	}

	var setUp int64
	switch {
	case slot == model.None:
		slot, setUp = r.cluster.bestSlot(j, m.Tasks[i].Kind)
	case slices.Contains(r.cluster.nodes[j].free, slot):
		setUp = r.cluster.setUpAt(j, slot, m.Tasks[i].Kind)
	default:
		return Attempt{}, false
	}

	a := Attempt{Task: i, Row: row, Node: j, Slot: slot, Estimate: estimate, Fetch: m.FetchTime(i, j, r.nodes)}
	a.keepsKind = r.keepsKind(row, j)
	if a.keepsKind {
		setUp = 0
	}
	c := m.Calendar(row, j)
	a.Start = r.firstOpen(c, max(r.readyAt(i), setUp), estimate)
	a.Finish = model.FinishOf(c, a.Start, r.expectedWork(&a))
	return a, a.Start < model.Horizon
}

// expectedWork returns the work to expect of an attempt, with its fetch.
func (r *Run) expectedWork(a *Attempt) int64 {
	return r.model.WithFetch(a.Row, a.Node, r.corrected(a.Row, a.Node, a.Estimate), a.Fetch)
}

// readyAt returns when a task whose parents have finished may start.
func (r *Run) readyAt(i int) int64 {
	t := &r.model.Tasks[i]
	from := max(t.Release, r.retryAt[i])
	for _, e := range t.Parents {
		from = max(from, r.attempts[r.tasks[e.Task].attempt].Finish+e.Lag)
	}
	return from
}

// firstOpen returns the first start, from now and from the given time on, at which a calendar has room for some work.
//
// A caller that wakes a little late counts as on time. Otherwise a task that just fills a shift could never start.
func (r *Run) firstOpen(c *calendar.Calendar, from, work int64) int64 {
	tolerance := max(int64(time.Second), work/100)
	if wokeLate := from <= r.wake && r.wake < r.now && r.now-r.wake <= tolerance; wokeLate {
		start, _ := c.Earliest(r.wake, work)
		if start == r.wake && c.NextBreak(r.wake) > r.now {
			return r.now
		}
	}
	start, _ := c.Earliest(max(from, r.now), work)
	return start
}

// start begins an attempt from propose, whose Start is now.
func (r *Run) start(a Attempt) {
	a.Number = 1
	if r.tasks[a.Task].attempt != model.None {
		a.Number = r.Latest(a.Task).Number + 1
	}
	a.cause = r.causeOf(&a)
	r.begin(a)
}
