// Package sequence moves tasks within and between the sequences of a schedule's slots, and prices each move from the
// tasks that it delays or advances. That is tens of times quicker than generating the schedule again.
//
// Each task starts as early as its parents and the task before it in its slot allow, and fills no gap. So a walker's
// cost may be above that of the generated schedule, but is never below it while every limit is kept.
package sequence

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// A Walker stands on one schedule. Its costs are in nanoseconds.
type Walker struct {
	model *model.Model
	slots []slot // and then the locks
	tasks []task // the model's, and then one for each slot, which stands for the slot's initial state

	// list holds the pending tasks, each after its parents and after the task before it in its slot.
	// It is sorted by start now and then, so that tasks which are near in it are near in time.
	list      []int
	position  []int // by task
	firstSlot []int // by node, and then the number of slots
	lockOf    []int // by shared resource: its entry among the slots, or None
	loose     []int // the pending milestones, which follow no task in a slot
	hasEdges  bool

	taskCosts   float64 // the sum of the tasks' own costs
	overruns    overruns
	overspend   float64
	begunFinish int64
	cost        float64
	accepted    int // moves since the list was sorted

	proposal
	sorter serial.Sorter
	starts []int64 // scratch
}

type slot struct {
	node, machine int
	setups        *model.Setups // nil if there are none
	last          int           // task

	// While a move is priced:
	touched bool // a task has entered or left it
	open    bool // its next task must be timed again
	current int  // the latest task so far, if it is open
}

type task struct {
	placement
	previous int // the task before it in its slot
	finish   int64
	row      int // of its mode, which stays as it is

	// These are copies, which spare a move a second place in memory.
	kind         int
	release, due int64
	dueWeight    float64

	stale             bool // a parent has changed, while a move is priced
	marked            bool // scratch
	holds             []hold
	parents, children []model.Edge // with those that pass resources on
}

// A placement is a task's slot, with what follows from that.
type placement struct {
	slot        int
	time, limit int64
	calendar    *calendar.Calendar // nil if it has no breaks
}

// maxSlotsPerTask bounds the slots of a model that suits the walker, which looks at each for every move.
const maxSlotsPerTask = 2

// maxFixedShare bounds the tasks whose order or mode the walker cannot change.
const maxFixedShare = 0.25

// Suits reports whether a model's tasks compete for slots, and few of them have modes or need resources
// that are no locks.
func Suits(m *model.Model) bool {
	slots := 0
	for j := range m.Nodes {
		slots += m.Nodes[j].Slots
		if slots > maxSlotsPerTask*len(m.Tasks) {
			return false
		}
	}
	compete := len(m.Pending) > 1 && (len(m.Nodes) > 1 || slots < len(m.Pending))
	return compete && fixedShare(m) <= maxFixedShare
}

// New returns a walker on a generated schedule that does not reach the horizon.
func New(m *model.Model, s *model.Schedule) *Walker {
	w := &Walker{
		model:    m,
		tasks:    make([]task, len(m.Tasks)),
		list:     slices.Clone(s.List),
		position: slices.Repeat([]int{model.None}, len(m.Tasks)),
		starts:   make([]int64, len(m.Tasks)),
	}
	for k, i := range w.list {
		w.position[i] = k
	}
	w.overspend = s.Violation - s.Overrun
	w.addSlots()
	w.addTasks(s)
	w.addLocks()
	w.passResourcesOn(s)
	w.hasEdges = slices.ContainsFunc(w.list, func(i int) bool { return len(w.tasks[i].children) > 0 })
	w.timeAll()
	return w
}

func (w *Walker) addSlots() {
	states := w.model.SlotStates()
	for j := range w.model.Nodes {
		node := &w.model.Nodes[j]
		w.firstSlot = append(w.firstSlot, len(w.slots))
		for k := range node.Slots {
			s := slot{node: j, machine: node.MachineOf(k)}
			if !node.Setups.Empty() {
				s.setups = &node.Setups
			}
			state := states[model.SlotID{Node: j, Slot: k}]
			w.tasks = append(w.tasks, task{finish: state.Finish, kind: state.Kind})
			w.slots = append(w.slots, s)
		}
	}
	w.firstSlot = append(w.firstSlot, len(w.slots))
}

func (w *Walker) addTasks(s *model.Schedule) {
	m := w.model
	for i, slot := range m.AssignSlots(s) {
		t := &w.tasks[i]
		t.slot = w.firstSlot[s.Node[i]] + slot
		t.finish = s.Finish[i]
		t.row = m.Row(s, i)
		t.kind = m.Tasks[i].Kind
		t.release = m.Tasks[i].Release
		t.due = m.Tasks[i].Due
		t.dueWeight = m.Tasks[i].DueWeight
		t.parents = slices.Clip(m.Tasks[i].Parents)
		t.children = slices.Clip(m.Tasks[i].Children)
	}
	for _, i := range m.Pending {
		w.tasks[i].placement = w.placementIn(w.tasks[i].slot, i)
		if m.Tasks[i].MinTime == 0 {
			w.loose = append(w.loose, i)
		}
	}
	for _, b := range m.Begun {
		w.begunFinish = max(w.begunFinish, b.Finish)
	}
}

// slotCount leaves the locks out.
func (w *Walker) slotCount() int { return w.firstSlot[len(w.firstSlot)-1] }

// initial returns the task that stands for a slot's initial state.
func (w *Walker) initial(slot int) int { return len(w.model.Tasks) + slot }

// timeAll works out every task's timing from the list, which also rids the sums of rounding errors.
func (w *Walker) timeAll() {
	w.from = 0
	w.segment = append(w.segment[:0], w.list...)
	for k := range w.slots {
		w.touch(k)
	}
	w.price()
	w.commit()

	m := w.model
	w.taskCosts = 0
	for i := range m.Tasks {
		finish := w.tasks[i].finish
		w.taskCosts += m.Weights.Response*float64(finish) + m.Tasks[i].Tardiness(finish)
	}
	w.overruns = overruns{}
	for _, i := range w.list {
		t := &w.tasks[i]
		w.overruns.add(t.finish-t.limit, 1)
		if m.Weights.Priced {
			w.taskCosts += m.Weights.Price(m.Pair(t.row, w.nodeOf(i))) + w.incomingPrice(i)
		}
	}
	w.nextOverruns = w.overruns
	w.cost = w.objective(w.taskCosts)
}

func (w *Walker) nodeOf(i int) int { return w.slots[w.tasks[i].slot].node }

// Propose draws a move and returns the change that it would make to the cost, or false if the draw found none.
func (w *Walker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	w.undo()
	mv := w.drawMove(rng)
	if !mv(w, rng) {
		return 0, false
	}
	w.price()
	if math.IsInf(w.nextCost, 1) {
		return math.Inf(1), true
	}
	return w.nextCost - w.cost, true
}

// Accept makes the move that was last proposed.
func (w *Walker) Accept() {
	w.commit()
	w.accepted++
	if w.accepted >= len(w.list) {
		w.accepted = 0
		w.sortByStart(w.list)
		w.timeAll()
	}
}

// Cost returns the objective of the current schedule.
func (w *Walker) Cost() float64 { return w.cost }

// Violation returns the violation of the current schedule, and of the one that was last proposed.
func (w *Walker) Violation() (current, proposed float64) {
	return w.overspend + w.overruns.total(), w.overspend + w.nextOverruns.total()
}

// CopyTo gives a schedule the current list and machines.
func (w *Walker) CopyTo(s *model.Schedule) {
	w.undo()
	copy(s.List, w.list)
	w.sortByStart(s.List)
	for _, i := range w.list {
		s.Machine[i] = w.slots[w.tasks[i].slot].machine
	}
}

func (w *Walker) sortByStart(list []int) {
	for _, i := range list {
		t := &w.tasks[i]
		w.starts[i], _ = t.calendar.Latest(t.finish, t.time)
	}
	w.sorter.Sort(list, w.starts)
}
