package greedy

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// MinMin keeps placing the task that can finish first.
func MinMin(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	rule := batchRule{urgency: func(t waitingTask) float64 { return -t.finish }}
	return rule.run(m, c)
}

// MaxMin keeps placing the task whose earliest finish is last.
func MaxMin(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	rule := batchRule{urgency: func(t waitingTask) float64 { return t.finish }}
	return rule.run(m, c)
}

// Sufferage keeps placing the task that would lose most by going to its second-best node.
func Sufferage(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	rule := batchRule{
		urgency:     func(t waitingTask) float64 { return t.secondFinish - t.finish },
		needsSecond: true,
	}
	return rule.run(m, c)
}

// A batchRule compares all waiting tasks of the highest priority, and places the most urgent one.
type batchRule struct {
	urgency     func(waitingTask) float64
	needsSecond bool // whether urgency looks at the second-best node
}

// A waitingTask is a task with its best node and, if the rule needs it, its second best.
type waitingTask struct {
	task, node, secondNode int
	finish, secondFinish   float64
}

func (r batchRule) run(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	p := newPartial(m)
	var waiting []waitingTask
	for level := range m.Levels(m.ByPriority(nil)) {
		waiting = waiting[:0]
		for _, i := range level {
			waiting = append(waiting, waitingTask{task: i, node: none})
		}
		done := r.placeAll(p, c, waiting)
		if !done {
			return p.result, false
		}
	}
	return p.result, true
}

// placeAll places tasks that have no best node yet. It returns false if the clock expires first.
func (r batchRule) placeAll(p *partial, c clock.Clock, waiting []waitingTask) bool {
	byUrgency := func(a, b waitingTask) int { return cmp.Compare(r.urgency(a), r.urgency(b)) }
	changed := none
	for {
		// Placing a task only makes its node less attractive, so only the tasks that count on that node look again.
		for k, t := range waiting {
			if c.ExpiredAt(k, p.model.Nodes) {
				return false
			}
			if t.node == changed || t.secondNode == changed {
				waiting[k] = r.bestNodes(p, t.task)
			}
		}
		waiting = slices.DeleteFunc(waiting, func(t waitingTask) bool { return t.node == none })
		if len(waiting) == 0 {
			return true
		}

		urgent := slices.MaxFunc(waiting, byUrgency)
		p.place(urgent.task, urgent.node)
		waiting = slices.DeleteFunc(waiting, func(t waitingTask) bool { return t.task == urgent.task })
		changed = urgent.node
	}
}

// bestNodes finds the nodes on which task i would finish first.
func (r batchRule) bestNodes(p *partial, i int) waitingTask {
	t := waitingTask{task: i, node: p.earliestFinish(i), secondNode: none, secondFinish: infinity}
	if t.node == none {
		return t
	}
	times := p.row.Times // earliestFinish has filled the row
	t.finish = p.free[t.node] + times[t.node]
	if !r.needsSecond {
		return t
	}

	needs := p.model.Needs(i)
	for j, free := range p.free {
		finish := free + times[j]
		if j != t.node && finish < t.secondFinish && p.room.Fits(j, needs) {
			t.secondNode = j
			t.secondFinish = finish
		}
	}
	return t
}
