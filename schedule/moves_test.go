package schedule_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

// movesFrom counts the tasks that both plans place, but on different nodes.
func movesFrom(previous, plan schedule.Plan) int {
	moves := 0
	for i, was := range previous.Assignment {
		if now := plan.Assignment[i]; was >= 0 && now >= 0 && now != was {
			moves++
		}
	}
	return moves
}

func TestAMoveMustGainMoreThanTheThreshold(t *testing.T) {
	// Either task gains 4 s by moving to the empty node.
	p := schedule.Problem{Tasks: tasksOf(100, 4), Nodes: make([]schedule.Node, 2)}
	previous, err := schedule.Evaluate(t.Context(), p, []int{0, 0}, nil)
	require.NoError(t, err)

	for threshold, want := range map[float64]float64{0: 100, 3.99: 100, 4: 104, 1e30: 104} {
		p.Objective.MoveThreshold = &threshold
		plan, err := schedule.Replan(t.Context(), p, previous, nil, metasched.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, plan.Objective, "threshold %v", threshold)
		assert.Equal(t, 100.0, plan.Bound, "threshold %v", threshold)
		assert.Zero(t, plan.Cost)
	}
}

func TestByDefaultMovingHalfTheTasksMustGainFivePercent(t *testing.T) {
	for short, wantMoves := range map[int]int{49: 0, 51: 1} {
		p := schedule.Problem{Tasks: tasksOf(1000-short, short), Nodes: make([]schedule.Node, 2)}
		previous, err := schedule.Evaluate(t.Context(), p, []int{0, 0}, nil)
		require.NoError(t, err)
		plan, err := schedule.Replan(t.Context(), p, previous, nil, metasched.Options{})
		require.NoError(t, err)
		assert.Equal(t, wantMoves, movesFrom(previous, plan), "a gain of %d in 1,000", short)
	}
}

func TestNoThresholdStopsWhatIsNoMoveOrPlacesMore(t *testing.T) {
	memory := func(amount int64) map[string]int64 { return map[string]int64{"memory": amount} }
	for name, c := range map[string]struct {
		tasks   []schedule.Task
		nodes   []schedule.Node
		earlier []int // the nodes of the first tasks, all in slot 0
		want    time.Duration
	}{
		"a change of slot": {
			tasks: tasksOf(5, 5), nodes: []schedule.Node{{Slots: 2}}, earlier: []int{0, 0}, want: 5 * time.Second,
		},
		"tasks that cannot stay": { // longest first takes 7 s
			tasks:   tasksOf(3, 3, 2, 2, 2),
			nodes:   []schedule.Node{{Closed: true}, {}, {}},
			earlier: []int{0, 0, 0, 0, 0},
			want:    6 * time.Second,
		},
		"room for a new task": {
			tasks:   []schedule.Task{{Duration: time.Second, Demand: memory(1)}, {Demand: memory(2)}},
			nodes:   []schedule.Node{{Capacity: memory(2)}, {Capacity: memory(1), Speed: 0.5}},
			earlier: []int{0},
			want:    2 * time.Second,
		},
	} {
		previous := schedule.Plan{
			Assignment: c.earlier,
			Slots:      make([]int, len(c.earlier)),
			TaskNames:  make([]string, len(c.earlier)),
			NodeNames:  make([]string, len(c.nodes)),
		}
		p := schedule.Problem{Tasks: c.tasks, Nodes: c.nodes, Objective: schedule.Objective{MoveThreshold: new(1e6)}}
		plan, err := schedule.Replan(t.Context(), p, previous, nil, metasched.Options{})
		require.NoError(t, err)
		assert.Empty(t, plan.Unplaced, name)
		assert.Equal(t, c.want, plan.Makespan, name)
	}
}

func TestBruteForceBearsOutReplansThatPayForMoves(t *testing.T) {
	optimal := 0
	for k := *first; k < *first+*problems; k++ {
		rng := rand.New(rand.NewPCG(uint64(k), 5))
		p := randomProblem(rng, 2+rng.IntN(6), 5)
		threshold := []float64{0.1, 1, 4, 15}[rng.IntN(4)]
		p.Objective.MoveThreshold = &threshold

		// The first node is new, so every task could stay where it was.
		earlier := p
		earlier.Nodes = slices.Clone(p.Nodes)
		earlier.Nodes[0].Closed = true
		previous, err := schedule.FIFO(t.Context(), earlier)
		require.NoError(t, err)
		plan, err := schedule.Replan(t.Context(), p, previous, nil, metasched.Options{Evaluations: 300})
		require.NoError(t, err)

		// The plan's figures know nothing of moves.
		own := oracle{p, plan.RiskPrice}
		require.NoError(t, own.audit(plan), "problem %d", k)
		optimum := own.optimumFor(plan).objective
		require.LessOrEqual(t, plan.Bound, optimum+tolerance*(1+optimum), "problem %d", k)
		evaluated, err := schedule.Evaluate(t.Context(), p, plan.Assignment, plan.Slots)
		require.NoError(t, err)
		evaluated.Stats = plan.Stats
		require.Equal(t, evaluated, plan, "problem %d", k)

		charged := own
		charged.Objective.Cost = func(i, j int) (cost float64) {
			if p.Objective.Cost != nil {
				cost = p.Objective.Cost(i, j)
			}
			if was := previous.Assignment[i]; was >= 0 && was != j {
				cost += threshold
			}
			return cost
		}
		got, _ := charged.scoreOf(plan)
		kept, _ := charged.scoreOf(previous)
		if movesFrom(previous, plan) > 0 {
			require.Negative(t, got.compare(kept), "problem %d", k)
		}
		require.LessOrEqual(t, got.compare(kept), 0, "problem %d", k)
		if got.compare(charged.optimum()) == 0 {
			optimal++
		}
	}
	t.Logf("optimal on %d of %d", optimal, *problems)
	assert.GreaterOrEqual(t, optimal, *problems*95/100)
}

// solvedOnEqualNodes returns tasks of 10 to 120 s on 50 equal nodes, and a plan for them.
func solvedOnEqualNodes(t *testing.T, tasks int, seed uint64) (schedule.Problem, schedule.Plan) {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 1))
	p := schedule.Problem{Tasks: make([]schedule.Task, tasks), Nodes: make([]schedule.Node, 50)}
	for i := range p.Tasks {
		p.Tasks[i].Duration = time.Duration((10 + 110*rng.Float64()) * 1e9)
	}
	plan, err := schedule.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 100})
	require.NoError(t, err)
	return p, plan
}

func TestAGainThatNeedsFewMovesIsFound(t *testing.T) {
	p, previous := solvedOnEqualNodes(t, 1000, 1)
	oneSlow := make([]schedule.Node, 50)
	oneSlow[3].Speed = 0.5
	for name, c := range map[string]struct {
		nodes    []schedule.Node
		maxMoves int
		maxGap   float64
	}{
		"nothing changes":  {nodes: p.Nodes, maxMoves: 0, maxGap: 0.001},
		"a node is added":  {nodes: make([]schedule.Node, 51), maxMoves: 100, maxGap: 0.01}, // 2% without a move
		"a node gets slow": {nodes: oneSlow, maxMoves: 60, maxGap: 0.02},
	} {
		p.Nodes = c.nodes
		plan, err := schedule.Replan(t.Context(), p, previous, nil, metasched.Options{Evaluations: 200})
		require.NoError(t, err)
		assert.LessOrEqual(t, movesFrom(previous, plan), c.maxMoves, name)
		assert.Less(t, plan.Gap(), c.maxGap, name)
	}
}

// Prices can diverge here. The search then finds nothing, and a greedy plan that moves nearly every task wins.
func TestFewTasksMoveWhereNodesHaveFewTasks(t *testing.T) {
	for seed := range uint64(6) {
		p, previous := solvedOnEqualNodes(t, 200, seed)
		p.Tasks = append(p.Tasks, tasksOf(100, 110)...)
		plan, err := schedule.Replan(t.Context(), p, previous, nil, metasched.Options{Evaluations: 200})
		require.NoError(t, err)
		assert.LessOrEqual(t, movesFrom(previous, plan), 50, "seed %d", seed)
		assert.Less(t, plan.Gap(), 0.08, "seed %d", seed)
	}
}

func TestAThresholdOutOfRangeIsRefused(t *testing.T) {
	for _, threshold := range []float64{-1, 1e31, math.Inf(1), math.NaN()} {
		err := schedule.Problem{Objective: schedule.Objective{MoveThreshold: &threshold}}.Validate()
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, "Objective.MoveThreshold is")
	}
}

func TestAThresholdIsStoredOnlyIfItIsSet(t *testing.T) {
	for want, threshold := range map[string]*float64{
		`{"Makespan":null,"Response":0,"Risk":0}`:                   nil,
		`{"Makespan":null,"Response":0,"Risk":0,"MoveThreshold":0}`: new(0.0),
	} {
		objective := schedule.Objective{MoveThreshold: threshold}
		stored, err := json.Marshal(objective) //nolint:staticcheck // omitzero leaves out the nil func
		require.NoError(t, err)
		assert.JSONEq(t, want, string(stored))
	}
}
