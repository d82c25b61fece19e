package workflow

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// This file says what follows from the tasks that have begun: the present time, their finishes and their slots.

// latestStart returns the last start that a task which has begun may have. Clocks differ, and reports take time.
func (p *Problem) latestStart() time.Duration {
	return min(p.Now+max(time.Minute, p.Now/20), model.Horizon-1)
}

// settled returns a valid problem as the planners take it. Now is no earlier than any start, and running tasks have
// slots of their own as far as there are enough. It leaves p as it is.
func (p *Problem) settled(g *graph) (*Problem, error) {
	settled := *p
	for i := range p.Tasks {
		if begun := p.Tasks[i].Begun; begun != nil {
			settled.Now = max(settled.Now, begun.Start)
		}
	}

	running, err := settled.runningTasks(g)
	if err != nil {
		return nil, err
	}
	cloned := false
	for j, tasks := range running {
		for i, slot := range settled.separate(tasks, p.Nodes[j].slots()) {
			if !cloned {
				settled.Tasks = slices.Clone(p.Tasks)
				cloned = true
			}
			moved := *p.Tasks[i].Begun
			moved.Slot = slot
			settled.Tasks[i].Begun = &moved
		}
	}
	return &settled, nil
}

// runningTasks lists, for each node, the tasks that are running there, with the last to finish first.
func (p *Problem) runningTasks(g *graph) ([][]int, error) {
	running := make([][]int, len(p.Nodes))
	finishes := map[int]time.Duration{}
	for i := range p.Tasks {
		begun := p.Tasks[i].Begun
		if begun == nil || len(p.Nodes) == 0 {
			continue
		}

		j := g.nodes[begun.Node]
		finish, err := p.begunFinish(i, j, new(p.Nodes[j].timing()), g.calendars)
		if err != nil {
			return nil, p.invalidTask(i, err)
		}
		if finish > p.Now {
			running[j] = append(running[j], i)
			finishes[i] = finish
		}
	}

	for _, tasks := range running {
		slices.SortStableFunc(tasks, func(a, b int) int { return cmp.Compare(finishes[b], finishes[a]) })
	}
	return running, nil
}

// separate returns a free slot for each of a node's running tasks that names the slot of a task before it. If there are
// more tasks than slots, the rest stay where they are, behind a task that finishes later.
func (p *Problem) separate(running []int, slots int) map[int]int {
	taken := map[int]bool{}
	var displaced []int
	for _, i := range running[:min(len(running), slots)] {
		slot := p.Tasks[i].Begun.Slot
		if taken[slot] {
			displaced = append(displaced, i)
		}
		taken[slot] = true
	}

	newSlots := map[int]int{}
	slot := 0
	for _, i := range displaced {
		for taken[slot] {
			slot++
		}
		newSlots[i] = slot
		taken[slot] = true
	}
	return newSlots
}

// begunFinish returns the finish of task i, which has begun on node j.
func (p *Problem) begunFinish(i, j int, node *timing.Node, calendars *calendars) (time.Duration, error) {
	t := &p.Tasks[i]
	if t.Begun.Finish != nil {
		return *t.Begun.Finish, nil
	}

	work, c, err := p.usualWork(i, j, node, calendars)
	if err != nil {
		return 0, err
	}
	finish := model.ExpectedFinish(c, int64(t.Begun.Start), work, int64(p.Now))
	if finish >= model.Horizon {
		return 0, errors.New("it has begun and would not finish within " + horizonInWords + ", want a Begun.Finish")
	}
	return time.Duration(finish), nil
}

// usualWork returns the time and the calendar of task i, which has begun on node j. If the task has no time there, the
// time is 0, since nothing is known but how long it has run.
func (p *Problem) usualWork(i, j int, node *timing.Node, calendars *calendars) (int64, *calendar.Calendar, error) {
	mode := p.Tasks[i].Begun.Mode
	attempt, ok, err := p.attempt(i, mode, j, node)
	if !ok {
		return 0, nil, err
	}
	return int64(attempt.Time), calendars.of(i, mode, j), err
}
