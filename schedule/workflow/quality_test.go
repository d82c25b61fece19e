package workflow_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/schedule/workflow"
)

// The example of Topcuoglu, Hariri and Wu (2002), figures 3 and 4.
func TestHEFTGivesThePublishedSchedule(t *testing.T) {
	times := [][]time.Duration{
		{14, 16, 9}, {13, 19, 18}, {11, 13, 19}, {13, 8, 17}, {12, 13, 10},
		{13, 16, 9}, {7, 15, 11}, {5, 11, 14}, {18, 12, 20}, {21, 7, 16},
	}
	p := workflow.Problem{Nodes: slices.Repeat([]workflow.Node{{Bandwidth: 1e9}}, 3)}
	for i := range times {
		p.Tasks = append(p.Tasks, workflow.Task{Name: name(i + 1), Times: times[i]})
	}
	for _, e := range [][3]int{
		{1, 2, 18}, {1, 3, 12}, {1, 4, 9}, {1, 5, 11}, {1, 6, 14}, {2, 8, 19}, {2, 9, 16}, {3, 7, 23},
		{4, 8, 27}, {4, 9, 23}, {5, 9, 13}, {6, 8, 15}, {7, 10, 17}, {8, 10, 11}, {9, 10, 13},
	} {
		p.Tasks[e[1]-1].After = append(p.Tasks[e[1]-1].After, workflow.Dependency{Task: name(e[0]), Bytes: int64(e[2])})
	}
	plan, err := workflow.HEFT(t.Context(), p)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 0, 2, 1, 2, 1, 2, 0, 1, 1}, plan.Assignment)
	assert.EqualValues(t, 80, plan.Makespan)
	assert.EqualValues(t, 73, solve(t, p, 0).Makespan) // the optimum
}

// taillard returns one of Taillard's job shops (1993), from his generator and the seeds of its times and its machines.
func taillard(jobs, machines int, timeSeed, machineSeed int64) (p workflow.Problem) {
	draw := func(seed *int64, low, high int) int {
		*seed = *seed * 16807 % (1<<31 - 1)
		return low + int(float64(*seed)/(1<<31-1)*float64(high-low+1))
	}
	for j := range machines {
		p.Nodes = append(p.Nodes, workflow.Node{Name: name(j)})
	}
	for range jobs {
		route := slices.Clone(p.Nodes)
		for step := range machines {
			other := draw(&machineSeed, step, machines-1)
			route[step], route[other] = route[other], route[step]
			task := workflow.Task{
				Name:     name(len(p.Tasks)),
				Pin:      route[step].Name,
				Duration: time.Duration(draw(&timeSeed, 1, 99)) * time.Second,
			}
			if step > 0 {
				task.After = []workflow.Dependency{{Task: name(len(p.Tasks) - 1)}}
			}
			p.Tasks = append(p.Tasks, task)
		}
	}
	return p
}

func TestAJobShopComesNearItsOptimumWithAnyOneFeature(t *testing.T) {
	longtest.Only(t)
	const optimum = 1231.0 // of ta01
	for feature, add := range map[string]func(p *workflow.Problem){
		"none":    func(*workflow.Problem) {},
		"release": func(p *workflow.Problem) { p.Tasks[110].Release = time.Minute },
		"due":     func(p *workflow.Problem) { p.Tasks[110].Due = new(20 * time.Minute) },
		"slot":    func(p *workflow.Problem) { p.Nodes[0].Slots = 2 },
		"resource": func(p *workflow.Problem) {
			needLock(p, 20, "licence")
			needLock(p, 110, "licence")
		},
		"period": func(p *workflow.Problem) {
			p.Nodes[0].Unavailable = []workflow.Period{{Start: 600 * time.Second, End: 601 * time.Second}}
		},
	} {
		p := taillard(15, 15, 840612802, 398197754)
		add(&p)
		plan := solve(t, p, 60_000)
		assert.InEpsilon(t, optimum, plan.Objective, 0.035, feature)
		assert.InEpsilon(t, optimum, plan.Bound, 0.1, feature)
	}
}

// The tasks are cut from a rectangle of time and one resource, so a plan without waste exists.
// Without the tabu search that the encoding offers, they end over 5% above it.
func TestThePublicSolversComeNearTheOptimumOfAJobShop(t *testing.T) {
	const optimum = 1231.0 // of ta01
	for _, solver := range []metasched.Solver{ga.Solver{}, hybrid.MAG{}, ls.Solver{}} {
		plan, err := workflow.Solve(t.Context(), taillard(15, 15, 840612802, 398197754), solver, metasched.Options{Evaluations: 40_000})
		require.NoError(t, err)
		assert.Less(t, plan.Objective, 1.025*optimum, "%T", solver)
	}
}

func TestAProjectComesNearItsOptimum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	p := workflow.Problem{Shared: map[string]int64{"people": 20}}
	var cut func(length, people, depth int, after []workflow.Dependency) []workflow.Dependency
	cut = func(length, people, depth int, after []workflow.Dependency) []workflow.Dependency {
		switch {
		case depth == 0:
			p.Tasks = append(p.Tasks, workflow.Task{
				Name:     name(len(p.Tasks)),
				Duration: time.Duration(length),
				Demand:   map[string]int64{"people": int64(people)},
				After:    after,
			})
			return []workflow.Dependency{{Task: name(len(p.Tasks) - 1)}}
		case depth%3 == 2:
			part := people/3 + rng.IntN(people/3)
			cut(length, part, depth-1, after)
			return cut(length, people-part, depth-1, nil)
		}
		part := length/4 + rng.IntN(length/2)
		return cut(length-part, people, depth-1, cut(part, people, depth-1, nil))
	}
	cut(200, 20, 6, nil)
	heft, err := workflow.HEFT(t.Context(), p)
	require.NoError(t, err)
	plan := solve(t, p, 5000)
	assert.InEpsilon(t, 200e-9, plan.Bound, 1e-9)
	assert.Greater(t, heft.Gap(), 0.04)
	assert.Less(t, plan.Gap(), 0.021)
}

// HEFT spreads the first tasks, whose data then has to come together.
func TestSlowLinksKeepWorkOnOneNodeWithoutASearch(t *testing.T) {
	p := generate(1, 200, 4, 20, transfers)
	work, fastest := time.Duration(0), 0.0
	for j := range p.Nodes {
		p.Nodes[j].Bandwidth, fastest = 1e3, max(fastest, p.Nodes[j].Speed)
	}
	for _, task := range p.Tasks {
		work += task.Duration
	}
	heft, err := workflow.HEFT(t.Context(), p)
	require.NoError(t, err)
	assert.Greater(t, heft.Makespan.Seconds(), 2*work.Seconds()/fastest)
	assert.LessOrEqual(t, solve(t, p, 1).Makespan.Seconds(), work.Seconds()/fastest+1e-6)
}

func TestLongSetUpsGiveBatchesWithoutASearch(t *testing.T) {
	p := workflow.Problem{Nodes: make([]workflow.Node, 4)}
	for j := range p.Nodes {
		for pair := range 64 {
			if pair/8 != pair%8 {
				p.Nodes[j].Setups = append(p.Nodes[j].Setups, workflow.Setup{
					From:     name(pair / 8),
					To:       name(pair % 8),
					Duration: 100 * time.Second,
				})
			}
		}
	}
	for i := range 2000 {
		p.Tasks = append(p.Tasks, workflow.Task{Kind: name(i % 8), Duration: time.Duration(5+i*7%11) * time.Second})
	}
	assert.InEpsilon(t, 2000*10/4+100, solve(t, p, 1).Objective, 0.01, "two kinds on each node")
}

func TestTasksGetOntoANodeBeforeItLeaves(t *testing.T) {
	p := generate(1, 300, 3, 300, transfers)
	p.Nodes[0].Unavailable = []workflow.Period{{Start: 150 * time.Second, End: workflow.Never}}
	for i := range 5 {
		p.Tasks = append(p.Tasks, workflow.Task{
			Name:     name(300 + i),
			Pin:      "n0",
			Duration: time.Second,
			After:    []workflow.Dependency{{Task: name(i)}},
		})
	}
	audit(t, p, solve(t, p, 50))

	// Longest first does not fit these in, so the plan has to come from the user.
	leaving := workflow.Node{Unavailable: []workflow.Period{{Start: 6, End: workflow.Never}}}
	p = workflow.Problem{
		Nodes: []workflow.Node{leaving, leaving},
		Tasks: []workflow.Task{{Duration: 3}, {Duration: 3}, {Duration: 2}, {Duration: 2}, {Duration: 2}},
	}
	plan, err := workflow.Solve(t.Context(), p, nil, metasched.Options{Starts: [][]int{{0, 0, 1, 1, 1}}})
	require.NoError(t, err)
	assert.EqualValues(t, 6, replan(t, p, plan).Makespan)
}
