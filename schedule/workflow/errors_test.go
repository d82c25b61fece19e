package workflow_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

// chain returns the tasks a, b and c, each after the one before, on the nodes x and y.
func chain() workflow.Problem {
	return workflow.Problem{Nodes: []workflow.Node{{Name: "x"}, {Name: "y"}}, Tasks: []workflow.Task{
		{Name: "a", Duration: time.Second},
		{Name: "b", Duration: time.Second, After: []workflow.Dependency{{Task: "a"}}},
		{Name: "c", Duration: time.Second, After: []workflow.Dependency{{Task: "b"}}},
	}}
}

func TestAnErrorNamesItsCause(t *testing.T) {
	type problem = *workflow.Problem
	for want, damage := range map[string]func(p problem){
		"in a cycle: b after c after b$": func(p problem) {
			p.Tasks[1].After = append(p.Tasks[1].After, workflow.Dependency{Task: "c"})
		},
		"in a cycle: c after c$": func(p problem) { p.Tasks[2].After[0].Task = "c" },
		`"c".*comes after "d"`:   func(p problem) { p.Tasks[2].After[0].Task = "d" },
		`"c".*comes after ""`: func(p problem) {
			p.Tasks[0].Name, p.Tasks[1].After, p.Tasks[2].After[0].Task = "", nil, ""
		},
		`"b".*fits no node: on 1 of 2 it demands 2 of "gpu".*on 1 of 2 it finds the node closed`: func(p problem) {
			p.Tasks[1].Demand, p.Nodes[0].Closed = map[string]int64{"gpu": 2}, true
		},
		`"a".*demands 1 of "crane".*Shared`: func(p problem) {
			p.Nodes, p.Tasks[0].Demand = nil, map[string]int64{"crane": 1}
		},
		`"b".*would not finish within 36 years`: func(p problem) {
			p.Tasks[0].Duration = 30 * 365 * 24 * time.Hour
			p.Tasks[1].Duration = p.Tasks[0].Duration
		},
		`"b".*takes 9s, which is longer than every shift \(at most 8s\), and is not Pausable`: func(p problem) {
			p.Nodes[0].Unavailable = []workflow.Period{{End: 2 * time.Second, Every: 10 * time.Second}}
			p.Nodes[1].Unavailable = p.Nodes[0].Unavailable
			p.Tasks[1].Duration = 9 * time.Second
		},
		`"a".*it finds "crane" unavailable at all times`: func(p problem) {
			p.Nodes = nil
			p.Shared = map[string]int64{"crane": 1}
			p.Unavailable = map[string][]workflow.Period{"crane": {{End: 1, Every: 2}, {Start: 1, End: 2, Every: 2}}}
			p.Tasks[0].Demand = p.Shared
			p.Tasks[0].Pausable = true
		},
		`"x".*Unavailable\[0\].*an Every that is longer`: func(p problem) {
			p.Nodes[0].Unavailable = []workflow.Period{{End: 2, Every: -1}}
		},
		`"x".*Unavailable\[0\].*since it has an Every`: func(p problem) {
			p.Nodes[0].Unavailable = []workflow.Period{{End: workflow.Never, Every: 1}}
		},
		`"x".*smaller common multiple`: func(p problem) {
			p.Nodes[0].Unavailable = []workflow.Period{{End: 1, Every: time.Hour}, {End: 1, Every: time.Second + 1}}
		},
		`Unavailable has "crane", want only resources of Shared`: func(p problem) {
			p.Unavailable = map[string][]workflow.Period{"crane": nil}
		},
		`Unavailable\["crane"\]\[0\]`: func(p problem) {
			p.Shared = map[string]int64{"crane": 1}
			p.Unavailable = map[string][]workflow.Period{"crane": {{Start: 1}}}
		},
		`"a".*its Deadline is`:         func(p problem) { p.Tasks[0].Deadline = new(-workflow.Never) },
		`"a".*Modes and a Duration`:    func(p problem) { p.Tasks[0].Modes = make([]workflow.Mode, 2) },
		`"a".*Begun.Mode is 1, want 0`: func(p problem) { p.Tasks[0].Begun = &workflow.Attempt{Node: "x", Mode: 1} },
		`"a".*Modes\[1\].*Duration is -1ns`: func(p problem) {
			p.Tasks[0] = workflow.Task{Name: "a", Modes: []workflow.Mode{{}, {Duration: -1}}}
		},
		`"a".*in mode 0 it fits no node.*"gpu".*in mode 1 it fits no node.*run time Never`: func(p problem) {
			p.Shared = map[string]int64{"gpu": 0}
			p.Tasks[0] = workflow.Task{Name: "a", Modes: []workflow.Mode{
				{Demand: map[string]int64{"gpu": 1}},
				{Times: []time.Duration{workflow.Never, workflow.Never}},
			}}
		},
		`Budgets\["r"\] is -1`: func(p problem) { p.Budgets = map[string]int64{"r": -1} },
		`Budgets has "r", as Problem.Shared does`: func(p problem) {
			p.Budgets = map[string]int64{"r": 1}
			p.Shared = p.Budgets
		},
		`"x".*Capacity has "r", as Problem.Budgets does`: func(p problem) {
			p.Budgets = map[string]int64{"r": 1}
			p.Nodes[0].Capacity = p.Budgets
		},
		`demands for the budget "r" add up to`: func(p problem) {
			p.Budgets = map[string]int64{"r": math.MaxInt64}
			p.Tasks[0].Demand = p.Budgets
		},
		`task 2.*"a"`:                func(p problem) { p.Tasks[2].Name = "a" },
		`"b".*Lag is -1ns`:           func(p problem) { p.Tasks[1].After[0].Lag = -1 },
		`"b".*Bytes from "a" are -1`: func(p problem) { p.Tasks[1].After[0].Bytes = -1 },
		`"a".*DueWeight is NaN`:      func(p problem) { p.Tasks[0].DueWeight = math.NaN() },
		`"a".*Pin`:                   func(p problem) { p.Tasks[0].Pin = "z" },
		`"y".*Unavailable\[0\]`: func(p problem) {
			p.Nodes[1].Unavailable = []workflow.Period{{Start: 2, End: 1}}
		},
		`"y".*two Setups`: func(p problem) { p.Nodes[1].Setups = make([]workflow.Setup, 2) },
		`"x".*as Problem.Shared does`: func(p problem) {
			p.Shared = map[string]int64{"r": 1}
			p.Nodes[0].Capacity = p.Shared
		},
		`"a".*Node is "z"`:      func(p problem) { p.Tasks[0].Begun = &workflow.Attempt{Node: "z"} },
		`"a".*0 to Problem.Now`: func(p problem) { p.Tasks[0].Begun = &workflow.Attempt{Node: "x", Start: time.Hour} },
		`"a".*on node 0.*Cost`:  func(p problem) { p.Objective.Cost = func(int, int) float64 { return -1 } },
	} {
		p := chain()
		damage(&p)
		_, err := workflow.Solve(t.Context(), p, nil, metasched.Options{})
		require.ErrorIs(t, err, metasched.ErrInvalid, want)
		assert.Regexp(t, want, err.Error())
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	for _, options := range []metasched.Options{
		{Elite: 1},
		{Time: -1},
		{Starts: [][]int{{0}}},
		{Starts: [][]int{{0, 1, 2}}},
	} {
		_, err := workflow.Solve(t.Context(), chain(), nil, options)
		assert.ErrorIs(t, err, metasched.ErrInvalid)
	}
	previous := solve(t, chain(), 1)
	previous.Assignment[1] = 2
	_, err := workflow.Replan(t.Context(), chain(), previous, nil, metasched.Options{})
	assert.ErrorContains(t, err, "the previous plan has node 2")
	previous.Start = nil
	_, err = workflow.Replan(t.Context(), chain(), previous, nil, metasched.Options{})
	assert.ErrorContains(t, err, "0 Start")
	_, err = workflow.Evaluate(t.Context(), chain(), nil, nil, make([]time.Duration, 3))
	assert.ErrorContains(t, err, "want one of each")
}
