package aco_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
)

const (
	exams     = 80
	examSlots = 4
)

// A conflictGraph lists, for each exam, the exams that share a student with it.
type conflictGraph [exams][]int

// randomConflicts joins only exams that differ modulo examSlots, so a timetable without clashes exists.
func randomConflicts() *conflictGraph {
	rng := rand.New(rand.NewPCG(1, 1))
	var g conflictGraph
	for a := range exams {
		for b := range a {
			if a%examSlots != b%examSlots && rng.IntN(4) == 0 {
				g[a] = append(g[a], b)
				g[b] = append(g[b], a)
			}
		}
	}
	return &g
}

func (g *conflictGraph) clashes(slot []int) float64 {
	count := 0.0
	for exam, others := range g {
		for _, other := range others {
			if other < exam && slot[other] == slot[exam] {
				count++
			}
		}
	}
	return count
}

// An examBuilder is a greedy rule. It takes next the exam with the most slots blocked, and forbids those slots.
type examBuilder struct {
	graph        *conflictGraph
	exam         int // whose turn it is
	done         [exams]bool
	blocked      [exams][examSlots]bool
	blockedCount [exams]int
}

func (b *examBuilder) Reset(*rand.Rand) { *b = examBuilder{graph: b.graph} }

func (b *examBuilder) Next(desirability []float64) int {
	b.exam = slices.Index(b.done[:], false)
	for exam, done := range b.done {
		if !done && b.blockedCount[exam] > b.blockedCount[b.exam] {
			b.exam = exam
		}
	}

	// If all are forbidden, the ant picks one regardless, and Cost counts the clash.
	for slot, blocked := range b.blocked[b.exam] {
		desirability[slot] = 1
		if blocked {
			desirability[slot] = 0
		}
	}
	return b.exam
}

func (b *examBuilder) Choose(slot int) {
	b.done[b.exam] = true
	for _, other := range b.graph[b.exam] {
		if !b.blocked[other][slot] {
			b.blocked[other][slot] = true
			b.blockedCount[other]++
		}
	}
}

// A Builder brings a greedy rule into the search. Here it gives exams their slots, so that no student has two at once.
func Example_builder() {
	g := randomConflicts()
	solve := func(name string, problem metasched.Problem) {
		options := metasched.Options{Evaluations: 1000, Target: new(0.0)}
		result, err := aco.Solver{}.Solve(context.Background(), problem, options)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: free of clashes: %t (%v)\n", name, result.Cost == 0, result.Stop)
	}

	problem := metasched.Problem{Sizes: slices.Repeat([]int{examSlots}, exams), Cost: g.clashes}
	solve("pheromone alone", problem)

	// Every ant gets a builder of its own.
	problem.NewBuilder = func() metasched.Builder { return &examBuilder{graph: g} }
	solve("with a builder", problem)
	// Output:
	// pheromone alone: free of clashes: false (evaluation limit)
	// with a builder: free of clashes: true (target reached)
}
