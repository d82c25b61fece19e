package overload

import (
	"slices"
)

// replaceSome breaks deadlocks with empty nodes. Where tasks wait for room on a node that others have yet to leave, all
// that the node is to hold goes to an empty one, which has that room at once. It returns false if it can replace none.
func (o *Search) replaceSome(blocked []int) (replaced bool) {
	left := map[int]bool{} // the nodes that blocked tasks have yet to leave
	for _, i := range blocked {
		left[o.model.Tasks[i].Current] = true
	}

	// A node that is replaced no longer holds up the nodes that its arrivals come from.
	handled := map[int]bool{}
	for _, i := range blocked {
		j, home := o.trial.Node[i], o.model.Tasks[i].Current
		if !left[j] || handled[j] {
			continue
		}
		handled[j] = true
		if o.replace(j, left) {
			replaced = true
			handled[home] = true
		}
	}
	return replaced
}

// replace sends all the tasks of a node to an empty one that costs no more, and that no blocked task has yet to leave.
// It reports whether it found one.
func (o *Search) replace(j int, left map[int]bool) bool {
	m := o.model
	tasks := slices.DeleteFunc(slices.Clone(o.trial.On[j]), func(i int) bool { return m.Tasks[i].Daemon })
	if m.Nodes[j].AlwaysInUse || o.trial.Empty.Len() == 0 {
		return false
	}

	near := o.nodesNear(j)
	for k := range mostTwinDraws {
		twin := o.draw(o.trial.Empty.Items())
		if len(near) > 0 && k < mostTwinDraws/2 {
			twin = o.draw(near)
		}
		o.work += checkWork
		usable := o.trial.Empty.Has(twin) && !left[twin] && m.Nodes[twin].Cost <= m.Nodes[j].Cost
		if !usable || !o.couldTakeAll(tasks, twin) {
			continue
		}

		o.work += int64(len(tasks)) * orderWork
		moved := o.tryChange(func() bool {
			for _, i := range tasks {
				o.put(i, twin)
			}
			return !o.trial.Overfull.Has(twin)
		})
		if moved {
			o.exclude(j)
			o.include(twin)
			return true
		}
	}
	return false
}

// couldTakeAll reports whether some tasks may all go to a node, within the limits on moves.
func (o *Search) couldTakeAll(tasks []int, j int) bool {
	var e effort
	for _, i := range tasks {
		if !o.takes(i, j) {
			return false
		}
		e = e.plus(o.effortOf(i, j))
	}
	return o.affords(e)
}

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
	return recalled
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
