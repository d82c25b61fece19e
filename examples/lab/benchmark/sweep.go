package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule"
)

// The sweep crosses every structure with every spread and every number of tasks for a node, to
// find the shapes on which a solver is much worse than on its neighbours.
const sweepName = "sweep"

// A structure says which of a task's times are sorted, so that tasks agree on those nodes' order.
type structure struct {
	name                 string
	everyTask, everyNode int // one in so many; 0 for none
}

// A spread draws the amount of a task's work, and the factor by which a node multiplies it.
type spread struct {
	name         string
	work, factor func(*rand.Rand) float64
	forbidden    float64 // the share of the pairs
}

func structures() []structure {
	return []structure{{"consistent", 1, 1}, {"semi-rows", 2, 1}, {"semi-columns", 1, 2}, {"inconsistent", 0, 0}}
}

func spreads() []spread {
	uniform := func(low, high float64) func(*rand.Rand) float64 {
		return func(rng *rand.Rand) float64 { return low + (high-low)*rng.Float64() }
	}
	logNormal := func(median, sigma float64) func(*rand.Rand) float64 {
		return func(rng *rand.Rand) float64 { return median * math.Exp(sigma*rng.NormFloat64()) }
	}
	giants := func(rng *rand.Rand) float64 {
		if rng.IntN(50) == 0 {
			return 300 + 700*rng.Float64()
		}
		return 1 + 99*rng.Float64()
	}
	return []spread{
		{name: "near-zero", work: uniform(0, 10), factor: uniform(0, 1000)},
		{name: "wide", work: uniform(1, 1), factor: uniform(1, 100)},
		{name: "narrow", work: uniform(1, 1), factor: uniform(100, 120)},
		{name: "heavy-tail", work: logNormal(10, 1), factor: logNormal(10, 1)},
		{name: "giants", work: giants, factor: uniform(1, 10)},
		{name: "forbidden", work: uniform(1, 100), factor: uniform(1, 100), forbidden: 0.6},
	}
}

// sweep returns 120 instances for each draw. The number of nodes, from 8 to 256, and whether
// times are whole take turns, within a draw and from one to the next.
func sweep(seed uint64, draws int) []instance {
	const mostTasks = 4096
	var instances []instance
	for draw := seed; draw < seed+uint64(draws); draw++ {
		for a, st := range structures() {
			for b, sp := range spreads() {
				for c, perNode := range []int{2, 5, 10, 20, 100} {
					counts := slices.DeleteFunc([]int{8, 16, 32, 64, 128, 256}, func(nodes int) bool { return nodes*perNode > mostTasks })
					turn := int(draw%60) + b + 2*c
					nodes, whole := counts[(turn+5*a/2)%len(counts)], (turn/2+a)%2 == 0
					s, numbers := size{nodes * perNode, nodes}, map[bool]string{true: "whole", false: "real"}[whole]
					instances = append(instances, instance{
						set:     fmt.Sprintf("%s/%d", sweepName, perNode),
						name:    fmt.Sprintf("%s/%s-%s-%s-%dx%d-%d", sweepName, st.name, sp.name, numbers, s.tasks, s.nodes, draw),
						perNode: perNode,
						load: func() (schedule.Problem, error) {
							rng := rand.New(rand.NewPCG(draw, uint64(100*a+10*b+c)))
							return schedule.FromMatrix(sp.matrix(rng, st, s, whole), time.Second)
						},
					})
				}
			}
		}
	}
	return instances
}

func (sp spread) matrix(rng *rand.Rand, st structure, s size, whole bool) [][]float64 {
	matrix := make([][]float64, s.tasks)
	for i := range matrix {
		row, work := make([]float64, s.nodes), sp.work(rng)
		for j := range row {
			if row[j] = work * sp.factor(rng); whole {
				row[j] = math.Ceil(row[j])
			}
		}
		if st.everyTask > 0 && i%st.everyTask == 0 {
			sortEvery(st.everyNode, row)
		}
		allowed := rng.IntN(s.nodes)
		for j := range row {
			if rng.Float64() < sp.forbidden && j != allowed {
				row[j] = math.Inf(1)
			}
		}
		matrix[i] = row
	}
	return matrix
}

// sortEvery sorts the values whose index is a multiple of step among themselves.
func sortEvery(step int, values []float64) {
	var picked []float64
	for j := 0; j < len(values); j += step {
		picked = append(picked, values[j])
	}
	slices.Sort(picked)
	for k, value := range picked {
		values[k*step] = value
	}
}
