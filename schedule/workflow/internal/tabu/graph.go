package tabu

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A graph is the disjunctive graph of a schedule: the tasks, their dependencies, and the order on each slot.
// A slot is one slot of a node.
type graph struct {
	model *model.Model
	slots []slot
	first []int // each node's first slot, and then their number

	// ops holds the tasks, then for each slot one that stands before its first task, and then one that
	// stands for none.
	ops  []op
	none int32

	order    []int32 // the pending tasks, topologically
	exits    []int32 // those that have no child, or are due
	critical []int32 // scratch
	moved    []int32 // scratch
	stamp    int32
	makespan int64

	// With calendars, a tail counts back from a deadline just short of the best makespan.
	calendars bool
	deadline  int64
}

type slot struct {
	node, machine int
	setups        *model.Setups // nil if there are none
	sequence      []int32
}

// An op is a task in the graph. A task of no length is on a slot, but not in its sequence.
type op struct {
	finish int64 // the longest path to its finish
	tail   int64 // the longest path from its start
	time   int64

	// The same for its start and from its finish, without the slot's arcs.
	ready, rest int64

	prev, next        int32 // on its slot
	setupIn, setupOut int64

	// A task with at most one parent, which passes no data, has it here, or none. Any other has -1, and the
	// model's edges apply. The same goes for children.
	parent, child    int32
	lagIn, lagOut    int64
	release, reserve int64 // the least ready and rest

	place, index int32 // in the topological order, and in its slot's sequence
	slot, node   int32
	kind, stamp  int32
}

func (o *op) start() int64 { return o.finish - o.time }

func newGraph(m *model.Model) *graph {
	g := &graph{model: m, ops: make([]op, len(m.Tasks))}
	states := m.SlotStates()
	for j := range m.Nodes {
		node := &m.Nodes[j]
		g.first, g.calendars = append(g.first, len(g.slots)), g.calendars || len(node.Calendar) > 0
		for number := range node.Slots {
			k := slot{node: j, machine: node.Machines[number%len(node.Machines)]}
			if !node.Setups.Empty() {
				k.setups = &node.Setups
			}
			state := states[model.SlotID{Node: j, Slot: number}]
			g.slots, g.ops = append(g.slots, k), append(g.ops, op{finish: state.Finish, kind: int32(state.Kind), place: -1})
		}
	}
	g.first, g.none, g.ops = append(g.first, len(g.slots)), int32(len(g.ops)), append(g.ops, op{place: -1})
	for _, b := range m.Begun {
		g.ops[b.Task] = op{finish: b.Finish, node: int32(b.Node), place: -1}
	}
	for _, i := range m.Pending {
		t, o := &m.Tasks[i], &g.ops[i]
		o.release, o.kind = t.Release, int32(t.Kind)
		o.parent, o.lagIn = g.only(t.Parents)
		o.child, o.lagOut = g.only(t.Children)
		if len(t.Children) == 0 || t.DueWeight > 0 {
			g.exits = append(g.exits, int32(i))
		}
	}
	return g
}

func (g *graph) only(edges []model.Edge) (task int32, lag int64) {
	switch {
	case len(edges) == 0:
		return g.none, 0
	case len(edges) == 1 && (edges[0].Bytes == 0 || !g.model.Transfers):
		return int32(edges[0].Task), edges[0].Lag
	}
	return -1, 0
}

// load takes over a generated schedule.
func (g *graph) load(s *model.Schedule) {
	for k := range g.slots {
		g.slots[k].sequence = g.slots[k].sequence[:0]
	}
	g.order = g.order[:0]
	slots := g.model.AssignSlots(s)
	for place, i := range s.List {
		o, t, k := &g.ops[i], &g.model.Tasks[i], g.first[s.Node[i]]+slots[i]
		if o.place, o.reserve = int32(place), 0; t.DueWeight > 0 { // to be late then counts as a longer makespan
			o.reserve = max(s.Makespan-max(t.Due, t.Release+t.MinTime), 0)
		}
		g.order = append(g.order, int32(i))
		g.link(int32(i), k, len(g.slots[k].sequence))
	}
	g.aimBelow(s.Makespan)
}

// aimBelow sets the deadline, and works out all paths.
func (g *graph) aimBelow(makespan int64) {
	g.deadline = makespan - 1
	g.update(0, len(g.order)-1)
}

// save gives s the graph's machines, and a list from which no task is generated later than it is here, unless
// for resources that the graph does not know.
func (g *graph) save(s *model.Schedule) {
	for place, v := range g.order {
		s.List[place], s.Machine[v], s.Start[v] = int(v), g.slots[g.ops[v].slot].machine, g.ops[v].start()
	}
}

// before returns the op before an index of a slot's sequence, and at the one there.
func (g *graph) before(k, index int) int32 {
	if index == 0 {
		return int32(len(g.model.Tasks) + k)
	}
	return g.slots[k].sequence[index-1]
}

func (g *graph) at(k, index int) int32 {
	if index == len(g.slots[k].sequence) {
		return g.none
	}
	return g.slots[k].sequence[index]
}

func (k *slot) setup(a, b *op) int64 {
	if k.setups == nil {
		return 0
	}
	return k.setups.Between(int(a.kind), int(b.kind))
}

func (g *graph) join(k int, a, b int32) {
	setup := g.slots[k].setup(&g.ops[a], &g.ops[b])
	g.ops[a].next, g.ops[a].setupOut, g.ops[b].prev, g.ops[b].setupIn = b, setup, a, setup
}

// link puts a task on slot k, at an index of its sequence.
func (g *graph) link(v int32, k, index int) {
	o, m := &g.ops[v], &g.slots[k]
	o.slot, o.node, o.time = int32(k), int32(m.node), g.model.Pair(int(v), m.node).Time
	if o.time == 0 {
		o.prev, o.next, o.setupIn, o.setupOut = g.none, g.none, 0, 0
		return
	}
	g.join(k, g.before(k, index), v)
	g.join(k, v, g.at(k, index))
	m.sequence = slices.Insert(m.sequence, index, v)
	g.renumber(m, index)
}

func (g *graph) unlink(v int32) {
	if o := &g.ops[v]; o.time > 0 {
		m := &g.slots[o.slot]
		g.join(int(o.slot), o.prev, o.next)
		m.sequence = slices.Delete(m.sequence, int(o.index), int(o.index)+1)
		g.renumber(m, int(o.index))
	}
}

func (g *graph) renumber(m *slot, from int) {
	for k, v := range m.sequence[from:] {
		g.ops[v].index = int32(from + k)
	}
}
