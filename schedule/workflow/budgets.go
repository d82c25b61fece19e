package workflow

import (
	"fmt"
	"maps"
	"slices"
)

// budgetsLeft returns what the tasks that have begun leave of each budget. If they have overspent one, that is 0.
func (p *Problem) budgetsLeft() map[string]int64 {
	left := maps.Clone(p.Budgets)
	for i := range p.Tasks {
		t := &p.Tasks[i]
		if t.Begun == nil || len(left) == 0 {
			continue
		}
		for resource, amount := range t.demand(t.Begun.Mode) {
			if p.isBudget(resource) {
				left[resource] = max(left[resource]-amount, 0)
			}
		}
	}
	return left
}

// An overdraft is a budget of which the pending tasks spend more than is left.
type overdraft struct {
	budget      string
	spent, left int64
	task        int // the first that is not covered
}

func (o overdraft) String() string {
	return fmt.Sprintf("the tasks use up %d of the budget %q, which has %d left", o.spent, o.budget, o.left)
}

// overdrafts lists, by name, the budgets that a plan's Modes overspend.
func (c checker) overdrafts(modes []int) []overdraft {
	p := c.problem
	if len(p.Budgets) == 0 {
		return nil
	}

	left := p.budgetsLeft()
	spent := map[string]int64{}
	firstUncovered := map[string]int{}
	for i := range p.Tasks {
		if p.Tasks[i].Begun != nil || c.graph.isUnplaced(i) {
			continue
		}
		for resource, amount := range p.Tasks[i].demand(modeOf(modes, i)) {
			if !p.isBudget(resource) {
				continue
			}
			wasCovered := spent[resource] <= left[resource]
			spent[resource] += amount
			if wasCovered && spent[resource] > left[resource] {
				firstUncovered[resource] = i
			}
		}
	}

	var overdrafts []overdraft
	for _, budget := range slices.Sorted(maps.Keys(firstUncovered)) {
		overdrafts = append(overdrafts, overdraft{
			budget: budget,
			spent:  spent[budget],
			left:   left[budget],
			task:   firstUncovered[budget],
		})
	}
	return overdrafts
}
