package place_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

// distinctTasks returns so many nodes, and 50,000 tasks that each demand up to so much of two resources.
func distinctTasks(most int64, nodes int, node func(j int) place.Node) (p place.Problem) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 50_000 {
		p.Tasks = append(p.Tasks, place.Task{Demand: size(1+rng.Int64N(most), 1+rng.Int64N(most))})
	}
	for j := range nodes {
		p.Nodes = append(p.Nodes, node(j))
	}
	return p
}

func equalNode(int) place.Node { return place.Node{Capacity: size(100_000, 100_000)} }

func nodeOfThreeShapes(j int) place.Node {
	shape := int64(j % 3)
	return place.Node{Capacity: size(80_000+20_000*shape, 120_000-10_000*shape)}
}

func nodeOfThreeCosts(j int) place.Node {
	n := nodeOfThreeShapes(j)
	cost := float64(2 + j%3)
	n.Cost = &cost
	return n
}

func distinctNode(j int) place.Node {
	return place.Node{Capacity: size(95_000+int64(j*7919%10_007), 95_000+int64(j*104_729%9973))}
}

// benchmarkFirstPlan solves a problem with a limit of 100 ms, which the first plan takes longer than.
func benchmarkFirstPlan(b *testing.B, name string, p place.Problem) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		var plan place.Plan
		for b.Loop() {
			var err error
			plan, err = place.Solve(b.Context(), p, nil, metasched.Options{Time: 100 * time.Millisecond, Workers: 2})
			require.NoError(b, err)
		}
		b.ReportMetric(plan.Objective, "objective")
		b.ReportMetric(float64(len(plan.Unplaced)), "unplaced")
	})
}

// BenchmarkOpening opens most of 25,000 nodes.
func BenchmarkOpening(b *testing.B) {
	benchmarkFirstPlan(b, "equal", distinctTasks(70_000, 25_000, equalNode))
	benchmarkFirstPlan(b, "shapes", distinctTasks(70_000, 25_000, nodeOfThreeShapes))
	benchmarkFirstPlan(b, "costs", distinctTasks(70_000, 25_000, nodeOfThreeCosts))
	benchmarkFirstPlan(b, "distinct", distinctTasks(70_000, 25_000, distinctNode))
}

// BenchmarkUnplaced leaves most of the tasks out, and gives their reasons.
func BenchmarkUnplaced(b *testing.B) {
	benchmarkFirstPlan(b, "full", distinctTasks(70_000, 5000, equalNode))
	benchmarkFirstPlan(b, "large", distinctTasks(200_000, 25_000, equalNode))
	benchmarkFirstPlan(b, "distinct", distinctTasks(200_000, 25_000, distinctNode))
}
