package place_test

import (
	"fmt"
	"math/rand/v2"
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
		p.Nodes = append(p.Nodes, place.Node{Name: fmt.Sprint("node-", j), Capacity: size(96, 384), Labels: map[string]string{"zone": fmt.Sprint(j % 3)}})
	}
	for i := range 100_000 + fresh {
		t := place.Task{Name: fmt.Sprint("task-", i), Demand: size(1+rng.Int64N(6), 1+rng.Int64N(24)), Labels: map[string]string{"app": fmt.Sprint(i % 10)}}
		if i < 100_000 {
			t.Current, t.Labels["app"] = p.Nodes[i%5000].Name, fmt.Sprint(rng.IntN(1000))
		}
		p.Tasks = append(p.Tasks, t)
	}
	for k := 0; k < 10 && rules; k++ {
		p.Rules = append(p.Rules, place.Rule{Kind: place.Apart, Tasks: app(fmt.Sprint(k))}, place.Rule{Kind: place.Spread, Tasks: app(fmt.Sprint(k)), Key: "zone"})
	}
	return p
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
	for _, c := range []struct {
		name    string
		problem place.Problem
		limit   time.Duration
	}{
		{"1,000 moves", consolidation, time.Second},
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
			b.ReportMetric(100*plan.Gap(), "%-gap")
		})
	}
}
