package overload

import (
	"slices"
)

// recallSome breaks deadlocks: it sends some blocked tasks back to their current nodes, and holds them there for the
// rest of the attempt. It returns false if it can send none.
func (o *Search) recallSome(blocked []int) (recalled bool) {
	awaited := map[int]bool{} // the nodes that a blocked task waits to enter, and that have had none back
	for _, i := range blocked {
		awaited[o.trial.Node[i]] = true
	}
	o.rng.Shuffle(len(blocked), func(a, b int) { blocked[a], blocked[b] = blocked[b], blocked[a] })

	for _, mustFreeRoom := range [...]bool{true, false} {
		for _, i := range blocked {
			home := o.model.Tasks[i].Current
			if mustFreeRoom && !awaited[home] || !o.trial.Moved.Has(i) {
				continue
			}
			if o.recall(i) {
				recalled = true
				awaited[home] = false
			}
		}
		if recalled {
			break
		}
	}
	o.trial.Commit()
	return recalled && o.work <= o.deadline
}

// recall sends a task back to its current node, alone, or with the tasks of its group, or with those of its rules that
// are in its way. It reports whether it could.
func (o *Search) recall(i int) bool {
	return o.recallAll([]int{i}) || o.hasRules(i) && o.recallAll(o.movedKin(i))
}

// movedKin returns the tasks that have moved and share a hard rule with a task, or a few of them.
func (o *Search) movedKin(i int) []int {
	kin := []int{i}
	for _, role := range o.model.Tasks[i].Roles {
		r := &o.model.Rules[role.Rule]
		if r.Soft() || len(r.Members) > mostKin {
			continue
		}
		for _, k := range r.Members {
			returnable := o.trial.Moved.Has(k) && o.nodes.Has(o.model.Tasks[k].Current)
			if returnable && r.Enters(&o.model.Tasks[k], o.trial.Node[k]) && !slices.Contains(kin, k) {
				kin = append(kin, k)
			}
		}
	}
	return kin
}

func (o *Search) recallAll(tasks []int) bool {
	homeIsOut := func(i int) bool { return !o.nodes.Has(o.model.Tasks[i].Current) }
	if slices.ContainsFunc(tasks, homeIsOut) {
		return false
	}
	recalled := o.tryChange(func() bool {
		for _, i := range tasks {
			o.put(i, o.model.Tasks[i].Current)
		}
		return true
	})
	if recalled {
		for _, i := range tasks {
			o.held.Add(i)
		}
	}
	return recalled
}
