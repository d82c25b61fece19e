package place_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

// on gives tasks their current nodes, which take turns.
func on(tasks []place.Task, nodes ...int) []place.Task {
	for i := range tasks {
		tasks[i].Current = fmt.Sprint("n", nodes[i%len(nodes)])
	}
	return tasks
}

// counted returns how many tasks a plan has on each node.
func counted(plan place.Plan) []int {
	counts := make([]int, len(plan.NodeNames))
	for _, j := range plan.Assignment {
		if j >= 0 {
			counts[j]++
		}
	}
	return counts
}

func waveSizes(plan place.Plan) (sizes []int) {
	for wave := range plan.Waves() {
		sizes = append(sizes, len(wave))
	}
	return sizes
}

// solveAndAudit solves with the default budget.
func solveAndAudit(t *testing.T, p place.Problem) place.Plan {
	t.Helper()
	plan := solve(t, p, 0)
	audit(t, p, plan)
	return plan
}

// underBothObjectives runs a test for packing and for balance.
func underBothObjectives(t *testing.T, p place.Problem, test func(*testing.T, place.Problem)) {
	t.Helper()
	for _, balance := range []bool{false, true} {
		p.Objective.Balance = balance
		t.Run(fmt.Sprint("balance=", balance), func(t *testing.T) { test(t, p) })
	}
}

func TestAnOverfullNodeIsRelievedWhateverThePrice(t *testing.T) {
	p := place.Problem{Nodes: zoned(3, 1, 4), Tasks: on(replicas("a", 6, 1), 0)}
	p.Objective = place.Objective{MaxMoves: 6, MovePrice: 1000}
	underBothObjectives(t, p, func(t *testing.T, p place.Problem) {
		t.Helper()
		plan := solveAndAudit(t, p)
		assert.Len(t, plan.Moves, 2)
		assert.Empty(t, plan.Violations)
	})
}

func TestWhatCannotBeRepairedIsListed(t *testing.T) {
	p := place.Problem{
		Nodes: zoned(4, 1, 4),
		Tasks: slices.Concat(on(replicas("a", 6, 1), 0), on(replicas("b", 2, 1), 1), on(replicas("c", 1, 1), 2)),
		Rules: []place.Rule{{Name: "b apart", Kind: place.Apart, Tasks: app("b")}},
	}
	p.Nodes[2].Drain = true
	for moves, want := range []string{
		"[n0 is overfull by 2 of cpu n2 is to be drained, and keeps 1 of its tasks b apart is broken by 1]",
		"[n0 is overfull by 1 of cpu n2 is to be drained, and keeps 1 of its tasks b apart is broken by 1]",
		"[n2 is to be drained, and keeps 1 of its tasks b apart is broken by 1]",
		"[b apart is broken by 1]",
		"[]",
	} {
		p.Objective.MaxMoves = moves
		plan := solveAndAudit(t, p)
		assert.Equal(t, want, fmt.Sprint(plan.Violations))
		assert.Equal(t, want != "[]", math.IsInf(plan.Gap(), 1))
	}
}

func TestEachKindOfRuleIsMendedWithTheFewestMoves(t *testing.T) {
	for _, c := range []struct {
		rule  place.Rule
		nodes []int // of the six tasks
		moves int
	}{
		{place.Rule{Kind: place.Apart}, []int{0, 0, 0, 1, 1, 2}, 3},
		{place.Rule{Kind: place.AtMost, Key: "zone", Limit: 2}, []int{0, 0, 3, 3, 1, 2}, 2},
		{place.Rule{Kind: place.Spread, Key: "zone"}, []int{0}, 4},
		{place.Rule{Kind: place.Together, Key: "zone"}, []int{0, 3, 0, 3, 1, 2}, 2},
		{place.Rule{Kind: place.OnNodes, Nodes: place.Match("zone", "1")}, []int{1, 0, 4}, 2},
	} {
		p := place.Problem{Nodes: zoned(6, 3, 8), Tasks: on(replicas("a", 6, 1), c.nodes...), Rules: []place.Rule{c.rule}}
		p.Objective = place.Objective{MaxMoves: 6, MovePrice: 10}
		plan := solveAndAudit(t, p)
		assert.Empty(t, plan.Violations, c.rule.Kind)
		assert.Len(t, plan.Moves, c.moves, c.rule.Kind)
	}
}

func TestADrainLeavesOnlyTheDaemons(t *testing.T) {
	p := place.Problem{
		Nodes:     zoned(3, 3, 8),
		Tasks:     slices.Concat(on(replicas("daemon", 3, 1), 0, 1, 2), on(replicas("a", 6, 1), 0, 1, 2)),
		Rules:     []place.Rule{{Kind: place.Spread, Tasks: app("a")}},
		Objective: place.Objective{MaxMoves: 10},
	}
	for i := range 3 {
		p.Tasks[i].Daemon = true
	}
	p.Nodes[0].Drain = true
	underBothObjectives(t, p, func(t *testing.T, p place.Problem) {
		t.Helper()
		plan := solveAndAudit(t, p)
		assert.Equal(t, []int{1, 4, 4}, counted(plan))
		assert.Equal(t, 2, plan.NodesUsed)
		assert.Zero(t, plan.Gap())
	})
}

func TestAHighCostEmptiesAClosedNode(t *testing.T) {
	p := place.Problem{Nodes: zoned(3, 1, 4), Tasks: on(replicas("a", 6, 1), 0, 1, 2)}
	p.Objective = place.Objective{Balance: true, MaxMoves: 10}
	p.Nodes[0].Closed = true
	assert.Equal(t, []int{2, 2, 2}, counted(solveAndAudit(t, p)))
	p.Nodes[0].Cost = new(1e6)
	assert.Equal(t, []int{0, 3, 3}, counted(solveAndAudit(t, p)))
}

// Each of the other nodes has room for 2, so two of their tasks have to make way for each large one.
func TestADrainMakesRoomInAFullCluster(t *testing.T) {
	const nodes = 40
	p := place.Problem{Nodes: zoned(nodes, 1, 12), Objective: place.Objective{MaxMoves: 9}}
	p.Nodes[0].Drain = true
	p.Tasks = on(replicas("large", 3, 4), 0)
	for j := 1; j < nodes; j++ {
		p.Tasks = append(p.Tasks, on(replicas(fmt.Sprint(j, "-"), 10, 1), j)...)
	}
	plan := solveAndAudit(t, p)
	assert.Empty(t, plan.Violations)
	assert.Equal(t, []int{6, 3}, waveSizes(plan))
}

func TestATaskMovesWithinItsDomainThoughTheRuleIsBrokenThere(t *testing.T) {
	p := place.Problem{
		Nodes:     zoned(3, 1, 4),
		Tasks:     on(replicas("a", 2, 1), 0, 1),
		Rules:     []place.Rule{{Kind: place.Apart, Key: "zone"}},
		Objective: place.Objective{MaxMoves: 1},
	}
	p.Nodes[0].Drain = true
	assert.Zero(t, counted(solveAndAudit(t, p))[0])
}

func TestNoMoveBreaksASpreadThatHeld(t *testing.T) {
	p := place.Problem{
		Nodes:     zoned(4, 4, 20),
		Tasks:     on(replicas("a", 6, 1), 0, 0, 0, 1, 2, 3),
		Rules:     []place.Rule{{Kind: place.Spread, Key: "zone", MaxSkew: 2}},
		Objective: place.Objective{MaxMoves: 10},
	}
	plan := solveAndAudit(t, p)
	assert.ElementsMatch(t, []int{2, 2, 2, 0}, counted(plan))
	assert.Zero(t, plan.Gap())

	_, err := place.Evaluate(t.Context(), p, []int{0, 0, 0, 1, 1, 3}, nil)
	assert.ErrorIs(t, err, place.ErrConstraint, "the zone that the task leaves falls too far behind")
}

func TestWavesKeepToTheirLimits(t *testing.T) {
	drain := func() place.Problem {
		p := place.Problem{
			Nodes:     zoned(7, 1, 12),
			Tasks:     slices.Concat(on(replicas("a", 6, 1), 0), on(replicas("b", 6, 1), 0)),
			Objective: place.Objective{Balance: true, MaxMoves: 12},
		}
		p.Nodes[0].Drain = true
		return p
	}
	assert.Equal(t, []int{12}, waveSizes(solveAndAudit(t, drain())))

	p := drain()
	p.Nodes[0].MaxMoving = 5
	assert.Equal(t, []int{5, 5, 2}, waveSizes(solveAndAudit(t, p)))

	p = drain()
	p.Rules = []place.Rule{{Kind: place.MovingAtMost, Tasks: app("a"), Limit: 2}}
	assert.Equal(t, []int{8, 2, 2}, waveSizes(solveAndAudit(t, p)))

	p.Rules[0].Limit = 0
	plan := solveAndAudit(t, p)
	assert.Equal(t, []int{6}, waveSizes(plan))
	assert.EqualValues(t, 6, plan.Violations[0].Amount)

	p.Rules = []place.Rule{{Kind: place.Spread, MaxSkew: 100}, {Kind: place.AtMost, Limit: 12}}
	assert.Equal(t, []int{12}, waveSizes(solveAndAudit(t, p)), "rules that forbid nothing hold nothing up")
}

func TestASpreadIsEvenedOutInOneWave(t *testing.T) {
	p := place.Problem{
		Nodes:     zoned(3, 3, 100),
		Tasks:     on(replicas("a", 90, 1), 0),
		Rules:     []place.Rule{{Kind: place.Spread}},
		Objective: place.Objective{MaxMoves: 90},
	}
	assert.Equal(t, []int{60}, waveSizes(solveAndAudit(t, p)))
}

func TestMoveSizesCountInTheBudgetAndInThePrice(t *testing.T) {
	p := place.Problem{Nodes: zoned(4, 1, 4), Tasks: on(replicas("a", 4, 1), 0, 1, 2, 3)}
	for i, size := range []int64{40, 10, 30, 20} {
		p.Tasks[i].MoveSize = size
	}
	moved := func(o place.Objective) (tasks []int) {
		o.MaxMoves = 4
		p.Objective = o
		for _, m := range solveAndAudit(t, p).Moves {
			tasks = append(tasks, m.Task)
		}
		return tasks
	}
	assert.ElementsMatch(t, []int{1, 2, 3}, moved(place.Objective{}), "the largest stays")
	assert.ElementsMatch(t, []int{1, 3}, moved(place.Objective{MaxMoveSize: 35}))
	assert.ElementsMatch(t, []int{1}, moved(place.Objective{MoveSizePrice: 1.0 / 15}))
}

func TestTasksThatStayTogetherMoveWithinTheirDomainOrInOneWave(t *testing.T) {
	p := place.Problem{
		Nodes:     zoned(4, 2, 4),
		Tasks:     on(replicas("a", 4, 1), 0, 2),
		Rules:     []place.Rule{{Kind: place.Together, Key: "zone"}},
		Objective: place.Objective{MaxMoves: 4},
	}
	p.Nodes[0].Drain = true
	assert.Equal(t, []int{0, 0, 4, 0}, counted(solveAndAudit(t, p)))

	p.Nodes[2].Drain = true
	plan := solveAndAudit(t, p)
	assert.Empty(t, plan.Violations)
	assert.Equal(t, []int{4}, waveSizes(plan))

	p.Rules = append(p.Rules, place.Rule{Kind: place.MovingAtMost, Limit: 3})
	assert.Empty(t, solveAndAudit(t, p).Moves, "the budget does not let them all go at once")
}

func TestRepairNeedsNoSearch(t *testing.T) {
	p := place.Problem{
		Nodes:     zoned(30, 3, 10),
		Tasks:     slices.Concat(on(replicas("a", 20, 1), 0), on(replicas("b", 9, 1), 1), on(replicas("c", 9, 1), 2)),
		Rules:     []place.Rule{{Kind: place.Spread, Tasks: app("b"), Key: "zone"}, {Kind: place.Apart, Tasks: app("b")}},
		Objective: place.Objective{MaxMoves: 27},
	}
	p.Nodes[2].Drain = true
	plan, err := place.Solve(t.Context(), p, nil, metasched.Options{Time: 1})
	require.NoError(t, err)
	audit(t, p, plan)
	assert.Empty(t, plan.Violations)
}

// A rebalancer runs again and again with a few moves, while a task arrives in every round.
func TestRoundsOfFewMovesRepairACluster(t *testing.T) {
	p := place.Problem{
		Nodes:     zoned(12, 3, 16),
		Tasks:     slices.Concat(on(replicas("a", 24, 1), 0), on(replicas("b", 6, 2), 1), on(replicas("c", 6, 2), 2)),
		Rules:     []place.Rule{{Kind: place.Apart, Tasks: app("b")}, {Kind: place.Spread, Tasks: app("c"), Key: "zone"}},
		Objective: place.Objective{MaxMoves: 3},
	}
	p.Nodes[2].Drain = true
	const movesNeeded = 8 + 5 + 6

	var plan place.Plan
	for round := range (movesNeeded + 2) / 3 {
		p.Tasks = append(p.Tasks, place.Task{Name: fmt.Sprint("new", round), Demand: cpu(1), Priority: 1})
		plan = solve(t, p, 2000)
		audit(t, p, plan)
		require.Empty(t, plan.Unplaced)
		p.Tasks = on(p.Tasks, plan.Assignment...)
	}
	assert.Empty(t, plan.Violations)
}

func TestARunningClusterChangesToCheaperNodes(t *testing.T) {
	cluster := func(old, cores int, oldCost float64, spare int, spareCores int64, spareCost float64) place.Problem {
		p := place.Problem{Nodes: zoned(old+spare, 1, spareCores), Objective: place.Objective{MaxMoves: old * cores}}
		for j := range p.Nodes {
			p.Nodes[j].Cost = &spareCost
			if j < old {
				p.Nodes[j].Capacity = cpu(int64(cores))
				p.Nodes[j].Cost = &oldCost
				p.Tasks = append(p.Tasks, on(replicas(fmt.Sprint(j, "-"), cores, 1), j)...)
			}
		}
		return p
	}
	assert.InDelta(t, 0.6, solveAndAudit(t, cluster(8, 2, 0.1, 1, 16, 0.6)).Objective, 1e-9, "one large node for all")
	assert.InDelta(t, 35*0.138, solveAndAudit(t, cluster(20, 7, 0.395, 60, 4, 0.138)).Objective, 1e-9, "small ones")
}
