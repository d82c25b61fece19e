package workflow_test

import (
	"cmp"
	"fmt"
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
	task, node, slot int
	start, finish    time.Duration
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

// time is for nodes that do not recover.
func (o oracle) time(i, j int) (time.Duration, bool) {
	t, n := o.Tasks[i], o.nodes[j]
	run := time.Duration(math.RoundToEven(float64(t.Duration) / cmp.Or(n.Speed, 1)))
	if t.Times != nil {
		run = t.Times[j]
	}
	ok := run != workflow.Never && !n.Closed && (t.Pin == "" || t.Pin == n.Name) &&
		(n.Kinds == nil || slices.Contains(n.Kinds, t.Kind))
	for resource, amount := range t.Demand {
		ok = ok && amount <= max(n.Capacity[resource], o.Shared[resource])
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

// conflict checks a task that has not begun against the other tasks, all of which take some time.
func (o oracle) conflict(b booking, others []booking) string {
	for _, period := range o.nodes[b.node].Unavailable {
		if max(period.Start, b.start) < min(period.End, b.finish) {
			return "the node is unavailable"
		}
	}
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
	for resource, used := range o.Tasks[b.task].Demand {
		capacity, isShared := o.Shared[resource]
		capacity += o.nodes[b.node].Capacity[resource]
		for _, moment := range append([]booking{b}, during...) {
			at, sum := max(moment.start, b.start), used
			for _, other := range during {
				if other.start <= at && at < other.finish && (isShared || other.node == b.node) {
					sum += o.Tasks[other.task].Demand[resource]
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
		all = append(all, booking{i, max(plan.Assignment[i], 0), plan.Slots[i], plan.Start[i], plan.Finish[i]})
	}
	return all
}

func lasting(all []booking) []booking {
	return slices.DeleteFunc(slices.Clone(all), func(b booking) bool { return b.start == b.finish })
}

// fault returns the first rule that the bookings break, or "".
func (o oracle) fault(all []booking) string {
	others := lasting(all)
	for _, b := range all {
		fault := ""
		switch run, ok := o.time(b.task, b.node); {
		case o.Tasks[b.task].Begun != nil:
			if a := o.Tasks[b.task].Begun; a.Start != b.start || a.Node != o.nodes[b.node].Name ||
				a.Slot != max(b.slot, 0) {
				fault = "it has moved"
			}
		case !ok || b.finish != b.start+run || b.slot >= max(o.nodes[b.node].Slots, 1):
			fault = "it cannot run so"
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
		if sum += riskPrice * n.Failures.FailureRate * (b.finish - b.start).Seconds(); o.Objective.Cost != nil {
			sum += o.Objective.Cost(b.task, b.node)
		}
		for _, d := range t.After {
			sum += riskPrice * n.Link.FailureRate * o.transfer(d, all[o.index[d.Task]].node, b.node).Seconds()
		}
	}
	return sum + makespan.Seconds()
}

// optimum tries every order, node and slot. The tasks that have begun are as in a plan.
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
		if len(placed) == len(all) {
			best = min(best, o.objective(all, plan.RiskPrice))
		}
		has := func(i int) bool { return slices.ContainsFunc(placed, func(b booking) bool { return b.task == i }) }
		for i, t := range o.Tasks {
			missing := func(d workflow.Dependency) bool { return !has(o.index[d.Task]) }
			if has(i) || slices.ContainsFunc(t.After, missing) {
				continue
			}
			for j, n := range o.nodes {
				run, ok := o.time(i, j)
				for slot := 0; ok && slot < max(n.Slots, 1); slot++ {
					b := booking{task: i, node: j, slot: slot}
					all[i] = o.firstAllowed(b, run, max(since, o.ready(b, all)), lasting(placed))
					extend(append(placed, all[i]), all[i].start)
				}
			}
		}
	}
	extend(placed, 0)
	return best
}

func (o oracle) firstAllowed(b booking, run, ready time.Duration, others []booking) booking {
	moments := []time.Duration{ready, o.firstSetup(b)}
	for _, other := range others {
		moments = append(moments, other.finish, other.finish+o.setup(other, b))
	}
	for _, period := range o.nodes[b.node].Unavailable {
		moments = append(moments, period.End)
	}
	slices.Sort(moments)
	for _, moment := range moments {
		if b.start, b.finish = moment, moment+run; moment >= ready && (run == 0 || o.conflict(b, others) == "") {
			break
		}
	}
	return b
}
