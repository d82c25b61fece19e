package bound

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// preemptiveMakespan returns the makespan of Jackson's preemptive schedule, which is optimal for one resource with
// heads and tails: of the tasks that are ready, the one with the longest tail runs. It counts the resource's work in
// the time that its calendar leaves open. It reorders the loads.
func (w windows) preemptiveMakespan(r resource) float64 {
	loads := r.loads
	slices.SortFunc(loads, func(a, b load) int { return cmp.Compare(w.head[a.task], w.head[b.task]) })

	makespan := 0.0
	ready := &byTail{tail: w.tail}
	for k, arrival := range loads {
		heap.Push(ready, arrival)
		now := float64(r.calendar.OpenUntil(w.head[arrival.task]))
		nextArrival := math.Inf(1)
		if k+1 < len(loads) {
			nextArrival = float64(r.calendar.OpenUntil(w.head[loads[k+1].task]))
		}

		for ready.Len() > 0 {
			running := &ready.loads[0]
			if now+running.time > nextArrival {
				running.time -= nextArrival - now
				break
			}
			now += running.time
			makespan = max(makespan, r.realTime(now)+float64(w.tail[running.task]))
			heap.Pop(ready)
		}
	}
	return makespan
}

// realTime returns when the resource has been open for so long. A rounding error must not carry that over a break, so
// with breaks it errs on the early side.
func (r resource) realTime(open float64) float64 {
	if !r.calendar.HasBreaks() {
		return open
	}
	return float64(r.calendar.Reaches(int64(min(open*(1-relativeError), model.Horizon))))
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
