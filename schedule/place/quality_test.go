package place_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/schedule/place"
)

// triplets returns tasks that are cut from so many full nodes, three from each, and three times as many nodes. Task i
// is from node i/3.
func triplets(seed uint64, optimum int) place.Problem {
	rng := rand.New(rand.NewPCG(seed, 1))
	p := place.Problem{Nodes: zoned(3*optimum, 4, 0)}
	for j := range p.Nodes {
		p.Nodes[j].Capacity = size(100, 100)
	}
	for range optimum {
		a, b := size(25+rng.Int64N(20), 25+rng.Int64N(20)), size(25+rng.Int64N(10), 25+rng.Int64N(10))
		rest := size(100-a["cpu"]-b["cpu"], 100-a["memory"]-b["memory"])
		for _, demand := range []map[string]int64{a, b, rest} {
			p.Tasks = append(p.Tasks, place.Task{Demand: demand, Labels: map[string]string{}})
		}
	}
	return p
}

// addPlantedRule adds rules of one sort, each for the tasks that have one name. The plan that the tasks were cut from
// must keep them.
func addPlantedRule(p *place.Problem, rule place.Rule, name func(task, node int) int) {
	key := fmt.Sprint("rule ", len(p.Rules))
	var values []string
	for i := range p.Tasks {
		value := fmt.Sprint(name(i, i/3))
		p.Tasks[i].Labels[key] = value
		if !slices.Contains(values, value) {
			values = append(values, value)
			rule.Tasks = place.Match(key, value)
			p.Rules = append(p.Rules, rule)
		}
	}
}

// plantedFeatures each change triplets in a way that leaves their optimum as it is.
var plantedFeatures = map[string]func(p *place.Problem){
	"nothing":      func(*place.Problem) {},
	"an idle rule": func(p *place.Problem) { p.Rules = append(p.Rules, place.Rule{Kind: place.Spread, MaxSkew: 1000}) },
	"apart": func(p *place.Problem) {
		addPlantedRule(p, place.Rule{Kind: place.Apart}, func(task, _ int) int { return task % 12 })
	},
	"soft spreads": func(p *place.Problem) {
		rule := place.Rule{Kind: place.Spread, Key: "zone", Weight: 1}
		addPlantedRule(p, rule, func(task, node int) int { return task%3 + 3*(node/20) })
	},
	"at most": func(p *place.Problem) {
		addPlantedRule(p, place.Rule{Kind: place.AtMost, Limit: 2}, func(task, _ int) int { return task % 2 })
	},
	"gangs in a zone": func(p *place.Problem) {
		name := func(task, node int) int { return task%3 + 3*(node%20) }
		addPlantedRule(p, place.Rule{Kind: place.AllOrNothing}, name)
		addPlantedRule(p, place.Rule{Kind: place.Together, Key: "zone"}, name)
	},
	"cards": func(p *place.Problem) {
		for i := range p.Tasks {
			p.Tasks[i].Devices = place.DeviceDemand{Count: 1, Share: []int{700, 600, 400}[i%3]}
		}
		for j := range p.Nodes {
			p.Nodes[j].Devices = make([]place.Device, 2)
		}
	},
	"ages": func(p *place.Problem) {
		for i := range p.Tasks {
			p.Tasks[i].Age = time.Duration(i%3) * time.Hour
		}
	},
	"daemons": func(p *place.Problem) {
		for j := range p.Nodes {
			p.Nodes[j].Capacity["cpu"]++
			p.Tasks = append(p.Tasks, place.Task{Demand: cpu(1), Daemon: true, Current: p.Nodes[j].Name})
		}
	},
}

// startRunning puts the tasks where a plan for balance has them, drains some nodes, and limits the waves.
func startRunning(t *testing.T, p *place.Problem) {
	t.Helper()
	p.Objective.Balance = true
	plan, err := place.BestFit(t.Context(), *p)
	require.NoError(t, err)
	for i, j := range plan.Assignment {
		if j >= 0 {
			p.Tasks[i].Current = p.Nodes[j].Name
			p.Tasks[i].CurrentDevices = plan.Devices[i]
			p.Tasks[i].MoveSize = int64(i % 7)
		}
	}
	for j := range 8 {
		p.Nodes[len(p.Nodes)-1-j].Drain = true
	}
	p.Objective = place.Objective{MaxMoves: len(p.Tasks)}
	p.Rules = append(p.Rules, place.Rule{Kind: place.MovingAtMost, Limit: 10})
}

func TestEachFeatureLeavesAPlantedOptimumInReach(t *testing.T) {
	const optimum = 40
	for name, add := range plantedFeatures {
		t.Run(name, func(t *testing.T) {
			p := triplets(1, optimum)
			add(&p)
			plan := solve(t, p, 6000)
			audit(t, p, plan)
			assert.EqualValues(t, optimum, plan.Bound)
			assert.LessOrEqual(t, plan.NodesUsed, optimum+1)
			assert.Zero(t, len(plan.Unplaced)+len(plan.Unmet))
		})
	}
}

func TestAllFeaturesTogetherLeaveAPlantedOptimumInReach(t *testing.T) {
	longtest.Only(t)
	const optimum = 40
	for _, running := range []bool{false, true} {
		p := triplets(2, optimum)
		for _, name := range []string{"an idle rule", "apart", "soft spreads", "at most", "gangs in a zone", "cards", "ages", "daemons"} {
			plantedFeatures[name](&p)
		}
		if running {
			startRunning(t, &p)
		}
		plan := solve(t, p, 50_000)
		audit(t, p, plan)
		assert.LessOrEqual(t, plan.NodesUsed, optimum+2, "running: %t", running)
		assert.Zero(t, len(plan.Unplaced)+len(plan.Violations), "running: %t", running)
	}
}

func TestManyCopiesOfFewSizesNeedNoSearch(t *testing.T) {
	for _, running := range []bool{false, true} {
		cut := triplets(3, 12)
		const copies, optimum = 50, 50 * 12
		p := place.Problem{Nodes: zoned(2*optimum, 1, 0), Tasks: slices.Repeat(cut.Tasks, copies)}
		for j := range p.Nodes {
			p.Nodes[j].Capacity = size(100, 100)
		}
		if running {
			startRunning(t, &p)
		}
		assert.LessOrEqual(t, solve(t, p, 1).NodesUsed, optimum*101/100, "running: %t", running)
	}
}

func TestTheBoundCountsRulesAndSelectors(t *testing.T) {
	for name, c := range map[string]struct {
		change func(p *place.Problem)
		want   float64
	}{
		"apart":   {func(p *place.Problem) { p.Rules = []place.Rule{{Kind: place.Apart}} }, 6},
		"at most": {func(p *place.Problem) { p.Rules = []place.Rule{{Kind: place.AtMost, Limit: 4}} }, 2},
		"spread":  {func(p *place.Problem) { p.Rules = []place.Rule{{Kind: place.Spread, Key: "zone"}} }, 3},
		"soft":    {func(p *place.Problem) { p.Rules = []place.Rule{{Kind: place.Apart, Key: "zone", Weight: 1}} }, 3},
		"pins": {func(p *place.Problem) {
			p.Tasks[0].Pin = "n0"
			p.Tasks[1].Pin = "n1"
		}, 2},
		"selectors": {func(p *place.Problem) {
			for i := range p.Tasks {
				p.Tasks[i].Selector = place.Match("zone", fmt.Sprint(i%3))
			}
		}, 3},
		"a dear card": {func(p *place.Problem) {
			p.Tasks[0].Devices.Count = 1
			p.Nodes[4].Devices = make([]place.Device, 8)
			p.Nodes[4].Cost = new(3.0)
			p.Rules = []place.Rule{{Kind: place.Spread, Key: "zone"}}
		}, 5},
	} {
		p := place.Problem{Nodes: zoned(9, 3, 100), Tasks: replicas("a", 6, 1)}
		c.change(&p)
		plan := solveAndAudit(t, p)
		assert.Equal(t, c.want, plan.Bound, name)
		assert.Zero(t, plan.Gap(), name)
	}
}

func TestRulesThatShareALabelTakeMemoryInProportion(t *testing.T) {
	allocated := func(sharedFirst bool) uint64 {
		p, services := racks(5000)
		for _, s := range services {
			selector := slices.Concat(s, place.Match("env", "prod"))
			if sharedFirst {
				slices.Reverse(selector)
			}
			p.Rules = append(p.Rules, place.Rule{Kind: place.Apart, Tasks: selector})
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		require.NoError(t, p.Validate())
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	assert.Less(t, allocated(true), 2*allocated(false))
}

func TestACancelledCallCutsItsFirstPlanShort(t *testing.T) {
	p := gangsInRacks(20_000)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	plan, err := place.Solve(ctx, p, nil, metasched.Options{})
	require.ErrorIs(t, err, context.Canceled)
	require.Greater(t, len(plan.Unplaced), len(p.Tasks)/2)
	assert.True(t, plan.Unplaced[len(plan.Unplaced)-1].Interrupted)
	_, err = place.Evaluate(ctx, p, plan.Assignment, plan.Devices)
	assert.ErrorIs(t, err, context.Canceled, "and not for a broken constraint")

	plan, err = place.Solve(ctx, gangsInRacks(1000), nil, metasched.Options{})
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, plan.Unplaced, "a small problem still gets a whole plan")
}
