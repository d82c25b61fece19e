package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
	"github.com/metasched/metasched/schedule/workflow/instance"
)

// shapes holds the generators of graphs. The runner was tuned on the first two alone.
var shapes = map[string]func(seed uint64, tasks int) workflow.Problem{
	"builds":   func(seed uint64, tasks int) workflow.Problem { return build(seed, tasks, 0) },
	"affinity": func(seed uint64, tasks int) workflow.Problem { return build(seed, tasks, 0.5) },
	"stages":   stages,
	"deep":     deep,
	"equal":    equal,
}

func workers(speeds ...float64) []workflow.Node {
	var nodes []workflow.Node
	for j, speed := range speeds {
		nodes = append(nodes, workflow.Node{Name: fmt.Sprint("w", j), Speed: speed})
	}
	return nodes
}

// newTask returns a task whose time is log-normal, with a median of a minute.
func newTask(rng *rand.Rand, i int, sigma float64) workflow.Task {
	return workflow.Task{Name: taskName(i), Duration: time.Duration(60e9 * math.Exp(sigma*rng.NormFloat64()))}
}

func taskName(i int) string { return fmt.Sprint("t", i) }

func addParent(t *workflow.Task, parent int, bytes int64) {
	name := taskName(parent)
	if !slices.ContainsFunc(t.After, func(d workflow.Dependency) bool { return d.Task == name }) {
		t.After = append(t.After, workflow.Dependency{Task: name, Bytes: bytes})
	}
}

// build returns a graph in which each task but the first six waits for up to three earlier ones, on eight workers.
// With an affinity above 0, each task's time on each worker has a log-normal factor of its own.
func build(seed uint64, tasks int, affinity float64) workflow.Problem {
	const roots = 6
	rng := rand.New(rand.NewPCG(seed, 1))
	p := workflow.Problem{Nodes: workers(1, 1, 1, 1, 1.5, 1.5, 2, 3)}
	for i := range tasks {
		t := newTask(rng, i, 0.9)
		parents := 1 + rng.IntN(3)
		for k := 0; k < parents && i >= roots; k++ {
			addParent(&t, rng.IntN(i), 0)
		}
		if affinity > 0 {
			for _, n := range p.Nodes {
				factor := math.Exp(affinity * rng.NormFloat64())
				t.Times = append(t.Times, time.Duration(float64(t.Duration)/n.Speed*factor))
			}
			t.Duration = 0
		}
		p.Tasks = append(p.Tasks, t)
	}
	return p
}

// equal is build on workers of one speed, where a list has no choice of node to get wrong.
func equal(seed uint64, tasks int) workflow.Problem {
	p := build(seed, tasks, 0)
	p.Nodes = workers(1, 1, 1, 1, 1, 1, 1, 1)
	return p
}

// stages returns a graph that forks and joins again and again, with data to pass, on three nodes of 3 slots.
func stages(seed uint64, tasks int) workflow.Problem {
	rng := rand.New(rand.NewPCG(seed, 2))
	p := workflow.Problem{Nodes: workers(1, 1.5, 2)}
	for j := range p.Nodes {
		p.Nodes[j].Slots = 3
		p.Nodes[j].Bandwidth = 1e7
	}

	fork := 0
	width := 0
	for i := range tasks {
		t := newTask(rng, i, 0.5)
		if i > fork+width || i == 0 {
			for parent := fork + 1; parent < i; parent++ {
				addParent(&t, parent, rng.Int64N(2e8))
			}
			fork = i
			width = 8 + rng.IntN(20)
		} else {
			addParent(&t, fork, rng.Int64N(2e8))
		}
		p.Tasks = append(p.Tasks, t)
	}
	return p
}

// deep returns a graph in which each task waits for up to two of the 15 before it, so that few are ready at once.
func deep(seed uint64, tasks int) workflow.Problem {
	rng := rand.New(rand.NewPCG(seed, 3))
	p := workflow.Problem{Nodes: workers(1, 1, 1, 2, 2, 4)}
	for i := range tasks {
		t := newTask(rng, i, 0.7)
		for range min(i, 2) {
			addParent(&t, i-1-rng.IntN(min(i, 15)), 0)
		}
		p.Tasks = append(p.Tasks, t)
	}
	return p
}

// readFiles reads problems, gives them nodes if they have none, and names their nodes. A recorded time of 0 is a
// rounding, so it becomes 10 ms.
func readFiles(paths []string) ([]workflow.Problem, error) {
	var problems []workflow.Problem
	for _, path := range paths {
		p, err := instance.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if len(p.Shared) > 0 || len(p.Budgets) > 0 {
			return nil, fmt.Errorf("%s: the list knows of no resources, want a workflow or a shop", path)
		}
		if len(p.Nodes) == 0 {
			for _, speed := range []float64{1, 1.5, 2, 3} {
				p.Nodes = append(p.Nodes, workflow.Node{Speed: speed, Slots: 4, Bandwidth: 12.5e6})
			}
		}
		for j := range p.Nodes {
			if p.Nodes[j].Name == "" {
				p.Nodes[j].Name = fmt.Sprint("n", j)
			}
		}
		for i := range p.Tasks {
			if t := &p.Tasks[i]; len(t.Times) == 0 {
				t.Duration = max(t.Duration, 10*time.Millisecond)
			}
		}
		problems = append(problems, p)
	}
	return problems, nil
}
