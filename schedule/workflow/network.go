package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A network holds what each task of a plan waits for: its parents, the task before it in its slot, and those whose
// resources it takes over. Building it checks the plan, and walking it gives the slack and the critical path.
type network struct {
	checker checker
	plan    *Plan
	order   []int // by start, and parents first

	waits    [][]wait
	deadline []time.Duration // the makespan, or when the task's node is next unavailable

	last      map[[2]int]int // the latest task of each node and slot
	flows     map[resource]*resourceFlow
	setups    []map[[2]string]time.Duration
	calendars [][]Period // by start; each End is the latest so far
}

// A wait holds a task back until some time after another has finished.
type wait struct {
	task  int
	delay time.Duration
}

func newNetwork(c checker, plan *Plan) *network {
	n := &network{
		checker: c, plan: plan, order: slices.Clone(c.graph.order),
		waits: make([][]wait, len(plan.Start)), deadline: slices.Repeat([]time.Duration{plan.Makespan}, len(plan.Start)),
		last: map[[2]int]int{}, flows: map[resource]*resourceFlow{},
	}
	// Tasks that have begun come first, so that they hold their slots and resources before any other asks.
	place := make([]int, len(n.order))
	for k, i := range n.order {
		if place[i] = k; c.problem.Tasks[i].Begun != nil {
			place[i] -= len(place)
		}
	}
	slices.SortFunc(n.order, func(a, b int) int { return cmp.Or(cmp.Compare(plan.Start[a], plan.Start[b]), place[a]-place[b]) })

	for j := range c.nodes {
		setups := map[[2]string]time.Duration{}
		for _, s := range c.nodes[j].Setups {
			setups[[2]string{s.From, s.To}] = s.Duration
		}
		periods := slices.DeleteFunc(slices.Clone(c.nodes[j].Unavailable), func(p Period) bool { return p.Start == p.End })
		slices.SortFunc(periods, func(a, b Period) int { return cmp.Compare(a.Start, b.Start) })
		for k := 1; k < len(periods); k++ {
			periods[k].End = max(periods[k].End, periods[k-1].End)
		}
		n.setups, n.calendars = append(n.setups, setups), append(n.calendars, periods)
	}
	return n
}

// add takes the tasks in the network's order.
func (n *network) add(i int) error {
	t := &n.checker.problem.Tasks[i]
	if t.Begun == nil {
		if err := n.followParents(i); err != nil {
			return err
		}
	}
	if err := n.takeSlot(i); err != nil || n.plan.Finish[i] == n.plan.Start[i] {
		return err
	}
	if len(t.Demand) > 0 {
		for _, name := range slices.Sorted(maps.Keys(t.Demand)) {
			if err := n.takeResource(i, name); err != nil {
				return err
			}
		}
	}
	if t.Begun != nil {
		return nil
	}
	return n.fitCalendar(i)
}

// follow makes task i wait for another, and checks that it does.
func (n *network) follow(i int, w wait, as string) error {
	n.waits[i] = append(n.waits[i], w)
	if ready := n.plan.Finish[w.task] + w.delay; n.plan.Start[i] < ready {
		return fmt.Errorf("it starts at %v, want at least %v, for %s, %s", n.plan.Start[i], ready, as, n.checker.problem.task(w.task))
	}
	return nil
}

func (n *network) followParents(i int) error {
	after, j := n.checker.problem.Tasks[i].After, n.plan.Assignment[i]
	n.waits[i] = make([]wait, 0, len(after)+1)
	for k, parent := range n.checker.graph.parents[i] {
		delay := after[k].Lag
		if n.plan.Assignment[parent] != j {
			transfer, risk := n.checker.timings[j].Transfer(float64(after[k].Bytes))
			delay, n.plan.Risk = delay+time.Duration(min(transfer, model.Horizon)), n.plan.Risk+risk
		}
		if err := n.follow(i, wait{parent, delay}, "its parent"); err != nil {
			return err
		}
	}
	return nil
}

func (n *network) takeSlot(i int) error {
	p, j, slot := n.checker.problem, n.plan.Assignment[i], n.plan.Slots[i]
	switch begun := p.Tasks[i].Begun; {
	case len(p.Nodes) == 0:
		return nil
	case slot < 0 || slot >= p.Nodes[j].slots():
		return malformed(fmt.Errorf("its slot is %d, want 0 to %d", slot, p.Nodes[j].slots()-1))
	case begun != nil && slot != begun.Slot:
		return fmt.Errorf("it has begun in slot %d, and cannot move", begun.Slot)
	case n.plan.Finish[i] == n.plan.Start[i]:
		return nil
	}
	before, used := n.last[[2]int{j, slot}]
	if !used || cmp.Or(cmp.Compare(n.plan.Finish[i], n.plan.Finish[before]), cmp.Compare(n.plan.Start[i], n.plan.Start[before]), i-before) > 0 {
		n.last[[2]int{j, slot}] = i
	}
	if !used || p.Tasks[i].Begun != nil {
		return nil
	}
	return n.follow(i, wait{before, n.setups[j][[2]string{p.Tasks[before].Kind, p.Tasks[i].Kind}]}, "the task before it in its slot")
}

func (n *network) takeResource(i int, name string) error {
	p := n.checker.problem
	at := resource{name, items.None}
	capacity, shared := p.Shared[name]
	if !shared {
		at.node = n.plan.Assignment[i]
		capacity = n.checker.nodes[at.node].Capacity[name]
	}
	if n.flows[at] == nil {
		n.flows[at] = &resourceFlow{unused: capacity}
	}
	own := holding{i, p.Tasks[i].Demand[name], n.plan.Finish[i]}
	if p.Tasks[i].Begun != nil {
		n.flows[at].hold(own)
		return nil
	}
	for _, holder := range n.flows[at].take(own) {
		if err := n.follow(i, wait{task: holder}, "the holder of its "+name); err != nil {
			return err
		}
	}
	return nil
}

func (n *network) fitCalendar(i int) error {
	periods := n.calendars[n.plan.Assignment[i]]
	next := sort.Search(len(periods), func(k int) bool { return periods[k].Start >= n.plan.Finish[i] })
	if next > 0 && periods[next-1].End > n.plan.Start[i] {
		return fmt.Errorf("it runs from %v to %v, and its node is unavailable until %v", n.plan.Start[i], n.plan.Finish[i], periods[next-1].End)
	}
	if next < len(periods) {
		n.deadline[i] = min(n.deadline[i], periods[next].Start)
	}
	return nil
}

// slack is the backward pass of the critical path method.
func (n *network) slack() []time.Duration {
	slack, latest := make([]time.Duration, len(n.order)), slices.Clone(n.deadline)
	for _, i := range slices.Backward(n.order) {
		if n.checker.problem.Tasks[i].Begun == nil {
			slack[i] = latest[i] - n.plan.Finish[i]
		}
		for _, w := range n.waits[i] {
			latest[w.task] = min(latest[w.task], n.plan.Start[i]+slack[i]-w.delay)
		}
	}
	return slack
}

func (n *network) criticalPath() (path []int) {
	i := items.None
	for _, candidate := range n.order {
		if n.plan.Finish[candidate] == n.plan.Makespan {
			i = candidate
		}
	}
	for i != items.None {
		task := i
		path, i = append(path, task), items.None
		for _, w := range n.waits[task] {
			if i == items.None && n.plan.Finish[w.task]+w.delay == n.plan.Start[task] {
				i = w.task
			}
		}
	}
	slices.Reverse(path)
	return path
}
