// Colouring gives exams four time slots, so that no student has two at once, with an ant
// colony. It shows how a Builder brings a greedy rule into the search.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
)

const exams, slots = 80, 4

// A graph lists, for each exam, the exams that share a student with it.
type graph [exams][]int

func main() {
	g := randomGraph()
	problem := metasched.Problem{Sizes: slices.Repeat([]int{slots}, exams), Cost: g.clashes}
	options := metasched.Options{Evaluations: 1000, Target: new(0.0)}

	for _, name := range []string{"pheromone alone", "with a builder"} {
		result, err := aco.Solver{}.Solve(context.Background(), problem, options)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: free of clashes: %t (%v)\n", name, result.Cost == 0, result.Stop)

		// Every ant gets a builder of its own.
		problem.NewBuilder = func() metasched.Builder { return &builder{graph: g} }
	}
}

func (g *graph) clashes(slot []int) float64 {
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

// A builder takes next the exam with the fewest slots left, and forbids the others.
type builder struct {
	graph   *graph
	done    [exams]bool
	blocked [exams][slots]bool
	left    [exams]int
	exam    int
}

func (b *builder) Reset(*rand.Rand) {
	*b = builder{graph: b.graph}
	for exam := range b.left {
		b.left[exam] = slots
	}
}

func (b *builder) Next(desirability []float64) int {
	b.exam = slices.Index(b.done[:], false)
	for exam, done := range b.done {
		if !done && b.left[exam] < b.left[b.exam] {
			b.exam = exam
		}
	}
	// If all are forbidden the ant picks one regardless, and Cost counts the clash.
	for slot, blocked := range b.blocked[b.exam] {
		if desirability[slot] = 1; blocked {
			desirability[slot] = 0
		}
	}
	return b.exam
}

func (b *builder) Choose(slot int) {
	b.done[b.exam] = true
	for _, other := range b.graph[b.exam] {
		if !b.blocked[other][slot] {
			b.blocked[other][slot] = true
			b.left[other]--
		}
	}
}

// randomGraph joins only exams that differ modulo slots, so a timetable exists.
func randomGraph() *graph {
	g, rng := new(graph), rand.New(rand.NewPCG(1, 1))
	for a := range exams {
		for b := range a {
			if a%slots != b%slots && rng.IntN(4) == 0 {
				g[a], g[b] = append(g[a], b), append(g[b], a)
			}
		}
	}
	return g
}
