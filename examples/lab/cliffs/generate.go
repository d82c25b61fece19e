package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// A generator draws one problem. All its times are whole seconds.
type generator struct {
	workflow.Problem
	*rand.Rand
	size int // about the number of tasks
}

type step struct {
	name  string
	apply func(*generator)
}

var (
	shapes = []step{
		{"independent", (*generator).independent},
		{"job shop", func(g *generator) { g.shop(g.Perm, true) }},
		{"flow shop", func(g *generator) { g.shop(inOrder, true) }},
		{"open shop", func(g *generator) { g.shop(inOrder, false) }},
		{"layers", (*generator).layers},
		{"trees", (*generator).trees},
	}
	objectives = []step{
		{"makespan", func(*generator) {}},
		{"tardiness", (*generator).addDueTimes},
		{"response", func(g *generator) { g.Objective.Response = 1 }},
	}
	features = []step{
		{"capacities", (*generator).addCapacities},
		{"set-ups", (*generator).addSetups},
		{"calendars", (*generator).addCalendars},
		{"transfers", (*generator).addTransfers},
	}
)

// generate returns a problem of 40 to 320 tasks, and what it is. Each feature is in two problems of five.
func generate(number int) (workflow.Problem, string) {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(number), 0))}
	g.size = 40 << g.IntN(4)
	steps := []step{shapes[number%len(shapes)], objectives[number/len(shapes)%len(objectives)]}
	for _, feature := range features {
		if g.IntN(5) < 2 {
			steps = append(steps, feature)
		}
	}
	var names []string
	for _, s := range steps {
		s.apply(g)
		names = append(names, s.name)
	}
	return g.Problem, fmt.Sprintf("%d on %d: %s", len(g.Tasks), len(g.Nodes), strings.Join(names, ", "))
}

func (g *generator) seconds(least, most int) time.Duration {
	return time.Duration(least+g.IntN(most-least+1)) * time.Second
}

func (g *generator) addNodes(count int) {
	for j := range count {
		g.Nodes = append(g.Nodes, workflow.Node{Name: strconv.Itoa(j)})
	}
}

func (g *generator) addTask(t workflow.Task, parents ...int) {
	t.Name = strconv.Itoa(len(g.Tasks))
	for _, parent := range parents {
		t.After = append(t.After, workflow.Dependency{Task: strconv.Itoa(parent)})
	}
	g.Tasks = append(g.Tasks, t)
}

// anywhere returns a task that every node can run, in up to twice its least time.
func (g *generator) anywhere() workflow.Task {
	var t workflow.Task
	least := 5 + g.IntN(60)
	for range g.Nodes {
		t.Times = append(t.Times, g.seconds(least, 2*least))
	}
	return t
}

func (g *generator) independent() {
	g.addNodes(1 + g.IntN(8))
	for range g.size {
		g.addTask(g.anywhere())
	}
}

func inOrder(count int) []int {
	route := make([]int, count)
	for k := range route {
		route[k] = k
	}
	return route
}

// shop has jobs that visit every node. The tasks of one that keeps no order exclude each other by a resource.
func (g *generator) shop(route func(int) []int, keepsOrder bool) {
	nodes := 4 + g.IntN(7)
	if !keepsOrder { // only a square one is hard
		nodes = int(math.Sqrt(float64(g.size)))
		g.size = nodes * nodes
	}
	g.addNodes(nodes)
	g.Shared = map[string]int64{}
	for job := range g.size / len(g.Nodes) {
		for k, j := range route(len(g.Nodes)) {
			t := workflow.Task{Pin: strconv.Itoa(j), Duration: g.seconds(1, 99)}
			switch {
			case !keepsOrder:
				g.Shared[fmt.Sprint("job", job)] = 1
				t.Demand = map[string]int64{fmt.Sprint("job", job): 1}
				g.addTask(t)
			case k == 0:
				g.addTask(t)
			default:
				g.addTask(t, len(g.Tasks)-1)
			}
		}
	}
}

func (g *generator) layers() {
	g.addNodes(3 + g.IntN(6))
	width := len(g.Nodes) + g.IntN(2*len(g.Nodes))
	for i := range g.size {
		var parents []int
		if i >= width {
			for _, k := range g.Perm(width)[:1+g.IntN(3)] {
				parents = append(parents, (i/width-1)*width+k)
			}
		}
		g.addTask(g.anywhere(), parents...)
	}
}

// trees has assemblies of seven tasks, each of which waits for two.
func (g *generator) trees() {
	g.addNodes(3 + g.IntN(6))
	for first := 0; first < g.size; first += 7 {
		for range 4 {
			g.addTask(g.anywhere())
		}
		for k := range 3 {
			g.addTask(g.anywhere(), first+2*k, first+2*k+1)
		}
	}
}

// horizon is about the makespan.
func (g *generator) horizon() int { return 55 * len(g.Tasks) / len(g.Nodes) }

// addDueTimes makes due the tasks that no other waits for.
func (g *generator) addDueTimes() {
	awaited := map[string]bool{}
	for _, t := range g.Tasks {
		for _, d := range t.After {
			awaited[d.Task] = true
		}
	}
	for i := range g.Tasks {
		if t := &g.Tasks[i]; !awaited[t.Name] {
			t.Due = new(g.seconds(g.horizon()/5, g.horizon()*4/5))
			t.DueWeight = float64(1 + g.IntN(5))
		}
	}
}

// addCapacities gives a third of the tasks a need of a shared crew. Half the time, nodes also get slots and memory.
func (g *generator) addCapacities() {
	if g.Shared == nil {
		g.Shared = map[string]int64{}
	}
	g.Shared["crew"] = int64(max(len(g.Nodes)*2/3, 3))
	withMemory := g.IntN(2) == 0
	for i := range g.Tasks {
		t := &g.Tasks[i]
		if t.Demand == nil {
			t.Demand = map[string]int64{}
		}
		if g.IntN(3) == 0 {
			t.Demand["crew"] = 1 + g.Int64N(3)
		}
		if withMemory {
			t.Demand["memory"] = 1 + g.Int64N(8)
		}
	}
	for j := 0; withMemory && j < len(g.Nodes); j++ {
		g.Nodes[j].Slots = 3
		g.Nodes[j].Capacity = map[string]int64{"memory": 10}
	}
}

// addSetups leaves out the nodes of several slots, for which cpsat.py has no model of them.
func (g *generator) addSetups() {
	kinds, longest := 3+g.IntN(10), 20<<g.IntN(4)
	for i := range g.Tasks {
		g.Tasks[i].Kind = strconv.Itoa(g.IntN(kinds))
	}
	var setups []workflow.Setup
	for from := range kinds {
		for to := range kinds {
			if from != to {
				setup := workflow.Setup{From: strconv.Itoa(from), To: strconv.Itoa(to)}
				setup.Duration = g.seconds(longest/4, longest)
				setups = append(setups, setup)
			}
		}
	}
	for j := range g.Nodes {
		if g.Nodes[j].Slots <= 1 {
			g.Nodes[j].Setups = setups
		}
	}
}

func (g *generator) addCalendars() {
	for j := range g.Nodes {
		for start := g.seconds(150, 400); start.Seconds() < float64(2*g.horizon()); start += g.seconds(250, 500) {
			period := workflow.Period{Start: start, End: start + g.seconds(20, 100)}
			g.Nodes[j].Unavailable = append(g.Nodes[j].Unavailable, period)
		}
	}
}

func (g *generator) addTransfers() {
	for j := range g.Nodes {
		g.Nodes[j].Bandwidth = 1
	}
	most := int64(20 << g.IntN(4))
	for _, t := range g.Tasks {
		for k := range t.After {
			t.After[k].Bytes = g.Int64N(most)
		}
	}
}
