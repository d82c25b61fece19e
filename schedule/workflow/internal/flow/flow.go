// Package flow follows the units of a resource from task to task, as the tasks start.
package flow

import (
	"slices"
	"sort"
)

// A Flow holds the units of one resource.
type Flow struct {
	unused   int64
	holdings []Holding // by finish; with the unused units, they make the capacity
}

// New returns the flow of a resource that no task has used.
func New(capacity int64) *Flow { return &Flow{unused: capacity} }

// A Holding is an amount whose latest user is a task.
type Holding struct {
	Task   int
	Amount int64
	Finish int64
}

// Take gives a task, whose demand is at most the capacity, the units that are free soonest. It returns their latest
// users, so the resource is overdrawn exactly if one of those users finishes after the task starts.
func (f *Flow) Take(h Holding) (users []int) {
	users = f.remove(h.Amount)
	f.insert(h)
	return users
}

// TakeForBegun enters a task that has begun, which must come before any other. Such tasks may overdraw the resource,
// and then its units stay with the tasks that finish last.
func (f *Flow) TakeForBegun(h Holding) {
	f.insert(h)
	f.remove(h.Amount)
}

// remove takes away the units that are free soonest, and returns their latest users.
func (f *Flow) remove(amount int64) (users []int) {
	fromUnused := min(amount, f.unused)
	f.unused -= fromUnused
	amount -= fromUnused

	for amount > 0 {
		first := &f.holdings[0]
		users = append(users, first.Task)

		taken := min(amount, first.Amount)
		amount -= taken
		first.Amount -= taken
		if first.Amount == 0 {
			f.holdings = f.holdings[1:]
		}
	}
	return users
}

func (f *Flow) insert(h Holding) {
	if h.Amount > 0 {
		at := sort.Search(len(f.holdings), func(k int) bool { return f.holdings[k].Finish > h.Finish })
		f.holdings = slices.Insert(f.holdings, at, h)
	}
}
