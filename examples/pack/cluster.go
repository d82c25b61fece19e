package main

import (
	"fmt"

	"github.com/metasched/metasched/schedule/place"
)

// cluster is a shop's services, for seven nodes in three zones.
func cluster() (p place.Problem) {
	size := func(cores, gigabytes int64) map[string]int64 {
		return map[string]int64{"cpu": cores, "memory": gigabytes}
	}
	for k, zone := range []string{"a", "a", "b", "b", "c", "c"} {
		p.Nodes = append(p.Nodes,
			place.Node{Name: fmt.Sprint(zone, k%2+1), Capacity: size(16, 64), Labels: map[string]string{"zone": zone}})
	}
	p.Nodes = append(p.Nodes, place.Node{
		Name: "gpu", Capacity: size(16, 128), Labels: map[string]string{"zone": "a"},
		Devices: []place.Device{{Model: "T4"}, {Model: "T4"}}, Cost: new(3.0),
	})

	// Rules find their tasks by label.
	add := func(app string, replicas int, like place.Task) {
		for k := range replicas {
			like.Name, like.Labels = fmt.Sprint(app, "-", k), map[string]string{"app": app}
			p.Tasks = append(p.Tasks, like)
		}
	}
	// A rule counts the tasks that are already there, and those stay where they are.
	add("legacy", 1, place.Task{Demand: size(4, 8), Current: "b2"})
	add("db", 3, place.Task{Demand: size(6, 40), Priority: 1})
	add("web", 6, place.Task{Demand: size(3, 4)})
	add("cache", 1, place.Task{Demand: size(1, 16)})
	// Three of these share one card.
	add("ranker", 3, place.Task{Demand: size(1, 8), Devices: place.DeviceDemand{Count: 1, Share: 330}})
	add("trainer", 2, place.Task{Demand: size(2, 16), Devices: place.DeviceDemand{Count: 1}, Priority: -1})

	p.Rules = []place.Rule{
		{Name: "one db a zone", Kind: place.Apart, Tasks: place.Match("app", "db"), Key: "zone"},
		{Name: "web in all zones", Kind: place.Spread, Tasks: place.Match("app", "web"), Key: "zone"},
		// Without a Key, each node is a domain.
		{
			Name:   "cache beside a db",
			Kind:   place.Together,
			Tasks:  place.Match("app", "cache"),
			Others: place.Match("app", "db"),
		},
		// One card is left, and one trainer is of no use without the other.
		{Name: "the training gang", Kind: place.AllOrNothing, Tasks: place.Match("app", "trainer")},
	}
	return p
}
