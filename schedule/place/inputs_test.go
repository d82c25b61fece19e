package place_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/metasched/metasched/schedule/place"
)

// features says what a generated problem has besides two resources on unequal nodes.
type features uint

const (
	priorities features = 1 << iota
	selectors
	devices
	residents
	moves
	costs
	gangs
	apart
	together
	spread
	counts // the kinds AtMost and OnNodes
	soft
	drains
	daemons
	ages
	sizes
	limits // on how many move at once
	balance

	everything = balance - 1
)

func size(cpu, memory int64) map[string]int64 { return map[string]int64{"cpu": cpu, "memory": memory} }

var cardModels = []string{"T4", "A10"}

// A generator makes a random problem.
type generator struct {
	place.Problem
	*rand.Rand
	features features
	apps     int
}

// generate returns a random problem. At three tasks for each node, about all of them fit.
func generate(seed uint64, tasks, nodes int, f features) place.Problem {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 16)), features: f, apps: 2 + tasks/5}
	for j := range nodes {
		g.addNode(j)
	}
	residentsOneIn := 1 + g.IntN(3)
	for i := range tasks {
		g.addTask(i, residentsOneIn)
	}
	for range 1 + g.apps/6 {
		g.addRules()
	}
	if f&selectors != 0 {
		g.Refusal = func(i, j int) string { return []string{"have a taint", ""}[min((i*7+j*3)%11, 1)] }
	}
	g.setObjective()
	return g.Problem
}

// has returns true now and then, if the problem is to have a feature.
func (g *generator) has(feature features, oneIn int) bool {
	return g.features&feature != 0 && g.IntN(oneIn) == 0
}

func (g *generator) app() string { return fmt.Sprint(g.IntN(g.apps)) }

func (g *generator) addNode(j int) {
	n := place.Node{
		Name:     fmt.Sprint("n", j),
		Capacity: size(8+g.Int64N(9), 8+g.Int64N(9)),
		Labels:   map[string]string{},
		Closed:   g.has(selectors, 10),
		Drain:    g.has(drains, 8),
	}
	if !g.has(selectors, 8) {
		n.Labels["zone"] = fmt.Sprint(g.IntN(3))
	}
	for k := 0; k < 2 && g.features&devices != 0 && j%2 == 0; k++ {
		n.Devices = append(n.Devices, place.Device{Model: cardModels[g.IntN(2)], Used: 300 * (g.IntN(6) / 5)})
	}
	if g.has(residents, 5) {
		n.Used = size(g.Int64N(4), g.Int64N(14))
	}
	if g.has(costs, 1) {
		n.Cost = new(float64(g.IntN(5)) / 2)
	}
	if g.has(limits, 3) {
		n.MaxMoving = 1 + g.IntN(2)
	}
	g.Nodes = append(g.Nodes, n)
}

func (g *generator) addTask(i, residentsOneIn int) {
	t := place.Task{
		Name:   fmt.Sprint("t", i),
		Demand: size(g.Int64N(8), 1+g.Int64N(6)),
		Labels: map[string]string{"app": g.app()},
		Daemon: g.has(daemons, 10),
	}
	if g.has(priorities, 1) {
		t.Priority = g.IntN(3) - 1
		t.Value = float64(g.IntN(4))
	}
	if g.has(ages, 2) {
		t.Age = time.Duration(g.IntN(3)) * time.Hour
	}
	if g.has(sizes, 1) {
		t.MoveSize = g.Int64N(8)
	}
	if g.has(selectors, 5) {
		t.Selector = place.Selector{{Key: "zone", Values: []string{"0", "2"}[:g.IntN(3)], Not: g.IntN(3) == 0}}
	} else if g.has(selectors, 10) {
		t.Pin = g.Nodes[g.IntN(len(g.Nodes))].Name
	}
	if g.has(devices, 3) {
		share := []int{0, 300, 450, 600}[g.IntN(4)]
		t.Devices = place.DeviceDemand{Count: 1 + g.IntN(5)/4, Share: share, Models: cardModels[:g.IntN(2)]}
	}

	n := &g.Nodes[g.IntN(len(g.Nodes))]
	if g.has(residents, residentsOneIn) && len(n.Devices) >= t.Devices.Count {
		t.Current = n.Name
		if t.Devices.Count > 0 {
			t.CurrentDevices = g.Perm(2)[:t.Devices.Count]
		}
	}
	g.Tasks = append(g.Tasks, t)
}

// addRules adds some of the kinds of rule, one of each.
func (g *generator) addRules() {
	for k, feature := range []features{gangs, apart, together, spread, counts, counts, limits} {
		if !g.has(feature, 1) || g.IntN(4) == 0 {
			continue
		}
		r := place.Rule{Kind: place.AllOrNothing + place.RuleKind(k), Tasks: place.Match("app", g.app())}
		hasDomains := r.Kind >= place.Apart && r.Kind <= place.AtMost
		if hasDomains && g.IntN(2) == 0 {
			r.Key = "zone"
		}
		if hasDomains && r.Kind != place.AtMost && g.IntN(2) == 0 {
			r.Others = place.Match("app", g.app(), g.app())
		}
		if (hasDomains || r.Kind == place.OnNodes) && g.has(soft, 2) {
			r.Weight = float64(1 + g.IntN(3))
		}

		switch {
		case r.Kind == place.Spread && g.IntN(2) == 0:
			r.MaxSkew = g.IntN(3)
			r.MinDomains = g.IntN(4)
			r.Nodes = place.Match("zone", "0", "1")
		case r.Kind == place.AtMost:
			r.Limit = 1 + g.IntN(2)
		case r.Kind == place.OnNodes:
			r.Nodes = place.Match("zone", fmt.Sprint(g.IntN(3)), fmt.Sprint(g.IntN(3)))
		case r.Kind == place.MovingAtMost:
			r.Limit = g.IntN(4)
		}
		if (r.Kind == place.Apart || r.Kind == place.AtMost) && len(g.Rules)%2 == 1 {
			r.Nodes = place.Match("zone", "0", "1")
		}
		g.Rules = append(g.Rules, r)
	}
}

func (g *generator) setObjective() {
	o := &g.Objective
	o.Balance = g.features&balance != 0
	if g.has(moves, 1) {
		o.MaxMoves = 1 + g.IntN(len(g.Tasks))
		o.MovePrice = float64(g.IntN(2)) / 64
	}
	if g.has(sizes, 2) {
		o.MaxMoveSize = g.Int64N(int64(1 + 3*len(g.Tasks)))
		o.MoveSizePrice = float64(g.IntN(2)) / 32
	}
	if g.has(soft, 3) {
		o.PenaltyPrice = 0.25
	}
}

// someFeatures gives every third problem all of them.
func someFeatures(seed uint64) features {
	f := features(rand.New(rand.NewPCG(seed, 1)).Uint32()) & (everything | balance)
	switch seed % 3 {
	case 0:
		f |= everything
	case 1:
		f |= residents | moves
	}
	return f
}
