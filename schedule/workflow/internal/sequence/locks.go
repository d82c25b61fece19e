package sequence

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A shared resource that no two tasks can hold at once is a lock, as each job of an open shop is. Tasks take it in the
// order of the list. So it is a sequence like a slot's, and has an entry of its own after the slots.

// A hold is a task's place in the sequence of a lock.
type hold struct{ lock, previous int }

// newHold is a change to a hold that a proposal makes if it is committed.
type newHold struct {
	hold     *hold
	previous int
}

// isLock tells for each shared resource whether it is one.
func isLock(m *model.Model) []bool {
	locks := slices.Repeat([]bool{true}, len(m.Shared))
	for _, i := range m.Pending {
		for _, need := range m.Tasks[i].Shared {
			if need.Amount <= m.Shared[need.Resource]/2 {
				locks[need.Resource] = false
			}
		}
	}
	return locks
}

// addLocks must follow addTasks.
func (w *Walker) addLocks() {
	m := w.model
	w.lockOf = slices.Repeat([]int{model.None}, len(m.Shared))
	for r, lock := range isLock(m) {
		if lock {
			w.lockOf[r] = len(w.slots)
			w.tasks = append(w.tasks, task{})
			w.slots = append(w.slots, slot{})
		}
	}
	for i := range m.Tasks {
		t := &w.tasks[i]
		for _, need := range m.Demand(t.row).Shared {
			lock := w.lockOf[need.Resource]
			switch {
			case lock == model.None:
			case w.position[i] != model.None:
				t.holds = append(t.holds, hold{lock: lock})
			default: // it has begun
				initial := &w.tasks[w.initial(lock)]
				initial.finish = max(initial.finish, t.finish)
			}
		}
	}
}

// lastHolder returns the last task that holds a lock before a position in the list.
func (w *Walker) lastHolder(position, lock int) int {
	for _, i := range slices.Backward(w.list[:position]) {
		t := &w.tasks[i]
		if t.time > 0 && slices.ContainsFunc(t.holds, func(h hold) bool { return h.lock == lock }) {
			return i
		}
	}
	return w.initial(lock)
}

func (w *Walker) holdsOpenLock(t *task) bool {
	return slices.ContainsFunc(t.holds, func(h hold) bool { return w.slots[h.lock].open })
}

// afterLocks returns when all the locks of a task are free.
func (w *Walker) afterLocks(t *task) (free int64) {
	for k := range t.holds {
		h := &t.holds[k]
		previous := h.previous
		if lock := &w.slots[h.lock]; lock.open {
			previous = lock.current
			w.newHolds = append(w.newHolds, newHold{h, previous})
		}
		free = max(free, w.tasks[previous].finish)
	}
	return free
}

// passLocksOn makes task i, which has just been timed, the latest holder of its locks.
func (w *Walker) passLocksOn(i int, changed, inSegment bool) {
	for _, h := range w.tasks[i].holds {
		lock := &w.slots[h.lock]
		lock.current = i
		if open := changed || inSegment && lock.touched; open != lock.open {
			w.setOpen(lock, open)
		}
	}
}
