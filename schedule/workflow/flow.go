package workflow

import (
	"slices"
	"sort"
	"time"
)

// A resourceFlow follows the units of a resource from task to task, as the tasks start.
type resourceFlow struct {
	unused   int64
	holdings []holding // by finish; with the unused units, they make the capacity
}

// A holding is an amount whose latest user is a task.
type holding struct {
	task   int
	amount int64
	finish time.Duration
}

// take gives a task, whose demand is at most the capacity, the units that are free soonest. It returns their latest
// users, so the resource is overdrawn exactly if one of those users finishes after the task starts.
func (f *resourceFlow) take(h holding) (users []int) {
	users = f.remove(h.amount)
	f.insert(h)
	return users
}

// takeForBegun enters a task that has begun, which must come before any other. Such tasks may overdraw the resource,
// and then its units stay with the tasks that finish last.
func (f *resourceFlow) takeForBegun(h holding) {
	f.insert(h)
	f.remove(h.amount)
}

// remove takes away the units that are free soonest, and returns their latest users.
func (f *resourceFlow) remove(amount int64) (users []int) {
	fromUnused := min(amount, f.unused)
	f.unused -= fromUnused
	amount -= fromUnused

	for amount > 0 {
		first := &f.holdings[0]
		users = append(users, first.task)

		taken := min(amount, first.amount)
		amount -= taken
		first.amount -= taken
		if first.amount == 0 {
			f.holdings = f.holdings[1:]
		}
	}
	return users
}

func (f *resourceFlow) insert(h holding) {
	if h.amount > 0 {
		at := sort.Search(len(f.holdings), func(k int) bool { return f.holdings[k].finish > h.finish })
		f.holdings = slices.Insert(f.holdings, at, h)
	}
}
