package workflow_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// An oracle applies the documented rules in the plainest way. It shares no code with the package.
type oracle struct {
	workflow.Problem
	index map[string]int
	nodes []workflow.Node
}

// A booking is a task in a plan.
type booking struct {
	task, node, slot, mode int
	start, finish          time.Duration
}

func newOracle(p workflow.Problem) oracle {
	o := oracle{p, map[string]int{}, p.Nodes}
	for i, t := range p.Tasks {
		o.index[t.Name] = i
	}
	if len(p.Nodes) == 0 {
		o.nodes = []workflow.Node{{}}
	}
	return o
}

func (o oracle) demand(b booking) map[string]int64 {
	t := o.Tasks[b.task]
	if t.Modes == nil {
		return t.Demand
	}
	demand := map[string]int64{}
	maps.Copy(demand, t.Demand)
	maps.Copy(demand, t.Modes[b.mode].Demand)
	return demand
}

// time is for nodes that do not recover.
func (o oracle) time(b booking) (time.Duration, bool) {
	t, n := o.Tasks[b.task], o.nodes[b.node]
	if t.Modes != nil {
		t.Duration = t.Modes[b.mode].Duration
		t.Times = t.Modes[b.mode].Times
	}
	run := time.Duration(math.RoundToEven(float64(t.Duration) / cmp.Or(n.Speed, 1)))
	if t.Times != nil {
		run = t.Times[b.node]
	}
	ok := run != workflow.Never && !n.Closed && (t.Pin == "" || t.Pin == n.Name) &&
		(n.Kinds == nil || slices.Contains(n.Kinds, t.Kind))
	for resource, amount := range o.demand(b) {
		_, isBudget := o.Budgets[resource]
		ok = ok && (isBudget || amount <= max(n.Capacity[resource], o.Shared[resource]))
	}
	return run, ok
}

func (o oracle) transfer(d workflow.Dependency, from, to int) time.Duration {
	if from == to || o.nodes[to].Bandwidth == 0 {
		return 0
	}
	return time.Duration(math.RoundToEven(float64(d.Bytes) * (1e9 / o.nodes[to].Bandwidth)))
}

func (o oracle) setup(a, b booking) time.Duration {
	for _, s := range o.nodes[a.node].Setups {
		if s.From == o.Tasks[a.task].Kind && s.To == o.Tasks[b.task].Kind {
			return s.Duration
		}
	}
	return 0
}

// firstSetup returns the set-up that a task needs if it is the first in its slot.
func (o oracle) firstSetup(b booking) time.Duration {
	n := o.nodes[b.node]
	for _, s := range n.Setups {
		if n.InitialKind != nil && s.From == *n.InitialKind && s.To == o.Tasks[b.task].Kind {
			return s.Duration
		}
	}
	return 0
}

func (o oracle) ready(b booking, all []booking) time.Duration {
	ready := max(o.Now, o.Tasks[b.task].Release)
	for _, d := range o.Tasks[b.task].After {
		parent := all[o.index[d.Task]]
		ready = max(ready, parent.finish+d.Lag+o.transfer(d, parent.node, b.node))
	}
	return ready
}

// periods returns the periods that a booking has to keep out of.
func (o oracle) periods(b booking) []workflow.Period {
	periods := slices.Clone(o.nodes[b.node].Unavailable)
	for resource, amount := range o.demand(b) {
		if amount > 0 {
			periods = append(periods, o.Unavailable[resource]...)
		}
	}
	return periods
}

// nextBreak returns the first to start of the breaks that end after a time. Without one, it starts Never.
func (o oracle) nextBreak(b booking, after time.Duration) workflow.Period {
	next := workflow.Period{Start: workflow.Never, End: workflow.Never}
	for _, p := range o.periods(b) {
		if p.Every > 0 {
			shift := (after-p.End)/p.Every*p.Every - p.Every
			for p.End+shift <= after {
				shift += p.Every
			}
			p.Start += shift
			p.End += shift
		}
		if p.End > after && p.End > p.Start && p.Start < next.Start {
			next = p
		}
	}
	return next
}

// finish returns when a booking has run for so long, or Never if it cannot start when it does.
func (o oracle) finish(b booking, run time.Duration) time.Duration {
	if run == 0 {
		return b.start
	}
	for now := b.start; now != workflow.Never; {
		pause := o.nextBreak(b, now)
		if pause.Start-now >= run {
			return now + run
		}
		if !o.Tasks[b.task].Pausable || pause.Start <= now && now == b.start {
			break
		}
		run -= max(pause.Start-now, 0)
		now = pause.End
	}
	return workflow.Never
}

// overspends reports whether the tasks that have not begun use up more of a budget than the others leave.
func (o oracle) overspends(all []booking) bool {
	for budget, amount := range o.Budgets {
		var pending int64
		for _, b := range all {
			if o.Tasks[b.task].Begun != nil {
				amount -= o.demand(b)[budget]
			} else {
				pending += o.demand(b)[budget]
			}
		}
		if pending > max(amount, 0) {
			return true
		}
	}
	return false
}

func (o oracle) missesDeadline(b booking) bool {
	deadline := o.Tasks[b.task].Deadline
	return deadline != nil && b.finish > *deadline
}

// conflict checks a task that has not begun against the other tasks, all of which take some time.
func (o oracle) conflict(b booking, others []booking) string {
	var during []booking
	before := booking{finish: -1}
	for _, other := range others {
		overlaps := other.task != b.task && other.start < b.finish && b.start < other.finish
		if overlaps {
			during = append(during, other)
		}
		if len(o.Nodes) > 0 && other.node == b.node && other.slot == b.slot {
			if overlaps {
				return "the slot is taken"
			}
			byTimes := cmp.Or(cmp.Compare(other.finish, before.finish), cmp.Compare(other.start, before.start))
			if other.finish <= b.start && cmp.Or(byTimes, other.task-before.task) > 0 {
				before = other
			}
		}
	}
	if before.finish >= 0 && before.finish+o.setup(before, b) > b.start {
		return "the set-up is not done"
	}
	if before.finish < 0 && o.firstSetup(b) > b.start {
		return "the first set-up is not done"
	}
	for resource, used := range o.demand(b) {
		if _, isBudget := o.Budgets[resource]; isBudget {
			continue
		}
		capacity, isShared := o.Shared[resource]
		capacity += o.nodes[b.node].Capacity[resource]
		for _, moment := range append([]booking{b}, during...) {
			at, sum := max(moment.start, b.start), used
			for _, other := range during {
				if other.start <= at && at < other.finish && (isShared || other.node == b.node) {
					sum += o.demand(other)[resource]
				}
			}
			if used > 0 && sum > capacity {
				return resource + " is overdrawn"
			}
		}
	}
	return ""
}

func bookings(plan workflow.Plan) (all []booking) {
	for i := range plan.Start {
		all = append(all, booking{i, max(plan.Assignment[i], 0), plan.Slots[i], 0, plan.Start[i], plan.Finish[i]})
		if plan.Modes != nil {
			all[i].mode = plan.Modes[i]
		}
	}
	return all
}

func lasting(all []booking) []booking {
	return slices.DeleteFunc(slices.Clone(all), func(b booking) bool { return b.start == b.finish })
}

// fault returns the first rule that the bookings break, or "".
func (o oracle) fault(all []booking) string {
	if o.overspends(all) {
		return "a budget is overspent"
	}
	others := lasting(all)
	for _, b := range all {
		fault := ""
		switch run, ok := o.time(b); {
		case o.Tasks[b.task].Begun != nil:
			if a := o.Tasks[b.task].Begun; a.Start != b.start || a.Node != o.nodes[b.node].Name ||
				a.Slot != max(b.slot, 0) || a.Mode != b.mode {
				fault = "it has moved"
			}
		case !ok || b.slot >= max(o.nodes[b.node].Slots, 1):
			fault = "it cannot run so"
		case b.finish == workflow.Never || b.finish != o.finish(b, run):
			fault = "it breaks its calendar"
		case o.missesDeadline(b):
			fault = "it misses its deadline"
		case b.start < o.ready(b, all):
			fault = "it is not ready"
		case run > 0:
			fault = o.conflict(b, others)
		}
		if fault != "" {
			return fmt.Sprintf("%+v: %s", b, fault)
		}
	}
	return ""
}

func (o oracle) objective(all []booking, riskPrice float64) float64 {
	sum, makespan := 0.0, time.Duration(0)
	for _, b := range all {
		t, n := o.Tasks[b.task], o.nodes[b.node]
		makespan, sum = max(makespan, b.finish), sum+o.Objective.Response*b.finish.Seconds()
		if t.Due != nil {
			sum += cmp.Or(t.DueWeight, 1) * max(b.finish-*t.Due, 0).Seconds()
		}
		if t.Begun != nil {
			continue
		}
		run, _ := o.time(b)
		sum += riskPrice * n.Failures.FailureRate * run.Seconds()
		if o.Objective.Cost != nil {
			sum += o.Objective.Cost(b.task, b.node)
		}
		for _, d := range t.After {
			sum += riskPrice * n.Link.FailureRate * o.transfer(d, all[o.index[d.Task]].node, b.node).Seconds()
		}
	}
	return sum + makespan.Seconds()
}

// optimum tries every order, mode, node and slot. The tasks that have begun are as in a plan. It returns +Inf if
// there is no plan.
//
// Sorted by start, the tasks of any plan can each start at the first moment that is allowed, from the start of the one
// before on, and then none is later than it was. So it is enough to try those moments.
func (o oracle) optimum(plan workflow.Plan) float64 {
	all, best := bookings(plan), math.Inf(1)
	var placed []booking
	for i, t := range o.Tasks {
		if t.Begun != nil {
			placed = append(placed, all[i])
		}
	}
	var extend func(placed []booking, since time.Duration)
	extend = func(placed []booking, since time.Duration) {
		if len(placed) == len(all) && !o.overspends(all) {
			best = min(best, o.objective(all, plan.RiskPrice))
		}
		has := func(i int) bool { return slices.ContainsFunc(placed, func(b booking) bool { return b.task == i }) }
		for i, t := range o.Tasks {
			missing := func(d workflow.Dependency) bool { return !has(o.index[d.Task]) }
			if has(i) || slices.ContainsFunc(t.After, missing) {
				continue
			}
			for _, b := range o.options(i) {
				all[i] = o.firstAllowed(b, max(since, o.ready(b, all)), lasting(placed))
				if all[i].finish != workflow.Never && !o.missesDeadline(all[i]) {
					extend(append(placed, all[i]), all[i].start)
				}
			}
		}
	}
	extend(placed, 0)
	return best
}

// options returns each mode, node and slot that task i can have.
func (o oracle) options(i int) (options []booking) {
	for mode := range max(len(o.Tasks[i].Modes), 1) {
		for j, n := range o.nodes {
			for slot := range max(n.Slots, 1) {
				b := booking{task: i, node: j, slot: slot, mode: mode}
				if _, ok := o.time(b); ok {
					options = append(options, b)
				}
			}
		}
	}
	return options
}

// firstAllowed gives a booking its first start from a time on. If there is none within an hour, it finishes Never.
func (o oracle) firstAllowed(b booking, ready time.Duration, others []booking) booking {
	run, _ := o.time(b)
	moments := []time.Duration{o.firstSetup(b)}
	for _, other := range others {
		moments = append(moments, other.finish, other.finish+o.setup(other, b))
	}

	for b.start = ready; b.start < ready+time.Hour; {
		b.finish = o.finish(b, run)
		if run == 0 || (b.finish != workflow.Never && o.conflict(b, others) == "") {
			return b
		}
		next := o.nextBreak(b, b.start).End // a break that it hides ends within it, or is the next one
		for _, moment := range moments {
			if moment > b.start {
				next = min(next, moment)
			}
		}
		b.start = next
	}
	b.finish = workflow.Never
	return b
}
