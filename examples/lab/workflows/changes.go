package main

import (
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// changes each add one feature to a problem whose best known makespan is given. A project, which has no nodes, gets
// one where the feature needs it.
var changes = map[string]func(p *workflow.Problem, best time.Duration){
	"none":    func(*workflow.Problem, time.Duration) {},
	"release": func(p *workflow.Problem, best time.Duration) { middle(p).Release = best/20 + 1 },
	"due":     func(p *workflow.Problem, best time.Duration) { middle(p).Due = new(best * 9 / 10) },
	"slot":    func(p *workflow.Problem, _ time.Duration) { node(p).Slots = max(node(p).Slots, 1) + 1 },
	"period": func(p *workflow.Problem, best time.Duration) {
		node(p).Unavailable = []workflow.Period{{Start: best / 2, End: best/2 + best/1000}}
	},
	"setup": func(p *workflow.Problem, best time.Duration) {
		node(p).Setups = []workflow.Setup{{From: p.Tasks[0].Kind, To: middle(p).Kind, Duration: best / 10000}}
	},
	"first-setup": func(p *workflow.Problem, best time.Duration) {
		node(p).InitialKind = new("idle")
		node(p).Setups = []workflow.Setup{{From: "idle", To: middle(p).Kind, Duration: best / 10000}}
	},
	"deadline": func(p *workflow.Problem, best time.Duration) {
		middle(p).Deadline = new(withSpare(p, best))
	},
	"deadlines": func(p *workflow.Problem, best time.Duration) {
		limit := withSpare(p, best)
		for i := range p.Tasks {
			p.Tasks[i].Deadline = &limit
		}
	},
	"closing": func(p *workflow.Problem, best time.Duration) {
		node(p)
		limit := withSpare(p, best)
		for j := range p.Nodes {
			p.Nodes[j].Unavailable = []workflow.Period{{Start: limit, End: workflow.Never}}
		}
	},
	"repeat": func(p *workflow.Problem, best time.Duration) {
		node(p).Unavailable = []workflow.Period{{Start: best / 2, End: best/2 + best/1000, Every: best * 3 / 4}}
	},
	"pauses": func(p *workflow.Problem, best time.Duration) {
		node(p).Unavailable = []workflow.Period{{End: best / 100_000, Every: best / 100}}
		for i := range p.Tasks {
			p.Tasks[i].Pausable = true
		}
	},
	"mode": func(p *workflow.Problem, best time.Duration) { addSlowMode(middle(p), best) },
	"modes": func(p *workflow.Problem, best time.Duration) {
		for i := range p.Tasks {
			addSlowMode(&p.Tasks[i], best)
		}
	},
	"budget": func(p *workflow.Problem, _ time.Duration) {
		p.Budgets = withOne(p.Budgets, "money")
		middle(p).Demand = withOne(middle(p).Demand, "money")
	},
	"resource": func(p *workflow.Problem, _ time.Duration) {
		p.Shared = withOne(p.Shared, "licence")
		for i := len(p.Tasks) / 7; i < len(p.Tasks); i += len(p.Tasks)/3 + 1 {
			p.Tasks[i].Demand = withOne(p.Tasks[i].Demand, "licence")
		}
	},
	"cost": func(p *workflow.Problem, best time.Duration) {
		node(p)
		p.Objective.Cost = func(_, j int) float64 { return float64(j%2) * best.Seconds() / 1e7 }
	},
}

// withSpare returns a limit that a good plan keeps, and a greedy one seldom does. It is never below the proven bound.
func withSpare(p *workflow.Problem, best time.Duration) time.Duration {
	plan, _ := workflow.HEFT(context.Background(), *p) // the measurement reports any error
	limit := max(best, time.Duration(plan.Bound*float64(time.Second)))
	return limit + limit/20
}

// addSlowMode gives a task a further mode, which is of no use.
func addSlowMode(t *workflow.Task, best time.Duration) {
	if len(t.Modes) == 0 {
		t.Modes = []workflow.Mode{{Duration: t.Duration, Times: t.Times}}
		t.Duration = 0
		t.Times = nil
	}

	slow := t.Modes[0]
	slow.Duration += best / 50
	slow.Times = slices.Clone(slow.Times)
	for j, run := range slow.Times {
		if run != workflow.Never {
			slow.Times[j] += best / 50
		}
	}
	t.Modes = append(t.Modes, slow)
}

// withOne returns some amounts, which may be nil, with one unit of a further resource.
func withOne(amounts map[string]int64, resource string) map[string]int64 {
	if amounts == nil {
		amounts = map[string]int64{}
	}
	amounts[resource] = 1
	return amounts
}

func middle(p *workflow.Problem) *workflow.Task { return &p.Tasks[len(p.Tasks)/2] }

func node(p *workflow.Problem) *workflow.Node {
	if len(p.Nodes) == 0 {
		p.Nodes = []workflow.Node{{Slots: 30}}
	}
	return &p.Nodes[0]
}
