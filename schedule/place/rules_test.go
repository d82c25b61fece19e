package place_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

func cpu(amount int64) map[string]int64 { return map[string]int64{"cpu": amount} }

// zoned returns nodes that take turns at so many zones.
func zoned(count, zones int, cores int64) (nodes []place.Node) {
	for j := range count {
		labels := map[string]string{"zone": fmt.Sprint(j % zones)}
		nodes = append(nodes, place.Node{Name: fmt.Sprint("n", j), Capacity: cpu(cores), Labels: labels})
	}
	return nodes
}

func replicas(app string, count int, cores int64) (tasks []place.Task) {
	for k := range count {
		labels := map[string]string{"app": app}
		tasks = append(tasks, place.Task{Name: fmt.Sprint(app, k), Demand: cpu(cores), Labels: labels})
	}
	return tasks
}

func app(name string) place.Selector { return place.Match("app", name) }

func TestOfTwoGangsThatEachNeedOverHalfOneIsPlacedWhole(t *testing.T) {
	for _, nodes := range []int{4, 1000} {
		p := place.Problem{
			Nodes: zoned(nodes, 1, 2), Tasks: slices.Concat(replicas("a", nodes+1, 1), replicas("b", nodes+2, 1)),
			Rules: []place.Rule{
				{Name: "gang a", Kind: place.AllOrNothing, Tasks: app("a")},
				{Kind: place.AllOrNothing, Tasks: app("b")},
			},
		}
		plan := solve(t, p, 1000)
		audit(t, p, plan)
		assert.EqualValues(t, nodes+2, plan.Value, "the larger")
		assert.Contains(t, plan.Unplaced[0].String(), "but no room was found for all the tasks of gang a")
	}
}

func TestAMissingOrMisspeltLabelTurnsNoRuleOff(t *testing.T) {
	for name, test := range map[string]struct {
		rule   place.Rule
		placed int
	}{
		"apart":                {place.Rule{Kind: place.Apart, Key: "zone"}, 3},
		"at most":              {place.Rule{Kind: place.AtMost, Key: "zone", Limit: 2}, 6},
		"misspelt":             {place.Rule{Kind: place.Apart, Key: "zoen"}, 1},
		"only where it is set": {place.Rule{Kind: place.Apart, Key: "zone", Nodes: place.Match("zone")}, 9},
	} {
		test.rule.Tasks = app("db")
		p := place.Problem{Nodes: zoned(4, 2, 10), Tasks: replicas("db", 9, 1), Rules: []place.Rule{test.rule}}
		p.Nodes[2].Labels = nil
		p.Nodes[3].Labels = nil
		plan := solve(t, p, 1000)
		audit(t, p, plan)
		assert.Len(t, plan.Unplaced, 9-test.placed, name)
	}
}

func TestAffinityWithinTheBatch(t *testing.T) {
	for name, rules := range map[string][]place.Rule{
		"one way": {{Kind: place.Together, Tasks: app("web"), Others: app("cache")}},
		"mutual": {
			{Kind: place.Together, Tasks: app("web"), Others: app("cache")},
			{Kind: place.Together, Tasks: app("cache"), Others: app("web")},
		},
		"self": {{Kind: place.Together, Tasks: place.Match("app")}},
	} {
		// Best fit would take the cache to a node where the rest have no room.
		p := place.Problem{
			Nodes: zoned(500, 1, 10),
			Tasks: slices.Concat(replicas("web", 3, 2), replicas("cache", 1, 3)),
			Rules: rules,
		}
		for j := range p.Nodes {
			p.Nodes[j].Used = cpu(int64(2 + j%6))
		}
		p.Nodes[321].Used = cpu(1)
		plan, err := place.BestFit(t.Context(), p)
		require.NoError(t, err)
		assert.Equal(t, []int{321, 321, 321, 321}, plan.Assignment, name)
	}
}

func TestASpreadThatOnlyOneOrderSatisfies(t *testing.T) {
	for _, each := range []int{2, 200} {
		p := place.Problem{
			Nodes: zoned(3*each, 3, 4),
			Tasks: replicas("a", 3*each, 1),
			Rules: []place.Rule{{Kind: place.Spread, Tasks: app("a"), Key: "zone"}},
		}
		for i := range p.Tasks {
			p.Tasks[i].Selector = place.Match("zone", []string{"0", "1", "2"}[i/each:min(i/each+1+i%2, 3)]...)
		}
		plan := solve(t, p, 2000)
		audit(t, p, plan)
		assert.Empty(t, plan.Unplaced)
	}
}

func TestAReasonIsTextAndData(t *testing.T) {
	p := place.Problem{
		Nodes: zoned(40, 5, 8),
		Tasks: replicas("a", 2, 1),
		Rules: []place.Rule{{Name: "one a zone", Kind: place.Apart, Key: "zone"}},
	}
	p.Tasks[0].Current, p.Tasks[1].Selector = "n0", place.Match("zone", "0", "1")
	p.Refusal = func(_, j int) string { return map[int]string{1: "have a taint"}[j] }
	for j := 6; j < 40; j += 5 {
		p.Nodes[j].Used = cpu(8)
	}
	u := solve(t, p, 0).Unplaced[0]
	assert.Equal(t, "0 of 40 nodes fit: 24 fail the selector, 8 break one a zone, 7 lack cpu, 1 have a taint",
		u.String())
	assert.Equal(t, place.Cause{Obstacle: place.LacksResource, Name: "cpu", Nodes: 7}, u.Causes[2])
}

// Node j holds 1 + j%4 tasks, so the moves can empty every node of one task, and then those of two.
func TestMovesEmptyAsManyNodesAsTheyCan(t *testing.T) {
	for _, nodes := range []int{8, 800} {
		p := place.Problem{Nodes: zoned(nodes, 1, 5), Objective: place.Objective{MaxMoves: nodes / 2}}
		for j := range nodes {
			for _, task := range replicas(fmt.Sprint(j, "-"), 1+j%4, 1) {
				task.Current = p.Nodes[j].Name
				p.Tasks = append(p.Tasks, task)
			}
		}
		plan := solve(t, p, 0)
		audit(t, p, plan)
		assert.Equal(t, nodes-nodes/4-nodes/8, plan.NodesUsed)
		assert.Zero(t, plan.Gap())
	}
}

func TestMovesComeInAnOrderThatHasRoom(t *testing.T) {
	// The first task can go only where the second is, and the second only to the last node.
	p := place.Problem{
		Nodes:     zoned(3, 3, 10),
		Tasks:     slices.Concat(replicas("a", 1, 6), replicas("b", 1, 3)),
		Objective: place.Objective{MaxMoves: 2},
	}
	p.Tasks[0].Current, p.Tasks[1].Current, p.Nodes[1].Used, p.Nodes[2].Used = "n0", "n1", cpu(4), cpu(7)
	want := []place.Move{{Task: 1, From: 1, To: 2, Wave: 1}, {Task: 0, From: 0, To: 1, Wave: 2}}
	assert.Equal(t, want, solve(t, p, 0).Moves)

	p.Nodes[0].Used = cpu(4)
	_, err := place.Evaluate(t.Context(), p, []int{1, 0}, nil)
	assert.ErrorContains(t, err, "even after the moves that can be made")
}

func TestReplanKeepsTasksWhereTheyAre(t *testing.T) {
	p := generate(1, 90, 40, devices|apart)
	first := solve(t, p, 500)
	gone := first.NodeNames[slices.Max(first.Assignment)]
	slices.Reverse(p.Tasks)
	p.Nodes = slices.DeleteFunc(p.Nodes, func(n place.Node) bool { return n.Name == gone })
	plan, err := place.Replan(t.Context(), p, first, nil, metasched.Options{Evaluations: 500})
	require.NoError(t, err)
	assert.Empty(t, newOracle(p).fault(layoutOf(plan)))
	for i, j := range slices.Backward(first.Assignment) {
		if now := plan.Assignment[len(p.Tasks)-1-i]; j >= 0 && first.NodeNames[j] != gone {
			assert.Equal(t, first.NodeNames[j], plan.NodeNames[now])
		}
	}
}

// Largest first gives each card one task of 600, and the best is two of 500.
func TestSharesFillTheCards(t *testing.T) {
	p := place.Problem{Nodes: slices.Repeat([]place.Node{{Devices: make([]place.Device, 4)}}, 10)}
	for i := range 120 {
		share := 500 + 100*(i%3/2)
		p.Tasks = append(p.Tasks,
			place.Task{Value: float64(share), Devices: place.DeviceDemand{Count: 1, Share: share}})
	}
	assert.GreaterOrEqual(t, solve(t, p, 0).Value, 39_600.0, "of 40,000")
}

func TestBalanceLoadsUnequalNodesAlike(t *testing.T) {
	p := place.Problem{
		Nodes:     slices.Concat(zoned(1, 1, 10), []place.Node{{Capacity: cpu(30)}}),
		Tasks:     replicas("a", 20, 1),
		Objective: place.Objective{Balance: true},
	}
	plan := solve(t, p, 0)
	assert.InDelta(t, 0.25, plan.Objective, 1e-12)
	assert.Zero(t, plan.Gap())
}

func TestAnErrorNamesItsCause(t *testing.T) {
	type problem = *place.Problem
	withRule := func(r place.Rule) func(problem) {
		return func(p problem) { p.Rules = []place.Rule{r} }
	}
	for want, damage := range map[string]func(p problem){
		`"a1".*Demand\["cpu"\] is -1`:    func(p problem) { p.Tasks[1].Demand = cpu(-1) },
		`"a1".*at most 2⁵⁰`:              func(p problem) { p.Tasks[1].Demand = cpu(1 << 51) },
		`"a0".*Current is "x"`:           func(p problem) { p.Tasks[0].Current = "x" },
		`"a0".*Pin`:                      func(p problem) { p.Tasks[0].Pin = "x" },
		`"a0".*Value is -1`:              func(p problem) { p.Tasks[0].Value = -1 },
		`"a0".*Share and no Count`:       func(p problem) { p.Tasks[0].Devices.Share = 1 },
		`"a0".*CurrentDevices has 0`:     func(p problem) { p.Tasks[0].Current, p.Tasks[0].Devices.Count = "n0", 1 },
		`"n1".*65 Devices`:               func(p problem) { p.Nodes[1].Devices = make([]place.Device, 65) },
		`"n1".*Cost is -1`:               func(p problem) { p.Nodes[1].Cost = new(-1.0) },
		`task 1.*"a0"`:                   func(p problem) { p.Tasks[1].Name = "a0" },
		`node 1.*"n0"`:                   func(p problem) { p.Nodes[1].Name = "n0" },
		`rule 0.*Kind is 0`:              func(p problem) { p.Rules = make([]place.Rule, 1) },
		`rule 0.*only for Spread`:        withRule(place.Rule{Kind: place.Apart, MaxSkew: 1}),
		`rule 0.*a rule of the kind Tog`: withRule(place.Rule{Kind: place.AllOrNothing, Key: "zone"}),
		`"a0".*Age is -1ns`:              func(p problem) { p.Tasks[0].Age = -1 },
		`"a0".*MoveSize is -1`:           func(p problem) { p.Tasks[0].MoveSize = -1 },
		`"n1".*MaxMoving is -1`:          func(p problem) { p.Nodes[1].MaxMoving = -1 },
		`rule 0.*no Limit`:               withRule(place.Rule{Kind: place.AtMost}),
		`rule 0.*has a Limit`:            withRule(place.Rule{Kind: place.Apart, Limit: 2}),
		`rule 0.*no Nodes`:               withRule(place.Rule{Kind: place.OnNodes}),
		`rule 0.*Weight is -1`:           withRule(place.Rule{Kind: place.Apart, Weight: -1}),
		`rule 0.*always hard`:            withRule(place.Rule{Kind: place.MovingAtMost, Weight: 1}),
		`rule 0.*has a Key`:              withRule(place.Rule{Kind: place.MovingAtMost, Key: "zone"}),
		`rule 0.*has Others`:             withRule(place.Rule{Kind: place.AtMost, Limit: 1, Others: app("a")}),
		`MaxMoveSize is -1`:              func(p problem) { p.Objective.MaxMoveSize = -1 },
		`PenaltyPrice is -1`:             func(p problem) { p.Objective.PenaltyPrice = -1 },
		`MaxMoves is -1`:                 func(p problem) { p.Objective.MaxMoves = -1 },
	} {
		p := place.Problem{Nodes: zoned(2, 1, 1), Tasks: replicas("a", 2, 1)}
		damage(&p)
		_, err := place.Solve(t.Context(), p, nil, metasched.Options{})
		require.ErrorIs(t, err, metasched.ErrInvalid, want)
		assert.Regexp(t, want, err.Error())
	}
}

func TestGroupsThatGoTogetherArePackedTightly(t *testing.T) {
	for _, key := range []string{"", "zone"} {
		rng, p := rand.New(rand.NewPCG(1, 1)), place.Problem{Nodes: zoned(300, 30, 64)}
		for k := range 200 {
			web, cache := fmt.Sprint("web", k, "-"), fmt.Sprint("cache", k, "-")
			p.Tasks = slices.Concat(p.Tasks, replicas(web, 1+rng.IntN(8), 1+rng.Int64N(6)), replicas(cache, 1, 8))
			p.Rules = append(p.Rules, place.Rule{Kind: place.Together, Tasks: app(web), Others: app(cache), Key: key})
		}
		plan, err := place.BestFit(t.Context(), p)
		require.NoError(t, err)
		assert.Less(t, plan.Gap(), 0.15)
	}
}

func TestSmallLeadersKeepRoomForTheirFollowers(t *testing.T) {
	rng, p := rand.New(rand.NewPCG(1, 1)), place.Problem{Nodes: zoned(300, 30, 64)}
	for k := range 100 {
		web, cache, pairs := fmt.Sprint("web", k, "-"), fmt.Sprint("cache", k, "-"), 2+rng.IntN(9)
		p.Tasks = slices.Concat(p.Tasks, replicas(web, pairs, 4+rng.Int64N(12)), replicas(cache, pairs, 1))
		p.Rules = append(p.Rules, place.Rule{Kind: place.Together, Tasks: app(web), Others: app(cache)})
	}
	plan, err := place.BestFit(t.Context(), p)
	require.NoError(t, err)
	assert.Empty(t, plan.Unplaced)
	assert.Less(t, plan.Gap(), 0.15)
}

func TestAGangOfLittleValueMakesWay(t *testing.T) {
	p := place.Problem{
		Nodes: zoned(100, 1, 8),
		Tasks: slices.Concat(replicas("gang", 100, 8), replicas("small", 30, 1)),
		Rules: []place.Rule{{Kind: place.AllOrNothing, Tasks: app("gang")}},
	}
	for i := range 100 {
		p.Tasks[i].Value = 0.1
	}
	assert.EqualValues(t, 30, solve(t, p, 1).Value)
}

func TestUrgentTasksLeaveRoomForASpread(t *testing.T) {
	p := place.Problem{
		Nodes: zoned(100, 1, 8),
		Tasks: slices.Concat(replicas("web", 300, 1), replicas("urgent", 200, 2)),
		Rules: []place.Rule{{Kind: place.Spread, Tasks: app("web")}},
	}
	for i := 300; i < 500; i++ {
		p.Tasks[i].Priority = 1
	}
	assert.Empty(t, solve(t, p, 1).Unplaced)
}
