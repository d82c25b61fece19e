package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/place"
)

// A profile describes a kind of cluster whose optimum is planted. Services are put on some of the nodes in a way that
// keeps their rules, and single tasks then fill those nodes' processors exactly. No node costs less for each processor
// than these do, so they are an optimal choice. Half as many nodes again are spare.
type profile struct {
	nodes     int     // in the optimum
	rackSize  int     // the nodes of a rack, spare ones included
	cores     []int64 // the sizes of node
	cardNodes float64 // the share of the nodes that have 8 cards

	smallest, largest int64     // a task's thousandths of a core
	services          []service // drawn with equal chances
}

// A service puts some tasks on the planted nodes and adds their rules, if it finds room.
type service func(*planter)

var profiles = map[string]profile{
	"mixed": {
		nodes: 120, rackSize: 15, cores: []int64{32, 64}, cardNodes: 0.2, smallest: 1000, largest: 12000,
		services: []service{apartByNode, spreadByZone, gangInRack, sidecar, cardUsers, inOneZone},
	},
	"gangs": {
		nodes: 150, rackSize: 12, cores: []int64{64}, smallest: 4000, largest: 24000,
		services: []service{gangInRack},
	},
	"cards": {
		nodes: 100, rackSize: 10, cores: []int64{96}, cardNodes: 1, smallest: 2000, largest: 12000,
		services: []service{cardUsers, cardUsers, apartByNode},
	},
	"large": {
		nodes: 80, rackSize: 10, cores: []int64{32}, smallest: 7000, largest: 14000,
		services: []service{apartByNode, spreadByZone, apartByRack},
	},

	// The search was not tuned on these.
	"sidecars": {
		nodes: 200, rackSize: 20, cores: []int64{16, 32}, smallest: 1000, largest: 6000,
		services: []service{sidecar, sidecar, fewPerRack},
	},
	"soft": {
		nodes: 150, rackSize: 9, cores: []int64{16, 48, 64}, smallest: 1000, largest: 10000,
		services: []service{softly(apartByNode), softly(spreadByZone), softly(inOneZone), gangInRack},
	},
	"wide": {
		nodes: 1000, rackSize: 40, cores: []int64{32, 64, 96}, cardNodes: 0.1, smallest: 500, largest: 16000,
		services: []service{apartByNode, apartByRack, spreadByZone, gangInRack, cardUsers, fewPerRack, inOneZone},
	},
}

const (
	zones          = 3
	cardsPerNode   = 8
	wholeCard      = 1000
	memoryPerCore  = 4
	memoryUsed     = 0.97 // the share of a planted node's memory that its tasks take
	costPerCore    = 1.0 / 32
	failuresToStop = 100 // the services in a row that find no room
)

// A planter builds a problem around a plan.
type planter struct {
	profile
	*rand.Rand
	problem place.Problem

	planted []slot
	nodeOf  []int   // by task: its node in the plan
	cardsOf [][]int // and its cards
}

// A slot is what a planted node has left.
type slot struct {
	node        int
	cpu, memory int64
	cards       []int
}

// plant returns a problem, and an optimal plan's nodes and cards.
func (f profile) plant(seed uint64) (p place.Problem, assignment []int, devices [][]int) {
	g := &planter{profile: f, Rand: rand.New(rand.NewPCG(seed, 28))}
	g.addNodes()
	for failures := 0; failures < failuresToStop; {
		before := len(g.problem.Tasks)
		g.services[g.IntN(len(g.services))](g)
		failures++
		if len(g.problem.Tasks) > before {
			failures = 0
		}
	}
	g.fillUp()

	tasks := g.problem.Tasks
	g.Shuffle(len(tasks), func(a, b int) {
		tasks[a], tasks[b] = tasks[b], tasks[a]
		g.nodeOf[a], g.nodeOf[b] = g.nodeOf[b], g.nodeOf[a]
		g.cardsOf[a], g.cardsOf[b] = g.cardsOf[b], g.cardsOf[a]
	})
	return g.problem, g.nodeOf, g.cardsOf
}

func resources(cpu, memory int64) map[string]int64 {
	return map[string]int64{"cpu": cpu, "memory": memory}
}

func (g *planter) addNodes() {
	all := g.nodes * 3 / 2
	for j, rank := range g.Perm(all) {
		cores, rack := g.cores[g.IntN(len(g.cores))], j/g.rackSize
		n := place.Node{
			Name:     fmt.Sprint("node-", j),
			Capacity: resources(1000*cores, 1000*cores*memoryPerCore),
			Labels:   map[string]string{"rack": fmt.Sprint(rack), "zone": fmt.Sprint(rack % zones)},
			Cost:     new(float64(cores) * costPerCore),
		}
		if g.Float64() < g.cardNodes {
			n.Devices = make([]place.Device, cardsPerNode)
		}
		g.problem.Nodes = append(g.problem.Nodes, n)

		if rank < g.nodes {
			g.planted = append(g.planted, slot{
				node:   j,
				cpu:    n.Capacity["cpu"],
				memory: int64(memoryUsed * float64(n.Capacity["memory"])),
				cards:  slices.Repeat([]int{wholeCard}, len(n.Devices)),
			})
		}
	}
}

// fillUp gives each planted node single tasks that take all that it has left.
func (g *planter) fillUp() {
	for k := range g.planted {
		s := &g.planted[k]
		for s.cpu > 0 {
			cpu := s.cpu
			if cpu > g.largest {
				cpu = g.smallest + g.Int64N(g.largest-g.smallest)
			}
			g.put(place.Task{Demand: resources(cpu, s.memory*cpu/s.cpu)}, s)
		}
	}
}

// newTask returns the first task of a new service, and the selector of all its tasks.
func (g *planter) newTask() (place.Task, place.Selector) {
	cpu := g.smallest + g.Int64N(g.largest-g.smallest)
	memory := int64(float64(cpu) * memoryPerCore * (0.5 + g.Float64()))
	name := fmt.Sprint("app-", len(g.problem.Tasks))
	return place.Task{Demand: resources(cpu, memory), Labels: map[string]string{"app": name}}, place.Match("app", name)
}

// cardsFor returns the first cards of a slot that have room for a task, or too few.
func (s *slot) cardsFor(t place.Task) (cards []int) {
	for k, free := range s.cards {
		if free >= t.Devices.Share && len(cards) < t.Devices.Count {
			cards = append(cards, k)
		}
	}
	return cards
}

func (s *slot) fits(t place.Task) bool {
	return t.Demand["cpu"] <= s.cpu && t.Demand["memory"] <= s.memory && len(s.cardsFor(t)) == t.Devices.Count
}

func (g *planter) put(t place.Task, s *slot) {
	cards := s.cardsFor(t)
	for _, k := range cards {
		s.cards[k] -= t.Devices.Share
	}
	s.cpu -= t.Demand["cpu"]
	s.memory -= t.Demand["memory"]

	t.Name = fmt.Sprint("task-", len(g.problem.Tasks))
	g.problem.Tasks = append(g.problem.Tasks, t)
	g.nodeOf = append(g.nodeOf, s.node)
	g.cardsOf = append(g.cardsOf, cards)
}

func (g *planter) label(s *slot, key string) string { return g.problem.Nodes[s.node].Labels[key] }

// find returns at most so many random slots that have room for a task, and that accept admits one after another.
func (g *planter) find(t place.Task, most int, accept func(*slot) bool) (slots []*slot) {
	for _, k := range g.Perm(len(g.planted)) {
		if s := &g.planted[k]; len(slots) < most && s.fits(t) && accept(s) {
			slots = append(slots, s)
		}
	}
	return slots
}

// atMost returns a test that admits so many slots for each value of a label.
func (g *planter) atMost(limit int, key string) func(*slot) bool {
	counts := map[string]int{}
	return func(s *slot) bool {
		counts[g.label(s, key)]++
		return counts[g.label(s, key)] <= limit
	}
}

func anySlot(*slot) bool { return true }

// add puts a replica on each of some slots and adds their rules, if there are at least so many slots.
func (g *planter) add(t place.Task, slots []*slot, least int, rules ...place.Rule) {
	if len(slots) < least {
		return
	}
	for _, s := range slots {
		g.put(t, s)
	}
	g.problem.Rules = append(g.problem.Rules, rules...)
}
