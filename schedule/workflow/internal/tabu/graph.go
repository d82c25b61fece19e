package tabu

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

const (
	// unordered is the position of an op that is not a pending task, and so is not in the topological order.
	unordered = -1

	// seeEdges is the parent or the child of an op whose edges have to be read from the model.
	seeEdges = -1
)

// A graph is the disjunctive graph of a schedule: the tasks, their dependencies, and the order in each slot. The slots
// of all nodes are numbered together.
type graph struct {
	model     *model.Model
	slots     []slot
	firstSlot []int // by node, followed by the number of slots

	// ops holds the tasks, then a sentinel for each slot that stands before its first task, and then the sentinel none,
	// which stands for no task.
	ops  []op
	none int32

	order    []int32 // the pending tasks, in topological order
	exits    []int32 // the pending tasks at which a longest path may end
	makespan int64

	rows []int // by task: its row of the model

	// These are empty unless the model has modes.
	modal   []int32 // the tasks that have a choice
	modes   []int   // as in a schedule
	balance model.Balance

	// With breaks, a tail counts back from a deadline just short of the best makespan.
	calendars  bool
	deadline   int64
	calendarOf []*calendar.Calendar // by task, on its node

	limits *limits // nil unless the model has deadlines

	// Scratch space:
	critical []int32 // for criticalPath
	moved    []int32 // for reorder
	stamp    int32   // marks the ops in moved
}

// A slot runs one task at a time. It is what the literature on job shops calls a machine.
type slot struct {
	node     int
	machine  int           // the model's machine that the slot belongs to
	setups   *model.Setups // nil if there are none
	sequence []int32
}

// An op is an operation: a task in the graph. A task of no length has a slot, but is not in the slot's sequence.
type op struct {
	finish int64 // the longest path to its finish
	tail   int64 // the longest path from its start
	time   int64

	// These two paths leave out the arcs to its neighbours in the slot.
	ready     int64 // the longest path to its start
	remaining int64 // the longest path from its finish

	// Its neighbours in the slot, and the set-ups between it and them.
	prev, next        int32
	setupIn, setupOut int64

	// parent is the task's only parent, if that passes no data, or none if the task has no parent. Otherwise it is
	// seeEdges. The same goes for child.
	parent, child int32
	lagIn, lagOut int64

	release  int64 // the least that ready can be
	delivery int64 // the least that remaining can be

	position    int32 // in the topological order
	index       int32 // in its slot's sequence
	slot, node  int32
	kind, stamp int32
}

// start is later than the real start if the task pauses.
func (o *op) start() int64 { return o.finish - o.time }

func newGraph(m *model.Model) *graph {
	n := len(m.Tasks)
	g := &graph{model: m, ops: make([]op, n), rows: make([]int, n), calendars: m.HasBreaks()}
	if g.calendars {
		g.calendarOf = make([]*calendar.Calendar, n)
	}
	g.addSlots()
	g.none = int32(len(g.ops))
	g.ops = append(g.ops, op{position: unordered})

	for _, b := range m.Begun {
		g.ops[b.Task] = op{finish: b.Finish, node: int32(b.Node), position: unordered}
	}
	for _, i := range m.Pending {
		t := &m.Tasks[i]
		o := &g.ops[i]
		o.release = t.Release
		o.kind = int32(t.Kind)
		o.parent, o.lagIn = g.onlyNeighbour(t.Parents)
		o.child, o.lagOut = g.onlyNeighbour(t.Children)
		if len(t.Children) == 0 || t.DueWeight > 0 {
			g.exits = append(g.exits, int32(i))
		}
		if len(t.Modes) > 1 {
			g.modal = append(g.modal, int32(i))
		}
	}
	if m.HasDeadlines() {
		g.addLimits()
	}
	return g
}

// addSlots adds the slots of every node, each with a sentinel that stands for the last task that has begun in it.
func (g *graph) addSlots() {
	states := g.model.SlotStates()
	for j := range g.model.Nodes {
		node := &g.model.Nodes[j]
		g.firstSlot = append(g.firstSlot, len(g.slots))
		for number := range node.Slots {
			sl := slot{node: j, machine: node.MachineOf(number)}
			if !node.Setups.Empty() {
				sl.setups = &node.Setups
			}
			g.slots = append(g.slots, sl)

			state := states[model.SlotID{Node: j, Slot: number}]
			g.ops = append(g.ops, op{finish: state.Finish, kind: int32(state.Kind), position: unordered})
		}
	}
	g.firstSlot = append(g.firstSlot, len(g.slots))
}

// onlyNeighbour returns an op's parent or child, and its lag, given the task's edges on that side.
func (g *graph) onlyNeighbour(edges []model.Edge) (task int32, lag int64) {
	if len(edges) == 0 {
		return g.none, 0
	}
	hasTransfer := g.model.Transfers && edges[0].Bytes > 0
	if len(edges) > 1 || hasTransfer {
		return seeEdges, 0
	}
	return int32(edges[0].Task), edges[0].Lag
}

// load makes this the graph of a generated schedule.
func (g *graph) load(s *model.Schedule) {
	for k := range g.slots {
		g.slots[k].sequence = g.slots[k].sequence[:0]
	}
	g.order = g.order[:0]
	g.modes = append(g.modes[:0], s.Mode...)
	g.balance = g.model.BalanceOf(g.modes, g.balance)

	slotOnNode := g.model.AssignSlots(s)
	for position, i := range s.List {
		o := &g.ops[i]
		o.position = int32(position)
		g.order = append(g.order, int32(i))

		g.rows[i] = g.model.Row(s, i)

		// A due time becomes a delivery time, so that being late counts as a longer makespan.
		o.delivery = 0
		if t := &g.model.Tasks[i]; t.DueWeight > 0 {
			due := max(t.Due, t.Release+t.MinTime)
			o.delivery = max(s.Makespan-due, 0)
		}
		if g.limits != nil {
			g.limits.softDelivery[i] = o.delivery
		}

		k := g.firstSlot[s.Node[i]] + slotOnNode[i]
		g.link(int32(i), k, len(g.slots[k].sequence))
	}
	g.aimBelow(s.Makespan)
	if g.limits != nil {
		g.aimWithinLimits()
	}
}

// aimBelow sets the deadline just short of a makespan, and works out all paths.
func (g *graph) aimBelow(makespan int64) {
	g.deadline = makespan - 1
	g.updatePaths(0, len(g.order)-1)
}

// save gives s the graph's machines, modes and starts, and a list from which no task is generated later than it starts
// here, unless it waits for resources, which the graph does not know.
func (g *graph) save(s *model.Schedule) {
	copy(s.Mode, g.modes)
	for position, v := range g.order {
		o := &g.ops[v]
		s.List[position] = int(v)
		s.Machine[v] = g.slots[o.slot].machine
		s.Start[v] = o.start()
	}
}

// before returns the op before an index of slot k's sequence. At index 0 that is the slot's sentinel.
func (g *graph) before(k, index int) int32 {
	if index == 0 {
		return int32(len(g.model.Tasks) + k)
	}
	return g.slots[k].sequence[index-1]
}

// at returns the op at an index of slot k's sequence, or none at its end.
func (g *graph) at(k, index int) int32 {
	if index == len(g.slots[k].sequence) {
		return g.none
	}
	return g.slots[k].sequence[index]
}

// setup returns the set-up that the slot needs between two ops.
func (sl *slot) setup(a, b *op) int64 {
	if sl.setups == nil {
		return 0
	}
	return sl.setups.Between(int(a.kind), int(b.kind))
}

// join makes b follow a in slot k.
func (g *graph) join(k int, a, b int32) {
	first, second := &g.ops[a], &g.ops[b]
	setup := g.slots[k].setup(first, second)
	first.next = b
	first.setupOut = setup
	second.prev = a
	second.setupIn = setup
}

// link puts a task in slot k, at an index of its sequence.
func (g *graph) link(v int32, k, index int) {
	o := &g.ops[v]
	sl := &g.slots[k]
	o.slot = int32(k)
	o.node = int32(sl.node)
	o.time = g.model.Pair(g.rows[v], sl.node).Time
	if g.calendars {
		g.calendarOf[v] = g.model.Calendar(g.rows[v], sl.node)
	}
	if g.limits != nil {
		o.delivery = g.deliveryOn(v, sl.node)
	}
	if o.time == 0 {
		o.prev, o.next = g.none, g.none
		o.setupIn, o.setupOut = 0, 0
		return
	}

	g.join(k, g.before(k, index), v)
	g.join(k, v, g.at(k, index))
	sl.sequence = slices.Insert(sl.sequence, index, v)
	g.renumber(sl, index)
}

// unlink takes a task out of its slot's sequence.
func (g *graph) unlink(v int32) {
	o := &g.ops[v]
	if o.time == 0 {
		return
	}

	sl := &g.slots[o.slot]
	index := int(o.index)
	g.join(int(o.slot), o.prev, o.next)
	sl.sequence = slices.Delete(sl.sequence, index, index+1)
	g.renumber(sl, index)
}

// renumber sets the index of each op in a slot's sequence, from the given index on.
func (g *graph) renumber(sl *slot, from int) {
	for k, v := range sl.sequence[from:] {
		g.ops[v].index = int32(from + k)
	}
}
