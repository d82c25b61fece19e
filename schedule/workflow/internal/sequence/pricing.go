package sequence

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// price times again the tasks that the proposal affects, in the order of the new list.
func (w *Walker) price() {
	w.openTouchedSlots()
	if w.model.Transfers {
		for _, old := range w.moved {
			w.markChildrenStale(old.task)
		}
	}
	w.retime(w.segment, true)
	w.retime(w.list[w.from+len(w.segment):], false)
	w.closeSlots()
	w.nextCost = w.objective(w.taskCosts + w.rise)
}

func (w *Walker) openTouchedSlots() {
	for _, k := range w.touched {
		w.slots[k].open = true
		if k < w.slotCount() {
			w.slots[k].current = w.lastBefore(w.from, k)
		} else {
			w.slots[k].current = w.lastHolder(w.from, k)
		}
	}
	w.openSlots = len(w.touched)
}

// lastBefore returns the last task of a slot before a position in the list.
func (w *Walker) lastBefore(position, slot int) int {
	for k := position - 1; k >= 0; k-- {
		if t := &w.tasks[w.list[k]]; t.slot == slot && t.time > 0 {
			return w.list[k]
		}
	}
	return w.initial(slot)
}

// closeSlots notes the last task of each slot that has changed to its end.
func (w *Walker) closeSlots() {
	for k := 0; w.openSlots > 0; k++ {
		if s := &w.slots[k]; s.open {
			w.ends = append(w.ends, oldEnd{k, s.last})
			s.last = s.current
			w.setOpen(s, false)
		}
	}
}

func (w *Walker) setOpen(s *slot, open bool) {
	s.open = open
	if open {
		w.openSlots++
	} else {
		w.openSlots--
	}
}

// retime times again those of some tasks that are stale or whose slot is open. A task whose finish changes makes its
// children stale, and keeps its slot open. Within the segment, the slots that are touched stay open in any case.
//
// Nearly all of a search's time goes here, so the common steps are not calls of their own.
func (w *Walker) retime(list []int, inSegment bool) {
	tasks, retimed := w.tasks, w.retimed
	var delay, tardiness float64
	for _, i := range list {
		t := &tasks[i]
		s := &w.slots[t.slot]
		previous := s.current
		if !s.open {
			if !inSegment && w.openSlots+w.staleTasks == 0 {
				break
			}
			if !t.stale && !w.holdsOpenLock(t) {
				continue
			}
			previous = t.previous
		}

		start := t.release
		if len(t.parents) > 0 {
			start = w.afterParents(t)
		}
		if t.time > 0 { // a milestone waits for nothing else
			free := tasks[previous].finish
			if s.setups != nil {
				free += s.setups.Between(tasks[previous].kind, t.kind)
			}
			start = max(start, free)
			if len(t.holds) > 0 {
				start = max(start, w.afterLocks(t))
			}
			s.current = i
		}
		finish := start + t.time
		if t.calendar != nil {
			_, finish = t.calendar.Earliest(start, t.time)
		}

		old := t.finish
		t.finish = min(finish, model.Horizon)
		if max(t.finish, old) > t.limit {
			w.nextOverruns.add(old-t.limit, -1)
			w.nextOverruns.add(t.finish-t.limit, 1)
		}
		retimed = append(retimed, retiming{i, previous, old})
		delay += float64(t.finish - old)
		tardiness += t.dueWeight * float64(max(t.finish, t.due)-max(old, t.due))

		changed := t.finish != old
		if changed && len(t.children) > 0 {
			w.markChildrenStale(i)
		}
		if len(t.holds) > 0 && t.time > 0 {
			w.passLocksOn(i, changed, inSegment)
		}
		if open := changed || inSegment && s.touched; open != s.open && t.time > 0 {
			w.setOpen(s, open)
		}
	}
	w.retimed = retimed
	w.rise += w.model.Weights.Response*delay + tardiness
}

// afterParents returns when a task's release and its parents let it start. The task is then no longer stale.
func (w *Walker) afterParents(t *task) int64 {
	if t.stale {
		t.stale = false
		w.staleTasks--
	}
	start := t.release
	for _, e := range t.parents {
		delay := e.Lag
		if w.model.Transfers {
			delay = w.model.Delay(e, w.nodeOf(e.Task), w.slots[t.slot].node)
		}
		start = max(start, w.tasks[e.Task].finish+delay)
	}
	return start
}

func (w *Walker) markChildrenStale(i int) {
	for _, e := range w.tasks[i].children {
		if child := &w.tasks[e.Task]; !child.stale {
			child.stale = true
			w.staleTasks++
		}
	}
}

// objective adds the makespan's term to the sum of the tasks' own.
func (w *Walker) objective(taskCosts float64) float64 {
	makespan := w.begunFinish
	for k := range w.slotCount() {
		makespan = max(makespan, w.tasks[w.slots[k].last].finish)
	}
	for _, i := range w.loose {
		makespan = max(makespan, w.tasks[i].finish)
	}
	if makespan >= model.Horizon {
		return math.Inf(1)
	}
	return w.model.Weights.Makespan*float64(makespan) + max(taskCosts, 0)
}
