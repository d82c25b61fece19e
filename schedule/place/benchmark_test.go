package place_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

// live returns 5,000 nodes that hold 100,000 tasks of 1,000 services, and so many new tasks of the first ten services.
func live(fresh int, rules bool) (p place.Problem) {
	rng := rand.New(rand.NewPCG(1, 1))
	for j := range 5000 {
		labels := map[string]string{"zone": fmt.Sprint(j % 3)}
		p.Nodes = append(p.Nodes, place.Node{Name: fmt.Sprint("node-", j), Capacity: size(96, 384), Labels: labels})
	}
	for i := range 100_000 + fresh {
		t := place.Task{
			Name:   fmt.Sprint("task-", i),
			Demand: size(1+rng.Int64N(6), 1+rng.Int64N(24)),
			Labels: map[string]string{"app": fmt.Sprint(i % 10)},
		}
		if i < 100_000 {
			t.Current = p.Nodes[i%5000].Name
			t.Labels["app"] = fmt.Sprint(rng.IntN(1000))
		}
		p.Tasks = append(p.Tasks, t)
	}
	for k := 0; k < 10 && rules; k++ {
		p.Rules = append(p.Rules,
			place.Rule{Kind: place.Apart, Tasks: app(fmt.Sprint(k))},
			place.Rule{Kind: place.Spread, Tasks: app(fmt.Sprint(k)), Key: "zone"},
		)
	}
	return p
}

// racks returns tasks in services of ten, which all have one label in common, and a node for each service.
func racks(tasks int) (p place.Problem, services []place.Selector) {
	rng := rand.New(rand.NewPCG(1, 1))
	for k := range tasks / 10 {
		labels := map[string]string{"env": "prod", "app": fmt.Sprint(k)}
		for range 10 {
			p.Tasks = append(p.Tasks, place.Task{Labels: labels, Demand: size(1+rng.Int64N(8000), 1+rng.Int64N(8000))})
		}
		rack := map[string]string{"rack": fmt.Sprint(k / 20)}
		p.Nodes = append(p.Nodes, place.Node{Labels: rack, Capacity: size(64_000, 64_000)})
		services = append(services, app(fmt.Sprint(k)))
	}
	return p, services
}

func gangsInRacks(tasks int) place.Problem {
	p, services := racks(tasks)
	for _, s := range services {
		p.Rules = append(p.Rules,
			place.Rule{Kind: place.AllOrNothing, Tasks: s},
			place.Rule{Kind: place.Together, Tasks: s, Key: "rack"},
		)
	}
	return p
}

// sharingALabel returns a rule for each service, whose selector also asks for the label that all tasks have.
func sharingALabel(tasks int, sharedFirst bool) place.Problem {
	p, services := racks(tasks)
	for _, s := range services {
		selector := slices.Concat(s, place.Match("env", "prod"))
		if sharedFirst {
			slices.Reverse(selector)
		}
		p.Rules = append(p.Rules, place.Rule{Kind: place.Apart, Tasks: selector})
	}
	return p
}

// BenchmarkGangs places 50,000 tasks with a limit of 100 ms, which the first plan takes longer than.
func BenchmarkGangs(b *testing.B) {
	for _, rules := range []bool{false, true} {
		b.Run(fmt.Sprint("rules=", rules), func(b *testing.B) {
			p := gangsInRacks(50_000)
			if !rules {
				p.Rules = nil
			}
			var plan place.Plan
			for b.Loop() {
				var err error
				plan, err = place.Solve(b.Context(), p, nil,
					metasched.Options{Time: 100 * time.Millisecond, Workers: 2})
				require.NoError(b, err)
				require.Empty(b, plan.Unplaced)
			}
			b.ReportMetric(100*plan.Gap(), "%-gap")
		})
	}
}

// BenchmarkCancel reports how long a call takes with those gangs, if its context has ended already.
func BenchmarkCancel(b *testing.B) {
	p := gangsInRacks(50_000)
	ctx, cancel := context.WithCancel(b.Context())
	cancel()
	for b.Loop() {
		_, err := place.Solve(ctx, p, nil, metasched.Options{})
		require.ErrorIs(b, err, context.Canceled)
	}
}

// BenchmarkOneHost spreads 50,000 tasks that are all on one node, one move at a time.
func BenchmarkOneHost(b *testing.B) {
	p, _ := racks(50_000)
	p.Nodes[0].Name = "n0"
	p.Tasks = on(p.Tasks, 0)
	p.Rules = []place.Rule{{Kind: place.MovingAtMost, Limit: 1}}
	p.Objective.MaxMoves = len(p.Tasks)
	for b.Loop() {
		plan, err := place.Solve(b.Context(), p, nil, metasched.Options{Time: time.Second, Workers: 2})
		require.NoError(b, err)
		require.Empty(b, plan.Violations)
	}
}

// BenchmarkSharedLabel reports all that a call allocates, for 5,000 rules whose selectors share a label.
func BenchmarkSharedLabel(b *testing.B) {
	for _, sharedFirst := range []bool{false, true} {
		b.Run(fmt.Sprint("first=", sharedFirst), func(b *testing.B) {
			p := sharingALabel(50_000, sharedFirst)
			b.ReportAllocs()
			for b.Loop() {
				_, err := place.Solve(b.Context(), p, nil, metasched.Options{Time: time.Second, Workers: 2})
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkLive places 100 new tasks, with no options.
func BenchmarkLive(b *testing.B) {
	for _, rules := range []bool{false, true} {
		b.Run(fmt.Sprint("rules=", rules), func(b *testing.B) {
			p := live(100, rules)
			for b.Loop() {
				require.Empty(b, solve(b, p, 0).Unplaced)
			}
		})
	}
}

// BenchmarkSecond reports what a limit of one second, or of ten for the largest, gives.
func BenchmarkSecond(b *testing.B) {
	consolidation, fresh := live(0, false), live(0, false)
	consolidation.Objective.MaxMoves = 1000
	for i := range fresh.Tasks {
		fresh.Tasks[i].Current = ""
	}
	repair := live(0, true)
	repair.Objective = place.Objective{Balance: true, MaxMoves: 2000}
	for j := range 50 {
		repair.Nodes[j].Drain = true
	}
	repair.Rules = append(repair.Rules, place.Rule{Kind: place.MovingAtMost, Limit: 100})

	for _, c := range []struct {
		name    string
		problem place.Problem
		limit   time.Duration
	}{
		{"1,000 moves", consolidation, time.Second},
		{"repair", repair, time.Second},
		{"every feature", generate(1, 5000, 2000, everything), time.Second},
		{"100,000 new", fresh, 10 * time.Second},
	} {
		b.Run(c.name, func(b *testing.B) {
			var plan place.Plan
			for b.Loop() {
				var err error
				plan, err = place.Solve(b.Context(), c.problem, nil, metasched.Options{Time: c.limit, Workers: 2})
				require.NoError(b, err)
			}
			b.ReportMetric(float64(plan.NodesUsed), "nodes")
			b.ReportMetric(float64(len(plan.Violations)), "violations")
			b.ReportMetric(100*(plan.Objective/plan.Bound-1), "%-above-bound")
		})
	}
}
