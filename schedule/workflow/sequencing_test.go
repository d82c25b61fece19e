package workflow_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow"
)

// A newWalker makes one of the walkers whose cost may be above that of their vector.
type newWalker func(*workflow.Encoding, []int) metasched.Walker

var (
	onSequences newWalker = (*workflow.Encoding).NewSequenceWalker
	onJobs      newWalker = (*workflow.Encoding).NewJobWalker
)

// walk takes every other move, and calls check with the walker's cost and that of its vector.
func (on newWalker) walk(t *testing.T, p workflow.Problem, seed uint64, check func(claimed, generated float64)) {
	t.Helper()
	encoding, err := workflow.Encode(t.Context(), p)
	require.NoError(t, err)
	rng := rand.New(rand.NewPCG(seed, 0))
	x := make([]int, len(encoding.Problem.Sizes))
	encoding.Problem.Draw(rng, x)
	w := on(encoding, x)
	for range 600 {
		before := w.Cost()
		delta, ok := w.Propose(rng)
		if !ok || math.IsInf(delta+before, 1) || rng.IntN(2) == 0 {
			continue
		}
		w.Accept()
		require.InDelta(t, before+delta, w.Cost(), 1e-9*before, "seed %d", seed)
		w.CopyTo(x)
		violation, _ := w.(metasched.ConstrainedWalker).Violation()
		if violation > 0 { // the generator may then move a task to a node that is still open
			continue
		}
		if encoding.Problem.Violation != nil {
			require.Zero(t, encoding.Problem.Violation(x), "seed %d", seed)
		}
		check(w.Cost(), encoding.Problem.Cost(x))
	}
}

func needLock(p *workflow.Problem, task int, lock string) {
	p.Shared = with(p.Shared, lock, 1)
	p.Tasks[task].Demand = with(p.Tasks[task].Demand, lock, 1)
}

func TestNoWalkerPromisesTooMuch(t *testing.T) {
	for seed := range uint64(*problems) {
		p := generate(seed, 30, 3, 6, someFeatures(seed)&^noNodes)
		for i := 0; seed%3 > 0 && i < len(p.Tasks); i += 2 {
			needLock(&p, i, name(i%3))
		}
		plan := solve(t, p, 100)
		if seed%2 == 0 {
			p = advance(seed, p, plan, plan.Makespan/4)
		} else {
			p = withLimits(seed, p, plan, plan.Makespan)
		}
		for _, on := range []newWalker{onSequences, onJobs} {
			on.walk(t, p, seed, func(claimed, generated float64) {
				require.LessOrEqual(t, generated, claimed*(1+1e-9), "seed %d", seed)
			})
		}
	}
}

// With set-ups on every node, and one slot each, the generator fills no gap either.
func TestTheSequenceWalkerIsExactWhereNoGapIsFilled(t *testing.T) {
	for seed := range uint64(*problems) {
		f := setups | transfers | dues | releases | lags | periods | response | costs | risks | milestones
		p := generate(seed, 30, 3, 6, f)
		for j := range p.Nodes {
			p.Nodes[j].Setups = append(p.Nodes[j].Setups, workflow.Setup{From: "x", To: "y", Duration: time.Second})
		}
		onSequences.walk(t, p, seed, func(claimed, generated float64) {
			require.InEpsilon(t, generated, claimed, 1e-9, "seed %d", seed)
		})
	}
}

// taillardFlowShop makes an instance by the generator that Taillard published in 1993.
func taillardFlowShop(jobs, machines int, seed int64) (p workflow.Problem) {
	p.Tasks = make([]workflow.Task, jobs*machines)
	for m := range machines {
		p.Nodes = append(p.Nodes, workflow.Node{Name: fmt.Sprint(m)})
		for j := range jobs {
			seed = seed * 16807 % math.MaxInt32
			task := &p.Tasks[j*machines+m]
			task.Name = name(j*machines + m)
			task.Pin = fmt.Sprint(m)
			task.Duration = time.Duration(1+seed*99/math.MaxInt32) * time.Second
			if m > 0 {
				task.After = []workflow.Dependency{{Task: name(j*machines + m - 1)}}
			}
		}
	}
	return p
}

func TestAFlowShopComesNearItsBestKnownWithAnyOneFeature(t *testing.T) {
	const bestKnown = 6286 // Taillard's, for ta081
	for feature, add := range map[string]func(*workflow.Problem){
		"none": func(*workflow.Problem) {},
		"a task before all": func(p *workflow.Problem) {
			for i := 0; i < len(p.Tasks); i += 20 {
				p.Tasks[i].After = []workflow.Dependency{{Task: "first"}}
			}
			p.Tasks = append(p.Tasks, workflow.Task{Name: "first", Duration: time.Second})
		},
		"a due time": func(p *workflow.Problem) { p.Tasks[19].Due = new(2 * time.Hour) },
		"a short set-up": func(p *workflow.Problem) {
			p.Tasks[5].Kind = "odd"
			p.Nodes[5].Setups = []workflow.Setup{{From: "odd", Duration: time.Second}}
		},
	} {
		p := taillardFlowShop(100, 20, 450926852)
		add(&p)
		assert.Less(t, solve(t, p, 2).Makespan.Seconds(), 1.06*bestKnown, "NEH, with %s", feature)
		assert.Less(t, solve(t, p, 2000).Makespan.Seconds(), 1.03*bestKnown, feature)
	}
}

// leastTardiness solves one node exactly, by dynamic programming over the sets of tasks that go first.
func leastTardiness(tasks []workflow.Task) float64 {
	least := slices.Repeat([]float64{math.Inf(1)}, 1<<len(tasks))
	busy := make([]time.Duration, len(least))
	least[0] = 0
	for set := range least {
		for i, task := range tasks {
			if with := set | 1<<i; with != set {
				busy[with] = busy[set] + task.Duration
				least[with] = min(least[with], least[set]+task.DueWeight*max(busy[with]-*task.Due, 0).Seconds())
			}
		}
	}
	return least[len(least)-1]
}

func TestWeightedTardinessIsSolvedAndNearlyProven(t *testing.T) {
	proven := 0.0
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(seed, 0))
		p := workflow.Problem{Nodes: make([]workflow.Node, 1), Objective: workflow.Objective{Makespan: new(0.0)}}
		for range 16 {
			p.Tasks = append(p.Tasks, workflow.Task{
				Duration:  time.Duration(1+rng.IntN(100)) * time.Minute,
				Due:       new(time.Duration(rng.IntN(500)) * time.Minute),
				DueWeight: float64(1 + rng.IntN(10)),
			})
		}
		optimum := leastTardiness(p.Tasks)
		plan := solve(t, p, 4000)
		assert.InEpsilon(t, optimum, plan.Objective, 1e-9)
		assert.LessOrEqual(t, plan.Bound, optimum)
		proven += plan.Bound / optimum / 8
	}
	assert.Greater(t, proven, 0.85)
}

// The deadlines come from a random order, so that few orders keep them all.
func TestTightDeadlinesAreKeptWhileTardinessFalls(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	p := workflow.Problem{Nodes: make([]workflow.Node, 1)}
	var finish time.Duration
	var tardiness float64
	for i := range 80 {
		task := workflow.Task{Duration: time.Duration(1+rng.IntN(100)) * time.Minute}
		task.DueWeight = float64(1 + rng.IntN(9))
		finish += task.Duration
		if i%4 == 0 {
			task.Deadline = new(finish)
		} else {
			task.Due = new(time.Duration(rng.IntN(3000)) * time.Minute)
			tardiness += task.DueWeight * max(finish-*task.Due, 0).Seconds()
		}
		p.Tasks = append(p.Tasks, task)
	}
	plan := solve(t, p, 20_000)
	audit(t, p, plan)
	assert.Less(t, plan.Tardiness, tardiness/4)
}

func TestTheTardinessOfEqualTasksIsProven(t *testing.T) {
	task := workflow.Task{Duration: time.Hour, Due: new(time.Hour)}
	p := workflow.Problem{Nodes: make([]workflow.Node, 1), Tasks: slices.Repeat([]workflow.Task{task}, 10)}
	plan := solve(t, p, 10)
	assert.InDelta(t, (10+45)*3600, plan.Objective, 1e-6)
	assert.Zero(t, plan.Gap())
}

func TestTheBoundCountsQueuesAheadOfATaskThatIsDue(t *testing.T) {
	p := workflow.Problem{Nodes: []workflow.Node{{Name: "narrow"}, {Name: "wide", Slots: 10}}}
	for job := range 10 {
		p.Tasks = append(p.Tasks,
			workflow.Task{Name: name(job), Duration: time.Hour, Pin: "narrow"},
			workflow.Task{
				Duration: time.Hour, Pin: "wide", Due: new(2 * time.Hour),
				After: []workflow.Dependency{{Task: name(job)}},
			})
	}
	assert.Zero(t, solve(t, p, 10).Gap())
}

func TestFamiliesAreRunWholeWithoutASearch(t *testing.T) {
	const kinds = 6
	var setups []workflow.Setup
	var tasks []workflow.Task
	for from := range kinds {
		for to := range kinds {
			if from != to {
				setups = append(setups, workflow.Setup{From: name(from), To: name(to), Duration: time.Hour})
			}
		}
		// The families take 10, 20 and so on to 60 minutes, so they pair up to 70.
		tasks = append(tasks, slices.Repeat([]workflow.Task{{Kind: name(from), Duration: time.Minute}}, 10*(from+1))...)
	}
	p := workflow.Problem{Nodes: slices.Repeat([]workflow.Node{{Setups: setups}}, kinds/2), Tasks: tasks}
	assert.Equal(t, 130*time.Minute, solve(t, p, 2).Makespan)
}

// One order of the tasks needs no set-up at all. The due time makes it a problem of tardiness.
func TestAPlantedOrderOfSetUpsIsNearlyFound(t *testing.T) {
	const tasks = 60
	var excess time.Duration
	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(seed, 0))
		p := workflow.Problem{Nodes: make([]workflow.Node, 1), Objective: workflow.Objective{Makespan: new(0.0)}}
		for _, from := range rng.Perm(tasks) {
			p.Tasks = append(p.Tasks, workflow.Task{Kind: name(from), Duration: time.Minute, Due: new(tasks * time.Minute)})
			for to := range tasks {
				if to != from && to != from+1 {
					setup := workflow.Setup{From: name(from), To: name(to), Duration: time.Duration(rng.IntN(100)) * time.Second}
					p.Nodes[0].Setups = append(p.Nodes[0].Setups, setup)
				}
			}
		}
		excess += (solve(t, p, 10_000).Makespan - tasks*time.Minute) / 4
	}
	assert.Less(t, excess, 65*time.Second)
}

func TestALargeShopWithDueTimesAndACrewIsOrderedByJobs(t *testing.T) {
	const jobs, machines = 35, 8
	rng := rand.New(rand.NewPCG(1, 0))
	p := taillardFlowShop(jobs, machines, 873654221)
	p.Shared = map[string]int64{"crew": 5}
	for i := range p.Tasks {
		if rng.IntN(3) == 0 {
			p.Tasks[i].Demand = map[string]int64{"crew": 1 + rng.Int64N(3)}
		}
		if i%machines == machines-1 {
			p.Tasks[i].Due = new(time.Duration(400+rng.IntN(1200)) * time.Second)
			p.Tasks[i].DueWeight = float64(1 + rng.IntN(5))
		}
	}
	const evaluations = 5000
	byTasks, err := workflow.Solve(t.Context(), p, sa.Solver{}, metasched.Options{Evaluations: evaluations})
	require.NoError(t, err)
	plan := solve(t, p, evaluations)
	audit(t, p, plan)
	assert.Less(t, plan.Objective, 0.9*byTasks.Objective)
}

// The red task has the first turn, and is released after a gap. The blue one needs five minutes of that, with its set-ups.
func TestAJobFillsAGapThatHasRoomForItsSetUps(t *testing.T) {
	setups := []workflow.Setup{
		{From: "red", To: "blue", Duration: 2 * time.Minute},
		{From: "blue", To: "red", Duration: 2 * time.Minute},
	}
	makespans := map[time.Duration]time.Duration{5 * time.Minute: 6 * time.Minute, 4 * time.Minute: 8 * time.Minute}
	for gap, want := range makespans {
		p := workflow.Problem{
			Nodes: []workflow.Node{{Name: "press", Setups: setups, InitialKind: new("red")}},
			Tasks: []workflow.Task{
				{Kind: "red", Duration: time.Minute, Release: gap, Due: new(gap + time.Minute), DueWeight: 100},
				{Kind: "blue", Duration: time.Minute, Due: new(time.Hour)},
			},
		}
		encoding, err := workflow.Encode(t.Context(), p)
		require.NoError(t, err)
		assert.InDelta(t, want.Seconds(), encoding.NewJobWalker([]int{0, 1, 0, 0}).Cost(), 1e-9)
	}
}

// Greedily, each task would take all the cores, and waste a third of them.
func TestJobsTakeTheModesThatLeaveRoomForOthers(t *testing.T) {
	train := workflow.Task{Modes: []workflow.Mode{
		{Duration: 4 * time.Hour, Demand: map[string]int64{"cores": 2}},
		{Duration: 90 * time.Minute, Demand: map[string]int64{"cores": 8}},
	}}
	p := workflow.Problem{
		Nodes: []workflow.Node{{Slots: 8, Capacity: map[string]int64{"cores": 8}}},
		Tasks: slices.Repeat([]workflow.Task{train}, 20),
	}
	encoding, err := workflow.Encode(t.Context(), p)
	require.NoError(t, err)
	w := encoding.NewJobWalker(make([]int, len(encoding.Problem.Sizes)))
	assert.InDelta(t, (20 * time.Hour).Seconds(), w.Cost(), 1e-9)
}

// A race would be decided by trials so short that annealing leads in them.
func TestASmallFeatureDoesNotTakeAJobShopFromTabuSearchOnASmallBudget(t *testing.T) {
	const evaluations = 15_000
	plain := solve(t, taillard(30, 20, 1841414609, 1357882888), evaluations)
	p := taillard(30, 20, 1841414609, 1357882888)
	p.Tasks[110].Due = new(30 * time.Minute)
	needLock(&p, 20, "licence")
	needLock(&p, 110, "licence")
	assert.Less(t, solve(t, p, evaluations).Objective, 1.02*plain.Objective)
}
