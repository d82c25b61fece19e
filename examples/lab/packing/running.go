package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/place"
)

// A fleet describes a running cluster with nodes of several prices, in which any task may move for nothing.
type fleet struct {
	nodes  int
	types  []nodeType
	load   float64 // the share of the processors of all nodes that the tasks take
	sizes  int     // the different sizes of task; 0 for one for each service
	most   int64   // thousandths of a core for a task
	rules  bool    // whether services keep apart by node, and spread over zones
	packed bool    // whether the tasks begin packed on the largest nodes, and not spread over all
	priced bool    // whether they begin packed on the cheapest nodes instead
}

type nodeType struct {
	cores, memory int64
	price         float64
}

var (
	threeTypes = []nodeType{{8, 32, 0.34}, {16, 64, 0.77}, {64, 256, 3.6}}
	fiveTypes  = []nodeType{{16, 32, 0.68}, {16, 128, 1.0}, {32, 128, 1.3}, {48, 192, 2.4}, {96, 384, 4.1}}
)

var fleets = map[string]fleet{
	"spread": {nodes: 200, types: threeTypes, load: 0.3, most: 4000},
	"packed": {nodes: 300, types: threeTypes, load: 0.2, most: 4000, sizes: 8, packed: true},
	"ruled":  {nodes: 150, types: fiveTypes, load: 0.4, most: 8000, rules: true},
	"tight":  {nodes: 300, types: fiveTypes, load: 0.6, most: 14000, rules: true, packed: true, priced: true},

	// The search was not tuned on these.
	"busy":  {nodes: 120, types: fiveTypes, load: 0.7, most: 14000},
	"fleet": {nodes: 1000, types: fiveTypes, load: 0.3, most: 8000, rules: true, packed: true},
}

// start returns a problem whose tasks are all new, and the same problem with the tasks running.
func (f fleet) start(seed uint64) (fresh, running place.Problem, err error) {
	rng := rand.New(rand.NewPCG(seed, 28))
	cpu := 0.0
	for j := range f.nodes {
		t := f.types[rng.IntN(len(f.types))]
		fresh.Nodes = append(fresh.Nodes, place.Node{
			Name:     fmt.Sprint("node-", j),
			Capacity: resources(1000*t.cores, 1000*t.memory),
			Labels:   map[string]string{"zone": fmt.Sprint(j % zones)},
			Cost:     new(t.price),
		})
		cpu += float64(1000 * t.cores)
	}
	f.addServices(&fresh, f.load*cpu, rng)

	// The tasks begin where a greedy scheduler would have put them.
	earlier := fresh
	earlier.Objective.Balance = !f.packed
	earlier.Nodes = slices.Clone(fresh.Nodes)
	for j := 0; j < len(earlier.Nodes) && !f.priced; j++ {
		earlier.Nodes[j].Cost = nil
	}
	plan, err := place.BestFit(context.Background(), earlier)
	if err != nil {
		return fresh, running, err
	}

	running = fresh
	running.Tasks = slices.Clone(fresh.Tasks)
	running.Objective.MaxMoves = len(running.Tasks)
	for i, j := range plan.Assignment {
		if j >= 0 {
			running.Tasks[i].Current = running.Nodes[j].Name
		}
	}
	return fresh, running, nil
}

func (f fleet) addServices(p *place.Problem, cpu float64, rng *rand.Rand) {
	var sizes []map[string]int64
	for cpu > 0 {
		amount := f.most/8 + rng.Int64N(f.most*7/8)
		demand := resources(amount, int64(float64(amount)*(1+5*rng.Float64())))
		if f.sizes > 0 && len(sizes) == f.sizes {
			demand = sizes[rng.IntN(f.sizes)]
		} else {
			sizes = append(sizes, demand)
		}

		name, replicas := fmt.Sprint("app-", len(p.Tasks)), 1+rng.IntN(6)
		t := place.Task{Demand: demand, Labels: map[string]string{"app": name}}
		p.Tasks = append(p.Tasks, slices.Repeat([]place.Task{t}, replicas)...)
		cpu -= float64(int64(replicas) * demand["cpu"])
		if app := place.Match("app", name); f.rules && replicas > 1 {
			p.Rules = append(p.Rules,
				place.Rule{Kind: place.Apart, Tasks: app},
				place.Rule{Kind: place.Spread, Tasks: app, Key: "zone"},
			)
		}
	}
}
