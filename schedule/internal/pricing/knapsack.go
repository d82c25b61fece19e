package pricing

import (
	"cmp"
	"slices"
)

// An item is a task that a slot could take. Its profit is ratio·time.
type item struct {
	task        int
	time, ratio float64
}

func newItem(task int, time, profit float64) item {
	return item{task: task, time: time, ratio: profit / time}
}

// A knapsack finds the most profitable tasks that fit into some time, by branch and bound.
type knapsack struct {
	items []item // in falling order of ratio

	// Of the tasks that are not listed: the highest ratio, and the least time.
	restRatio, restTime float64

	branch    []int   // the tasks of the solution that is being extended
	chosen    []int   // the tasks of the best solution so far
	best      float64 // the profit of chosen
	upper     float64 // the highest bound of a branch that was cut off
	stepsLeft int
}

// omit notes a task that is not listed.
func (k *knapsack) omit(it item) {
	if it.ratio > k.restRatio {
		k.restRatio = it.ratio
	}
	if it.time < k.restTime {
		k.restTime = it.time
	}
}

// trim sorts the items. It keeps as many as it takes to fill some time, and some spare ones.
func (k *knapsack) trim(time float64, spare int) {
	slices.SortFunc(k.items, func(a, b item) int { return cmp.Or(cmp.Compare(b.ratio, a.ratio), a.task-b.task) })
	keep := 0
	for keep < len(k.items) && time > 0 {
		time -= k.items[keep].time
		keep++
	}
	keep = min(keep+spare, len(k.items))

	for _, it := range k.items[keep:] {
		k.omit(it)
	}
	k.items = k.items[:keep]
}

// reprice takes each task's profit. It sorts by insertion, since the order changes little.
func (k *knapsack) reprice(profits []float64) {
	for at, it := range k.items {
		it.ratio = profits[it.task] / it.time
		for ; at > 0 && k.items[at-1].ratio < it.ratio; at-- {
			k.items[at] = k.items[at-1]
		}
		k.items[at] = it
	}
}

// solve returns a profit that no tasks within the room exceed, listed or not, and sets chosen
// to the best that it finds in the given steps.
func (k *knapsack) solve(room float64, steps int) float64 {
	k.chosen = k.chosen[:0]
	k.best = 0
	k.upper = 0
	k.stepsLeft = steps
	k.extend(k.items, room, 0)
	return max(k.upper, k.best)
}

// extend tries each of the items as the next of the branch.
func (k *knapsack) extend(items []item, room, profit float64) {
	if profit > k.best {
		k.best = profit
		k.chosen = append(k.chosen[:0], k.branch...)
	}

	for at, it := range items {
		enough := k.best * (1 + knapsackTolerance)
		bound := profit + room*it.ratio
		if bound > enough {
			if it.time > room {
				continue
			}
			bound = profit + k.fractional(items[at:], room)
		}
		k.stepsLeft--
		if bound <= enough || k.stepsLeft < 0 {
			k.upper = max(k.upper, bound)
			return
		}

		k.branch = append(k.branch, it.task)
		k.extend(items[at+1:], room-it.time, profit+it.ratio*it.time)
		k.branch = k.branch[:len(k.branch)-1]
	}

	if k.restTime <= room { // a task that is not listed might fit
		k.upper = max(k.upper, profit+room*k.restRatio)
	}
}

// fractional is Dantzig's bound: the profit if the last item could be split.
func (k *knapsack) fractional(items []item, room float64) float64 {
	profit := 0.0
	for _, it := range items {
		if it.time > room {
			return profit + it.ratio*room
		}
		profit += it.ratio * it.time
		room -= it.time
	}
	return profit + k.restRatio*room
}
