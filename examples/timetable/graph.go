package main

import (
	"math/rand/v2"
	"slices"
)

const exams, slots = 200, 20

// A graph lists, for each exam, the exams that share a student with it. A vector gives each exam its slot.
type graph [][]int

// randomGraph joins only exams that differ modulo slots, so a timetable without clashes exists.
func randomGraph() graph {
	g, rng := make(graph, exams), rand.New(rand.NewPCG(1, 1))
	for a := range exams {
		for b := range a {
			if a%slots != b%slots && rng.IntN(100) < 50 {
				g[a] = append(g[a], b)
				g[b] = append(g[b], a)
			}
		}
	}
	return g
}

// clashes counts the pairs of exams that share a student and a slot.
func (g graph) clashes(x []int) float64 {
	count := 0
	for exam, others := range g {
		for _, other := range others {
			if x[other] == x[exam] {
				count++
			}
		}
	}
	return float64(count / 2)
}

func slotsInUse(x []int) float64 {
	return float64(len(slices.Compact(slices.Sorted(slices.Values(x)))))
}
