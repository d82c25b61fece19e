package workflow

import (
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// addDemands compiles the tasks' demands and modes, and the shared resources and the budgets that they demand.
func (c *compiler) addDemands() {
	p, m := c.problem, c.model
	var spent []model.Need // by the tasks that have no choice
	for _, i := range c.graph.order {
		mode, fixed := p.Tasks[i].fixedMode()
		if !fixed {
			c.addModes(i)
			continue
		}
		demand, spends := c.demand(i, mode)
		m.Tasks[i].Demand = demand
		m.Tasks[i].Spends = spends
		spent = append(spent, spends...)
	}
	for k := range m.Modes { // which has stopped growing
		t := &m.Tasks[m.Modes[k].Task]
		t.Modes = append(t.Modes, &m.Modes[k])
	}

	m.Shared = amounts(c.shared, p.Shared)
	if len(p.Unavailable) > 0 {
		m.SharedCalendars = make([]*calendar.Calendar, len(m.Shared))
		for resource, r := range c.shared {
			m.SharedCalendars[r] = c.graph.calendars.ofResource(resource)
		}
	}

	m.Budgets = amounts(c.budgets, p.budgetsLeft())
	for _, need := range spent {
		m.Budgets[need.Resource] -= need.Amount
	}
}

// addModes compiles the modes of a task that has a choice of them.
func (c *compiler) addModes(i int) {
	m := c.model
	for k := range c.problem.Tasks[i].Modes {
		demand, spends := c.demand(i, k)
		m.Modes = append(m.Modes, model.Mode{
			Task:    i,
			Row:     m.Rows(),
			Index:   k,
			Demand:  demand,
			Spends:  spends,
			MinTime: model.Horizon,
		})
	}
}

// demand compiles what task i holds in a mode, and what it has yet to spend.
func (c *compiler) demand(i, mode int) (held model.Demand, spends []model.Need) {
	p := c.problem
	held.Calendar = c.graph.calendars.group(i, mode)
	demand := p.Tasks[i].demand(mode)
	if len(demand) == 0 {
		return held, nil // sorting even no names would allocate
	}

	for _, resource := range slices.Sorted(maps.Keys(demand)) {
		amount := demand[resource]
		_, shared := p.Shared[resource]
		switch {
		case amount == 0:
		case shared:
			held.Shared = append(held.Shared, model.Need{Resource: intern(c.shared, resource), Amount: amount})
		case !p.isBudget(resource):
			held.Own = append(held.Own, model.Need{Resource: intern(c.own, resource), Amount: amount})
		case p.Tasks[i].Begun == nil:
			spends = append(spends, model.Need{Resource: intern(c.budgets, resource), Amount: amount})
		}
	}
	return held, spends
}

// intern returns the number of a name. A name that has none gets the next.
func intern(numbers map[string]int, name string) int {
	if _, known := numbers[name]; !known {
		numbers[name] = len(numbers)
	}
	return numbers[name]
}

// amounts lists the amounts of the resources that have a number, by number.
func amounts(numbers map[string]int, byName map[string]int64) []int64 {
	byNumber := make([]int64, len(numbers))
	for resource, amount := range byName {
		if r, demanded := numbers[resource]; demanded {
			byNumber[r] = amount
		}
	}
	return byNumber
}
