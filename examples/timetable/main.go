// Timetable gives exams their time slots, so that no student has two at once. It solves that one problem again and
// again with the same solver and the same budget, and each time tells the solver a little more. Read the files in
// the order of the steps: repair.go, walker.go and tabu.go.
package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/sa"
)

// A step adds one thing to the problem.
type step struct {
	name string
	add  func(p *metasched.Problem)
}

func steps(g graph) []step {
	return []step{
		{"only a cost", func(*metasched.Problem) {}},
		{"a Repair", func(p *metasched.Problem) { p.Repair = g.repair }},
		{"a Walker", func(p *metasched.Problem) { p.NewWalker = g.newWalker }},
		{"a local search", func(p *metasched.Problem) { p.NewLocalSearch = g.newTabuSearch }},

		// Slot 3 of one timetable has nothing to do with slot 3 of another. This crossover knows that.
		{"a crossover", func(p *metasched.Problem) {
			p.Crossover = ga.Groups
			p.Distance = ga.GroupDistance
		}},
	}
}

func main() {
	g := randomGraph()

	// Beware of a flat cost. Hardly any change of one exam alters the number of slots in use, so it gives a search
	// nothing to follow.
	flat := metasched.Problem{Sizes: slices.Repeat([]int{exams}, exams), Cost: slotsInUse, Violation: g.clashes}
	fmt.Printf("counting slots ends with %.0f, though %d are enough\n", meanCost(flat), slots)

	// So fix the number of slots, and count the clashes, which most changes do alter. To find the fewest slots,
	// solve again with one less for as long as no clash is left.
	problem := metasched.Problem{Sizes: slices.Repeat([]int{slots}, exams), Cost: g.clashes}
	for _, step := range steps(g) {
		step.add(&problem)
		fmt.Printf("with %-14s %5.1f clashes\n", step.name, meanCost(problem))
	}

	// A walker's figures are easy to get wrong. This compares them with Cost.
	if err := sa.CheckWalker(problem, 1, 1000); err != nil {
		log.Fatal(err)
	}
}

// meanCost takes several seeds, since one run says little.
func meanCost(problem metasched.Problem) (mean float64) {
	const seeds = 4
	for seed := range uint64(seeds) {
		options := metasched.Options{Seed: seed, Evaluations: 4000, Workers: 2}
		result, err := ga.Solver{}.Solve(context.Background(), problem, options)
		if err != nil {
			log.Fatal(err)
		}
		mean += result.Cost / seeds
	}
	return mean
}
