package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/workflow/internal/flow"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A network holds what each task of a plan waits for: its parents, the task before it in its slot, and the tasks whose
// resources it takes over. Building it checks the plan, and walking it gives the slack and the critical path.
type network struct {
	checker checker
	plan    *Plan
	order   []int // by start, and parents first

	// By task:
	waits    [][]wait
	deadline []time.Duration // the makespan, the task's own deadline, or the end of its shift

	// By node:
	setups []map[kindPair]time.Duration

	// What the tasks added so far leave behind:
	lastInSlot map[slotID]int
	flows      map[resourceID]*flow.Flow
}

// A wait holds a task back until some time after another has finished.
type wait struct {
	task  int
	delay time.Duration
}

// A kindPair is the kinds of task before and after a set-up.
type kindPair struct{ from, to string }

// A slotID names one slot of one node.
type slotID struct{ node, slot int }

// A resourceID names a resource of one node, or a shared resource, whose node is items.None.
type resourceID struct {
	name string
	node int
}

// newNetwork returns a network to which no task has been added.
func newNetwork(c checker, plan *Plan) *network {
	n := &network{
		checker:    c,
		plan:       plan,
		order:      c.orderByStart(plan.Start),
		waits:      make([][]wait, len(plan.Start)),
		deadline:   slices.Repeat([]time.Duration{plan.Makespan}, len(plan.Start)),
		lastInSlot: map[slotID]int{},
		flows:      map[resourceID]*flow.Flow{},
	}
	for j := range c.nodes {
		setups := map[kindPair]time.Duration{}
		for _, s := range c.nodes[j].Setups {
			setups[kindPair{from: s.From, to: s.To}] = s.Duration
		}
		n.setups = append(n.setups, setups)
	}
	return n
}

// orderByStart lists the tasks by start. In a tie, parents come first, and so do tasks that have begun, so that they
// hold their slots and resources before any other task asks.
func (c checker) orderByStart(start []time.Duration) []int {
	order := slices.Clone(c.graph.order)
	tieBreak := make([]int, len(start))
	for k, i := range order {
		tieBreak[i] = k
		if c.problem.Tasks[i].Begun != nil {
			tieBreak[i] -= len(order)
		}
	}

	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(start[a], start[b]), tieBreak[a]-tieBreak[b])
	})
	return order
}

// add checks task i against the tasks before it, and enters what it waits for. Tasks must come in the network's order.
func (n *network) add(i int) error {
	t := &n.checker.problem.Tasks[i]
	if t.Begun == nil {
		if err := n.waitForParents(i); err != nil {
			return err
		}
		n.tightenDeadline(i)
	}
	if err := n.checkSlot(i); err != nil {
		return err
	}
	if n.plan.Finish[i] == n.plan.Start[i] {
		return nil // a milestone waits for no slot, resource or period
	}

	if err := n.takeSlot(i); err != nil {
		return err
	}
	return n.takeResources(i)
}

// addWait makes task i wait for another task, and checks that it does. The role describes that task in an error.
func (n *network) addWait(i int, w wait, role string) error {
	n.waits[i] = append(n.waits[i], w)
	if ready := n.plan.Finish[w.task] + w.delay; n.plan.Start[i] < ready {
		return fmt.Errorf("it starts at %v, want at least %v, for %s, %s",
			n.plan.Start[i], ready, role, n.checker.problem.describeTask(w.task))
	}
	return nil
}

// waitForParents makes task i wait for its parents and their data, and adds the risk of the transfers to the plan.
func (n *network) waitForParents(i int) error {
	after := n.checker.problem.Tasks[i].After
	j := n.plan.Assignment[i]
	n.waits[i] = make([]wait, 0, len(after)+1) // one more for the task before it in its slot
	for k, parent := range n.checker.graph.parents[i] {
		delay := after[k].Lag
		if n.plan.Assignment[parent] != j {
			transfer, risk := n.checker.timings[j].Transfer(float64(after[k].Bytes))
			if transfer > 0 {
				delay = max(delay, n.checker.assignedAt(i, j)-n.plan.Finish[parent])
			}
			delay += time.Duration(min(transfer, model.Horizon))
			n.plan.Risk += risk
		}
		if err := n.addWait(i, wait{task: parent, delay: delay}, "its parent"); err != nil {
			return err
		}
	}
	return nil
}

// checkSlot checks that the slot of task i exists, and that the task has not begun in another.
func (n *network) checkSlot(i int) error {
	p := n.checker.problem
	if len(p.Nodes) == 0 {
		return nil
	}

	slot := n.plan.Slots[i]
	if slots := p.Nodes[n.plan.Assignment[i]].slots(); slot < 0 || slot >= slots {
		return malformed(fmt.Errorf("its slot is %d, want 0 to %d", slot, slots-1))
	}
	if begun := p.Tasks[i].Begun; begun != nil && slot != begun.Slot {
		return fmt.Errorf("it has begun in slot %d, and cannot move", begun.Slot)
	}
	return nil
}

// takeSlot makes task i wait for the task before it in its slot, and for the set-up between the two.
func (n *network) takeSlot(i int) error {
	p := n.checker.problem
	if len(p.Nodes) == 0 {
		return nil
	}

	id := slotID{node: n.plan.Assignment[i], slot: n.plan.Slots[i]}
	before, used := n.lastInSlot[id]
	if !used || n.endsAfter(i, before) {
		n.lastInSlot[id] = i
	}
	if p.Tasks[i].Begun != nil {
		return nil
	}
	if !used {
		return n.checkFirstSetup(i, id.node)
	}

	setup := n.setups[id.node][kindPair{from: p.Tasks[before].Kind, to: p.Tasks[i].Kind}]
	return n.addWait(i, wait{task: before, delay: setup}, "the task before it in its slot")
}

// checkFirstSetup checks that task i, the first in a slot of node j, waits for the set-up from the node's initial kind.
func (n *network) checkFirstSetup(i, j int) error {
	p := n.checker.problem
	initial := p.Nodes[j].InitialKind
	if initial == nil {
		return nil
	}
	if setup := n.setups[j][kindPair{from: *initial, to: p.Tasks[i].Kind}]; n.plan.Start[i] < setup {
		return fmt.Errorf("it starts at %v, want at least %v, for the set-up from its node's InitialKind, %q",
			n.plan.Start[i], setup, *initial)
	}
	return nil
}

// endsAfter reports whether task a finishes after task b. In a tie the later start decides, and then the higher index.
func (n *network) endsAfter(a, b int) bool {
	start, finish := n.plan.Start, n.plan.Finish
	return cmp.Or(cmp.Compare(finish[a], finish[b]), cmp.Compare(start[a], start[b]), a-b) > 0
}

// takeResources makes task i wait for the tasks whose units of resources it takes over.
func (n *network) takeResources(i int) error {
	t := &n.checker.problem.Tasks[i]
	demand := t.demand(modeOf(n.plan.Modes, i))
	if len(demand) == 0 {
		return nil // sorting even no names would allocate
	}

	for _, name := range slices.Sorted(maps.Keys(demand)) {
		if n.checker.problem.isBudget(name) {
			continue
		}
		units := n.flowOf(name, n.plan.Assignment[i])
		own := flow.Holding{Task: i, Amount: demand[name], Finish: int64(n.plan.Finish[i])}
		if t.Begun != nil {
			units.TakeForBegun(own)
			continue
		}

		holders := units.Take(own)
		for _, holder := range holders {
			if err := n.addWait(i, wait{task: holder}, "the holder of its "+name); err != nil {
				return err
			}
		}
	}
	return nil
}

// flowOf returns the flow of the resource that a name means on node j. It creates the flow at its first use.
func (n *network) flowOf(name string, j int) *flow.Flow {
	id := resourceID{name: name, node: items.None}
	capacity, shared := n.checker.problem.Shared[name]
	if !shared {
		id.node = j
		capacity = n.checker.nodes[j].Capacity[name]
	}

	if n.flows[id] == nil {
		n.flows[id] = flow.New(capacity)
	}
	return n.flows[id]
}
