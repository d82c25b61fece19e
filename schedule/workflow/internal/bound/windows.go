package bound

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// windows holds, for each task, its earliest start and finish, and the least time that follows its finish.
type windows struct{ head, finish, tail []int64 }

func newWindows(m *model.Model) windows {
	n := len(m.Tasks)
	w := windows{make([]int64, n), make([]int64, n), make([]int64, n)}
	for _, b := range m.Begun {
		w.finish[b.Task] = b.Finish
	}
	if m.Tabulated() {
		w.setHeadsByNode(m)
	} else {
		w.setHeads(m)
	}
	for _, i := range slices.Backward(m.Pending) {
		for _, e := range m.Tasks[i].Children {
			w.tail[i] = min(max(w.tail[i], e.Lag+m.Tasks[e.Task].MinTime+w.tail[e.Task]), model.Horizon)
		}
	}
	return w
}

// setHeads runs every task at its fastest, and passes no data.
func (w windows) setHeads(m *model.Model) {
	for _, i := range m.Pending {
		w.head[i] = m.Tasks[i].Release
		for _, e := range m.Tasks[i].Parents {
			w.head[i] = max(w.head[i], w.finish[e.Task]+e.Lag)
		}
		w.finish[i] = min(w.head[i]+m.Tasks[i].MinTime, model.Horizon)
	}
}

// setHeadsByNode works out a task's earliest finish on each node, as if each parent could run on all at
// once. So it counts calendars, and the transfers that a change of node would need.
func (w windows) setHeadsByNode(m *model.Model) {
	nodes := len(m.Nodes)
	finishOn := slices.Repeat([]int64{model.Horizon}, len(m.Tasks)*nodes)
	for _, b := range m.Begun {
		finishOn[b.Task*nodes+b.Node] = b.Finish
	}
	for _, i := range m.Pending {
		w.head[i], w.finish[i] = model.Horizon, model.Horizon
		for _, machine := range m.Tasks[i].Machines {
			j := m.Machines[machine].Node
			time, start := m.Pair(i, j).Time, m.Tasks[i].Release
			if time == model.None {
				continue
			}
			for _, e := range m.Tasks[i].Parents {
				start = max(start, min(finishOn[e.Task*nodes+j]+e.Lag, w.finish[e.Task]+m.Delay(e, model.None, j)))
			}
			start = m.Nodes[j].Calendar.Earliest(start, time)
			finishOn[i*nodes+j] = min(start+time, model.Horizon)
			w.head[i], w.finish[i] = min(w.head[i], start), min(w.finish[i], finishOn[i*nodes+j])
		}
	}
}

// A load is the time for which a task would keep a resource busy, if it could use all of it.
type load struct {
	task int
	time float64
}

// preemptive returns the makespan of Jackson's preemptive schedule, which is optimal for one resource
// with heads and tails: of the tasks that are ready, the one with the longest tail runs. It reorders the loads.
func (w windows) preemptive(loads []load) (makespan float64) {
	slices.SortFunc(loads, func(a, b load) int { return cmp.Compare(w.head[a.task], w.head[b.task]) })
	ready := &byTail{tail: w.tail}
	for k, l := range loads {
		heap.Push(ready, l)
		now, next := float64(w.head[l.task]), math.Inf(1)
		if k+1 < len(loads) {
			next = float64(w.head[loads[k+1].task])
		}
		for ready.Len() > 0 {
			first := &ready.loads[0]
			if now+first.time > next {
				first.time -= next - now
				break
			}
			now += first.time
			makespan = max(makespan, now+float64(w.tail[first.task]))
			heap.Pop(ready)
		}
	}
	return makespan
}

// byTail is a heap with the longest tail on top.
type byTail struct {
	loads []load
	tail  []int64
}

func (h *byTail) Len() int           { return len(h.loads) }
func (h *byTail) Less(a, b int) bool { return h.tail[h.loads[a].task] > h.tail[h.loads[b].task] }
func (h *byTail) Swap(a, b int)      { h.loads[a], h.loads[b] = h.loads[b], h.loads[a] }
func (h *byTail) Push(l any)         { h.loads = append(h.loads, l.(load)) }

func (h *byTail) Pop() any {
	h.loads = h.loads[:len(h.loads)-1]
	return nil
}
