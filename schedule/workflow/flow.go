package workflow

import (
	"slices"
	"sort"
	"time"
)

// A resource is one of a node's, or a shared one, whose node is -1.
type resource struct {
	name string
	node int
}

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

// take gives a task, whose demand is at most the capacity, the units that are free soonest. It returns their
// latest users, so the resource is overdrawn exactly if one of those finishes after the task starts.
func (p *resourceFlow) take(h holding) (users []int) {
	users = p.remove(h.amount)
	p.insert(h)
	return users
}

// hold enters a task that has begun, before any other. Such tasks may overdraw the resource, and then
// its units stay with those that finish last.
func (p *resourceFlow) hold(h holding) {
	p.insert(h)
	p.remove(h.amount)
}

func (p *resourceFlow) remove(amount int64) (users []int) {
	needed := max(amount-p.unused, 0)
	for p.unused -= amount - needed; needed > 0; {
		first := &p.holdings[0]
		taken := min(needed, first.amount)
		users, needed, first.amount = append(users, first.task), needed-taken, first.amount-taken
		if first.amount == 0 {
			p.holdings = p.holdings[1:]
		}
	}
	return users
}

func (p *resourceFlow) insert(h holding) {
	if h.amount > 0 {
		at := sort.Search(len(p.holdings), func(k int) bool { return p.holdings[k].finish > h.finish })
		p.holdings = slices.Insert(p.holdings, at, h)
	}
}
