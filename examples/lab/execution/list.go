package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// A list is the baseline: a dynamic critical-path list. At each event it takes the ready tasks by falling upward rank,
// and gives each the slot on which it would finish first. If that slot is busy, the task waits for it. A task that is
// overdue is expected to go on for half as long again.
type list struct {
	*state
	order []int
}

func newList(_ context.Context, s *state) (policy, error) {
	ranks := upwardRanks(s.world)
	order := make([]int, len(s.Tasks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[b], ranks[a]) })
	return &list{state: s, order: order}, nil
}

// upwardRanks returns the seconds of the longest path from each task's start to the end, by mean times.
func upwardRanks(w *world) []float64 {
	unranked := make([]int, len(w.Tasks)) // children
	for _, parents := range w.parents {
		for _, parent := range parents {
			unranked[parent]++
		}
	}
	var queue []int
	for i, children := range unranked {
		if children == 0 {
			queue = append(queue, i)
		}
	}

	ranks := make([]float64, len(w.Tasks))
	for ; len(queue) > 0; queue = queue[1:] {
		i := queue[0]
		ranks[i] += meanSeconds(w.estimates[i])
		for k, parent := range w.parents[i] {
			ranks[parent] = max(ranks[parent], ranks[i]+w.transfer(w.Tasks[i].After[k].Bytes, 0).Seconds())
			unranked[parent]--
			if unranked[parent] == 0 {
				queue = append(queue, parent)
			}
		}
	}
	return ranks
}

func meanSeconds(estimates []time.Duration) float64 {
	var sum, count float64
	for _, estimate := range estimates {
		if estimate != workflow.Never {
			sum += estimate.Seconds()
			count++
		}
	}
	return sum / count
}

func (*list) finished(int) error { return nil }
func (*list) lost(int) error     { return nil }

func (l *list) decide(context.Context) (time.Duration, error) {
	freeAt := make([]time.Duration, len(l.slots))
	for slot := range freeAt {
		freeAt[slot] = l.expectedFree(slot)
	}
	for _, i := range l.order {
		if !l.ready(i) {
			continue
		}
		slot, finish := l.soonest(i, freeAt)
		if slot == none {
			continue
		}
		freeAt[slot] = finish
		if l.occupant[slot] != none {
			continue
		}
		if err := l.start(i, slot); err != nil {
			return 0, err
		}
	}
	return workflow.Never, nil
}

func (l *list) expectedFree(slot int) time.Duration {
	i := l.occupant[slot]
	if i == none {
		return l.now
	}
	start := l.tasks[i].start
	if usual := start + l.estimates[i][l.slots[slot].node]; usual > l.now {
		return usual
	}
	return l.now + (l.now-start)/2 + 1
}

// soonest returns the slot on which task i would finish first, and when.
func (l *list) soonest(i int, freeAt []time.Duration) (best int, finish time.Duration) {
	best = none
	finish = workflow.Never
	for slot, at := range l.slots {
		estimate := l.estimates[i][at.node]
		if at.node == l.gone || estimate == workflow.Never {
			continue
		}
		if end := freeAt[slot] + l.fetch(i, at.node) + estimate; end < finish {
			best = slot
			finish = end
		}
	}
	return best, finish
}
