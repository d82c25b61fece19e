package chart

import (
	"cmp"
	"fmt"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/internal/items"
)

// FromSchedule returns the timeline of a plan for a batch. It has a row for each node. Its bars are the tasks that are
// placed, in their order, and then the slots that are busy at first.
//
// It is an error if the problem is invalid, or if the plan has other tasks, nodes or slots.
func FromSchedule(p schedule.Problem, plan schedule.Plan) (Timeline, error) {
	if err := p.Validate(); err != nil {
		return Timeline{}, err
	}
	if err := matchSchedule(&p, &plan); err != nil {
		return Timeline{}, mismatch(err)
	}

	var t Timeline
	for at := range plan.Placements() {
		task := &p.Tasks[at.Task]
		t.Bars = append(t.Bars, taskAt(at, task.Name, task.Kind))
	}
	for j := range p.Nodes {
		node := &p.Nodes[j]
		t.Rows = append(t.Rows, Row{Name: nameOr(node.Name, "node", j)})
		for slot, free := range node.FreeAt {
			if free > 0 {
				t.Bars = append(t.Bars, Bar{Activity: Busy, Row: j, Slot: slot, Finish: free})
			}
		}
	}

	reasons := map[int]string{}
	for _, u := range plan.Unplaced {
		reasons[u.Task] = fmt.Sprintf(" (%v)", u.Reason)
	}
	for i, j := range plan.Assignment {
		if j == items.None {
			t.LeftOut = append(t.LeftOut, nameOr(p.Tasks[i].Name, "task", i)+reasons[i])
		}
	}
	return t, nil
}

// taskAt returns the bar of a task, in the row of its node.
func taskAt(at schedule.Placement, name, kind string) Bar {
	b := Bar{Name: nameOr(name, "task", at.Task), Row: at.Node, Slot: at.Slot, Start: at.Start, Finish: at.Finish}
	if kind != "" {
		b.Note = "kind: " + kind
	}
	return b
}

func matchSchedule(p *schedule.Problem, plan *schedule.Plan) error {
	tasks := len(p.Tasks)
	err := cmp.Or(
		checkLengths(tasks, plan.Assignment, plan.Slots, plan.Start, plan.Finish),
		checkNames("task", plan.TaskNames, tasks, func(i int) string { return p.Tasks[i].Name }),
		checkNames("node", plan.NodeNames, len(p.Nodes), func(j int) string { return p.Nodes[j].Name }),
	)
	if err != nil {
		return err
	}

	for at := range plan.Placements() {
		if err := checkPlacement(at, len(p.Nodes), func(j int) int { return p.Nodes[j].Slots }); err != nil {
			return err
		}
	}
	return nil
}
