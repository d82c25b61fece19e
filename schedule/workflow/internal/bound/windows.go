package bound

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// windows holds the time window of each task.
type windows struct {
	head   []int64 // the earliest start
	finish []int64 // the earliest finish
	tail   []int64 // the least time that follows the finish
}

func newWindows(m *model.Model) windows {
	n := len(m.Tasks)
	w := windows{head: make([]int64, n), finish: make([]int64, n), tail: make([]int64, n)}
	for _, b := range m.Begun {
		w.finish[b.Task] = b.Finish
	}

	if m.Tabulated() {
		w.setHeadsByNode(m)
	} else {
		w.setHeads(m)
	}
	w.setTails(m)
	return w
}

// setHeads runs every task at its fastest, and ignores transfers.
func (w windows) setHeads(m *model.Model) {
	for _, i := range m.Pending {
		w.head[i] = m.Tasks[i].Release
		for _, e := range m.Tasks[i].Parents {
			w.head[i] = max(w.head[i], w.finish[e.Task]+e.Lag)
		}
		w.finish[i] = min(w.head[i]+m.Tasks[i].MinTime, model.Horizon)
	}
}

// setHeadsByNode works out a task's earliest finish on each node, as if each parent could run on all nodes at once.
// So it counts calendars and limits, and the transfers that a change of node would need.
func (w windows) setHeadsByNode(m *model.Model) {
	nodes := len(m.Nodes)
	finishOn := slices.Repeat([]int64{model.Horizon}, len(m.Tasks)*nodes) // by task and node
	for _, b := range m.Begun {
		finishOn[b.Task*nodes+b.Node] = b.Finish
	}

	for _, i := range m.Pending {
		w.head[i] = model.Horizon
		w.finish[i] = model.Horizon
		for _, machine := range m.Tasks[i].Machines {
			j := m.Machines[machine].Node
			if m.Pair(i, j).Time == model.None {
				continue
			}

			ready := m.Tasks[i].Release
			for _, e := range m.Tasks[i].Parents {
				fromSameNode := finishOn[e.Task*nodes+j] + e.Lag
				fromOtherNode := w.finish[e.Task] + m.Delay(e, model.None, j)
				ready = max(ready, min(fromSameNode, fromOtherNode))
			}
			start, finish := earliestOn(m, i, j, ready)

			finishOn[i*nodes+j] = finish
			w.head[i] = min(w.head[i], start)
			w.finish[i] = min(w.finish[i], finish)
		}
	}
}

// earliestOn returns the earliest start and the earliest finish of task i on node j, over its modes. Both are the
// horizon if it cannot keep its limit there.
func earliestOn(m *model.Model, i, j int, ready int64) (start, finish int64) {
	start = model.Horizon
	finish = model.Horizon
	try := func(row int) {
		time := m.Pair(row, j).Time
		if time == model.None {
			return
		}
		rowStart, rowFinish := m.Calendar(row, j).Earliest(ready, time)
		if rowFinish <= m.Limit(row, j) {
			start = min(start, rowStart)
			finish = min(finish, rowFinish)
		}
	}

	if m.Tasks[i].Modes == nil {
		try(i)
	}
	for _, mode := range m.Tasks[i].Modes {
		try(mode.Row)
	}
	return start, finish
}

// setTails runs every task at its fastest, and ignores transfers.
func (w windows) setTails(m *model.Model) {
	for _, i := range slices.Backward(m.Pending) {
		for _, e := range m.Tasks[i].Children {
			throughChild := e.Lag + m.Tasks[e.Task].MinTime + w.tail[e.Task]
			w.tail[i] = min(max(w.tail[i], throughChild), model.Horizon)
		}
	}
}
