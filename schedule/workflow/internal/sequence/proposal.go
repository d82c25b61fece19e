package sequence

import "github.com/metasched/metasched/schedule/workflow/internal/model"

// A proposal is a move that has not yet been accepted. It has changed the tasks' slots and finishes in place,
// but not the list.
type proposal struct {
	from    int      // where in the list the segment goes
	segment []int    // the tasks of that part, in their new order
	second  []int    // scratch
	pairs   [][2]int // scratch
	touched []int    // slots

	rise, nextCost        float64 // the rise is in the sum of the tasks' own costs
	nextOverruns          overruns
	staleTasks, openSlots int

	// What it takes to undo it, or to commit it:
	moved    []oldPlace
	retimed  []retiming
	ends     []oldEnd
	newHolds []newHold
}

type oldPlace struct {
	task int
	placement
}

type retiming struct {
	task, newPrevious int
	oldFinish         int64
}

type oldEnd struct{ slot, last int }

func (w *Walker) commit() {
	copy(w.list[w.from:], w.segment)
	for k, i := range w.segment {
		w.position[i] = w.from + k
	}
	for _, r := range w.retimed {
		w.tasks[r.task].previous = r.newPrevious
	}
	for _, h := range w.newHolds {
		h.hold.previous = h.previous
	}
	w.taskCosts += w.rise
	w.cost = w.nextCost
	w.overruns = w.nextOverruns
	w.forget()
}

// undo takes back the last proposal, unless that has been committed.
func (w *Walker) undo() {
	for _, old := range w.moved {
		w.tasks[old.task].placement = old.placement
	}
	for _, r := range w.retimed {
		w.tasks[r.task].finish = r.oldFinish
	}
	for _, old := range w.ends {
		w.slots[old.slot].last = old.last
	}
	w.forget()
}

func (w *Walker) forget() {
	for _, k := range w.touched {
		w.slots[k].touched = false
	}
	w.touched = w.touched[:0]
	w.moved = w.moved[:0]
	w.retimed = w.retimed[:0]
	w.ends = w.ends[:0]
	w.newHolds = w.newHolds[:0]
	w.rise = 0
	w.nextOverruns = w.overruns
}

func (w *Walker) touch(slot int) {
	if !w.slots[slot].touched {
		w.slots[slot].touched = true
		w.touched = append(w.touched, slot)
	}
}

func (w *Walker) touchSequencesOf(t *task) {
	w.touch(t.slot)
	for _, h := range t.holds {
		w.touch(h.lock)
	}
}

// assign moves some tasks to a slot, and reports whether all may run there.
func (w *Walker) assign(tasks []int, slot int) bool {
	w.touch(slot)
	for _, i := range tasks {
		t := &w.tasks[i]
		w.touchSequencesOf(t)
		if t.slot == slot {
			continue
		}
		next := w.placementIn(slot, i)
		changesNode := w.slots[slot].node != w.nodeOf(i)
		if next.time == model.None || changesNode && w.isTiedToNode(t, next) {
			return false
		}

		w.moved = append(w.moved, oldPlace{i, t.placement})
		w.rise -= w.placePrice(i)
		w.nextOverruns.add(t.finish-t.limit, -1)
		t.placement = next
		w.nextOverruns.add(t.finish-t.limit, 1)
		w.rise += w.placePrice(i)
	}
	return true
}

func (w *Walker) placementIn(slot, i int) placement {
	m := w.model
	row, node := w.tasks[i].row, w.slots[slot].node
	p := placement{slot: slot, time: m.Pair(row, node).Time, limit: model.Horizon}
	if m.HasDeadlines() {
		p.limit = m.Limit(row, node)
	}
	if c := m.Calendar(row, node); c.HasBreaks() && p.time > 0 {
		p.calendar = c
	}
	return p
}

// placePrice returns all the prices that depend on the node of task i.
func (w *Walker) placePrice(i int) float64 {
	m := w.model
	if !m.Weights.Priced {
		return 0
	}
	price := m.Weights.Price(m.Pair(w.tasks[i].row, w.nodeOf(i))) + w.incomingPrice(i)
	for _, e := range m.Tasks[i].Children {
		price += w.transferPrice(e, w.nodeOf(i), w.nodeOf(e.Task))
	}
	return price
}

func (w *Walker) incomingPrice(i int) (price float64) {
	for _, e := range w.model.Tasks[i].Parents {
		price += w.transferPrice(e, w.nodeOf(e.Task), w.nodeOf(i))
	}
	return price
}

func (w *Walker) transferPrice(e model.Edge, from, to int) float64 {
	m := w.model
	if !m.Transfers || m.Weights.Risk == 0 || from == to {
		return 0
	}
	_, risk := m.Nodes[to].Timing.Transfer(e.Bytes)
	return m.Weights.Risk * risk
}
