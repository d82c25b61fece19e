package workflow_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule/workflow"
)

// features says what a generated problem has besides dependencies and unequal nodes.
type features uint

const (
	slots features = 1 << iota
	transfers
	lags
	capacities
	shared
	releases
	dues
	periods
	setups
	risks
	costs
	response
	restrictions
	milestones
	noNodes

	// These draw from a random stream of their own, so they leave the rest of a problem as it is.
	initialKinds
	endOfFeatures

	basics     = noNodes - 1
	everything = (endOfFeatures - 1) &^ noNodes
)

func name(i int) string { return "t" + strconv.Itoa(i) }

// generate returns a random problem. A task has up to three parents among the width tasks before it.
func generate(seed uint64, tasks, nodes, width int, f features) workflow.Problem {
	rng := rand.New(rand.NewPCG(seed, 14))
	seconds := func(most int) time.Duration { return time.Duration(rng.IntN(most+1)) * time.Second }
	has := func(feature features, oneIn int) bool { return f&feature != 0 && rng.IntN(oneIn) == 0 }
	span, kinds := 10+4*tasks/nodes, []string{"a", "b", "c"}

	var p workflow.Problem
	for j := range nodes {
		n := workflow.Node{
			Name:      "n" + strconv.Itoa(j),
			Speed:     1 + float64(rng.IntN(5))/2,
			Bandwidth: 1e6,
			Capacity:  map[string]int64{"cpu": 8, "memory": 16 << 40},
		}
		if f&slots != 0 {
			n.Slots = 1 + rng.IntN(4)
		}
		for range 3 {
			if start := seconds(span); has(periods, 2) {
				n.Unavailable = append(n.Unavailable, workflow.Period{Start: start, End: start + seconds(span/8+3)})
			}
		}
		if has(setups, 2) {
			for k := range 9 {
				n.Setups = append(n.Setups, workflow.Setup{
					From:     kinds[k/3],
					To:       kinds[k%3],
					Duration: seconds(6 * min(k%4, 1)),
				})
			}
		}
		if has(risks, 2) {
			n.Failures = reliability.Node{FailureRate: rng.Float64() / float64(10*tasks)}
			n.Link = reliability.Link{FailureRate: 0.01 / float64(tasks)}
		}
		if j > 0 && has(restrictions, 3) {
			n.Kinds, n.Capacity["cpu"] = kinds[:2], 5
		}
		p.Nodes = append(p.Nodes, n)
	}
	for i := range tasks {
		t := workflow.Task{Name: name(i), Kind: kinds[rng.IntN(3)], Duration: time.Second + seconds(19)}
		for k := rng.IntN(4); k > 0 && i > 0; k-- {
			d := workflow.Dependency{Task: name(i - 1 - rng.IntN(min(i, width)))}
			if f&transfers != 0 {
				d.Bytes = rng.Int64N(8e6)
			}
			if has(lags, 3) {
				d.Lag = seconds(5)
			}
			t.After = append(t.After, d)
		}
		if f&(capacities|shared) != 0 {
			t.Demand = map[string]int64{}
		}
		if f&(capacities|noNodes) == capacities {
			t.Demand["cpu"], t.Demand["memory"] = rng.Int64N(7), rng.Int64N(12<<40)
		}
		if has(shared, 2) {
			t.Demand["licence"] = 1 + rng.Int64N(3)
		}
		if has(releases, 4) {
			t.Release = seconds(span / 2)
		}
		if has(dues, 4) {
			t.Due, t.DueWeight = new(seconds(span/2)+time.Duration(i*span/tasks/2)*time.Second), float64(rng.IntN(3))/4
		}
		if has(milestones, 8) {
			t.Duration = 0
		}
		if f&noNodes == 0 && has(restrictions, 4) {
			t.Times = slices.Repeat([]time.Duration{workflow.Never}, nodes)
			t.Times[rng.IntN(nodes)], t.Times[0] = seconds(10), t.Duration
		} else if f&noNodes == 0 && has(restrictions, 10*nodes) {
			t.Pin = "n0"
		}
		p.Tasks = append(p.Tasks, t)
	}
	rng.Shuffle(tasks, func(a, b int) { p.Tasks[a], p.Tasks[b] = p.Tasks[b], p.Tasks[a] })

	p.Shared = map[string]int64{"licence": int64(2 + nodes)}
	if f&risks != 0 {
		p.Objective.Risk = 1
	}
	if f&response != 0 {
		p.Objective.Response = 2 / float64(tasks)
	}
	if f&costs != 0 {
		p.Objective.Cost = func(i, j int) float64 { return float64((i*7+j*j*13+i*j)%10) / float64(2*nodes) }
	}
	if f&noNodes != 0 {
		p.Nodes, p.Objective.Cost = nil, nil
	}

	rng = rand.New(rand.NewPCG(seed, 16))
	for j := range p.Nodes {
		if has(initialKinds, 1) && rng.IntN(4) > 0 {
			p.Nodes[j].InitialKind = &kinds[rng.IntN(3)]
		}
	}
	return p
}

// advance returns the problem at a later time, when a plan's tasks have begun, and taken up to twice as long as
// planned.
func advance(seed uint64, p workflow.Problem, plan workflow.Plan, now time.Duration) workflow.Problem {
	rng := rand.New(rand.NewPCG(seed, 15))
	p.Tasks, p.Now = slices.Clone(p.Tasks), now
	for i := range p.Tasks {
		if plan.Start[i] >= now {
			continue
		}
		a := &workflow.Attempt{Slot: max(plan.Slots[i], 0), Start: plan.Start[i]}
		if len(p.Nodes) > 0 {
			a.Node = p.Nodes[plan.Assignment[i]].Name
		}
		if late := time.Duration(rng.Int64N(int64(plan.Finish[i]-plan.Start[i]) + 1)); plan.Finish[i] <= now {
			a.Finish = new(min(plan.Finish[i]+late, now))
		} else if rng.IntN(2) == 0 {
			a.Finish = new(plan.Finish[i] + late)
		}
		p.Tasks[i].Begun = a
	}
	return p
}
