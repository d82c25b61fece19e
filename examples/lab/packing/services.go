package main

import (
	"fmt"

	"github.com/metasched/metasched/schedule/place"
)

func apartByNode(g *planter) {
	t, app := g.newTask()
	slots := g.find(t, 2+g.IntN(g.nodes/3), anySlot)
	g.add(t, slots, 2, place.Rule{Kind: place.Apart, Tasks: app})
}

func apartByRack(g *planter) {
	t, app := g.newTask()
	slots := g.find(t, 2+g.IntN(12), g.atMost(1, "rack"))
	g.add(t, slots, 2, place.Rule{Kind: place.Apart, Tasks: app, Key: "rack"})
}

func fewPerRack(g *planter) {
	const limit = 2
	t, app := g.newTask()
	slots := g.find(t, 4+g.IntN(24), g.atMost(limit, "rack"))
	g.add(t, slots, 4, place.Rule{Kind: place.AtMost, Tasks: app, Key: "rack", Limit: limit})
}

// spreadByZone also keeps the replicas on different nodes.
func spreadByZone(g *planter) {
	t, app := g.newTask()
	each := 1 + g.IntN(5)
	slots := g.find(t, zones*each, g.atMost(each, "zone"))
	g.add(t, slots, zones*each,
		place.Rule{Kind: place.Spread, Tasks: app, Key: "zone"},
		place.Rule{Kind: place.Apart, Tasks: app},
	)
}

func inOneZone(g *planter) {
	t, app := g.newTask()
	zone := fmt.Sprint(g.IntN(zones))
	slots := g.find(t, 2+g.IntN(8), func(s *slot) bool { return g.label(s, "zone") == zone })
	g.add(t, slots, 2, place.Rule{Kind: place.OnNodes, Tasks: app, Nodes: place.Match("zone", zone)})
}

func gangInRack(g *planter) {
	t, app := g.newTask()
	rack := g.label(&g.planted[g.IntN(len(g.planted))], "rack")
	slots := g.find(t, 3+g.IntN(8), func(s *slot) bool { return g.label(s, "rack") == rack })
	g.add(t, slots, 3,
		place.Rule{Kind: place.AllOrNothing, Tasks: app},
		place.Rule{Kind: place.Together, Tasks: app, Key: "rack"},
	)
}

// sidecar adds servers on different nodes, each with a helper that needs one on its node.
func sidecar(g *planter) {
	server, servers := g.newTask()
	helper, _ := g.newTask()
	name := server.Labels["app"] + "-helper"
	helper.Labels["app"] = name

	var pair place.Task
	pair.Demand = resources(server.Demand["cpu"]+helper.Demand["cpu"], server.Demand["memory"]+helper.Demand["memory"])
	slots := g.find(pair, 1+g.IntN(6), anySlot)
	g.add(server, slots, 1, place.Rule{Kind: place.Apart, Tasks: servers})
	g.add(helper, slots, 1, place.Rule{Kind: place.Together, Tasks: place.Match("app", name), Others: servers})
}

// cardUsers adds a gang that takes whole cards, or shares of one.
func cardUsers(g *planter) {
	t, app := g.newTask()
	t.Devices = place.DeviceDemand{Count: 1, Share: 50 * (3 + g.IntN(14))}
	if whole := g.IntN(3) == 0; whole {
		t.Devices = place.DeviceDemand{Count: 1 + g.IntN(2), Share: wholeCard}
	}
	g.add(t, g.find(t, 1+g.IntN(8), anySlot), 1, place.Rule{Kind: place.AllOrNothing, Tasks: app})
}

// softly gives a service's rules weights. The planted plan keeps them all, so an optimal plan has no penalty.
func softly(s service) service {
	return func(g *planter) {
		before := len(g.problem.Rules)
		s(g)
		for k := before; k < len(g.problem.Rules); k++ {
			g.problem.Rules[k].Weight = float64(1 + g.IntN(100))
		}
	}
}
