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
		`"b".*periods that never end`: func(p problem) {
			p.Nodes = []workflow.Node{{Unavailable: []workflow.Period{{Start: time.Second, End: workflow.Never}}}}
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
		`"b".*its parent "a" has not`: func(p problem) { p.Tasks[1].Begun = &workflow.Attempt{Node: "x"} },
		`"a".*Node is "z"`:            func(p problem) { p.Tasks[0].Begun = &workflow.Attempt{Node: "z"} },
		`"a".*0 to Problem.Now`:       func(p problem) { p.Tasks[0].Begun = &workflow.Attempt{Node: "x", Start: 1} },
		`"b".*still running in slot 0`: func(p problem) {
			p.Tasks[0].Begun, p.Tasks[1].Begun = &workflow.Attempt{Node: "x"}, &workflow.Attempt{Node: "x"}
		},
		`"a".*on node 0.*Cost`: func(p problem) { p.Objective.Cost = func(int, int) float64 { return -1 } },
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
