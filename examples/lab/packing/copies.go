package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/place"
)

// A repetition describes many copies of few sizes of task. Each of some ways to cut a node up exactly is repeated up to
// 100 times, so the optimum is the number of the nodes that were cut.
type repetition struct {
	cuts      int // the different ways
	pieces    int // the tasks of each
	resources int
	apart     bool // whether the copies of a size keep to different nodes
}

var repetitions = map[string]repetition{
	"threes":   {cuts: 20, pieces: 3, resources: 1},
	"threes-2": {cuts: 20, pieces: 3, resources: 2},

	// The search was not tuned on these.
	"fives-3":  {cuts: 12, pieces: 5, resources: 3},
	"replicas": {cuts: 30, pieces: 4, resources: 2, apart: true},
}

const nodeSize = 1000

// repeat returns a problem and its optimum.
func (r repetition) repeat(seed uint64) (p place.Problem, optimum float64) {
	rng := rand.New(rand.NewPCG(seed, 28))
	capacity := map[string]int64{}
	nodes := 0
	for range r.cuts {
		tasks := make([]place.Task, r.pieces)
		for k := range tasks {
			tasks[k].Demand = map[string]int64{}
		}
		for resource := range r.resources {
			name := fmt.Sprint(resource)
			capacity[name] = nodeSize
			for k, amount := range r.cut(rng) {
				tasks[k].Demand[name] = amount
			}
		}

		copies := 1 + rng.IntN(100)
		for _, t := range tasks {
			if r.apart {
				name := fmt.Sprint(len(p.Tasks))
				t.Labels = map[string]string{"app": name}
				p.Rules = append(p.Rules, place.Rule{Kind: place.Apart, Tasks: place.Match("app", name)})
			}
			p.Tasks = append(p.Tasks, slices.Repeat([]place.Task{t}, copies)...)
		}
		nodes += copies
	}
	p.Nodes = slices.Repeat([]place.Node{{Capacity: capacity}}, 2*nodes)
	return p, float64(nodes)
}

// cut returns amounts that sum to a node, each of them too large for one more to fit.
func (r repetition) cut(rng *rand.Rand) []int64 {
	least := int64(nodeSize/(r.pieces+1) + 1)
	spare := nodeSize - least*int64(r.pieces)
	marks := []int64{0, spare}
	for range r.pieces - 1 {
		marks = append(marks, rng.Int64N(spare+1))
	}
	slices.Sort(marks)

	amounts := make([]int64, r.pieces)
	for k := range amounts {
		amounts[k] = least + marks[k+1] - marks[k]
	}
	return amounts
}
