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
	shifts
	pauses
	modes
	budgets
	farDeadlines // which every sensible plan keeps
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
		n := &p.Nodes[j]
		if has(initialKinds, 1) && rng.IntN(4) > 0 {
			n.InitialKind = &kinds[rng.IntN(3)]
		}
		if has(shifts, 2) {
			n.Unavailable = append(n.Unavailable, repeatingBreak(rng))
		}
	}
	if has(shifts, 2) {
		once := workflow.Period{Start: seconds(span)}
		once.End = once.Start + seconds(5)
		p.Unavailable = map[string][]workflow.Period{"licence": {repeatingBreak(rng), once}}
	}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		t.Pausable = has(pauses, 2)
		if has(farDeadlines, 3) {
			t.Deadline = new(time.Duration(tasks) * time.Hour)
		}
		if has(modes, 2) {
			addModes(rng, t, f)
		}
	}
	if f&budgets != 0 {
		addBudgets(rng, &p)
	}
	return p
}

// repeatingBreak returns a break that leaves room for any generated task, even together with other such breaks.
func repeatingBreak(rng *rand.Rand) workflow.Period {
	const cycle = 25 * time.Second
	start := time.Duration(10+rng.IntN(3))*time.Second + time.Duration(rng.IntN(5)-2)*cycle
	return workflow.Period{
		Start: start,
		End:   start + time.Duration(1+rng.IntN(3))*time.Second,
		Every: time.Duration(1+rng.IntN(3)) * cycle,
	}
}

// addModes makes a task's time its first mode, and adds up to two others. Some of those fit no node.
func addModes(rng *rand.Rand, t *workflow.Task, f features) {
	t.Modes = []workflow.Mode{{Duration: t.Duration, Times: t.Times}}
	t.Duration = 0
	t.Times = nil
	for range rng.IntN(3) {
		mode := workflow.Mode{Duration: time.Duration(rng.IntN(21)) * time.Second}
		if f&budgets != 0 {
			mode.Demand = map[string]int64{} // for addBudgets to fill
		}
		if f&shared != 0 {
			mode.Demand = map[string]int64{"licence": rng.Int64N(6)}
		}
		if f&(capacities|noNodes) == capacities && rng.IntN(2) == 0 {
			mode.Demand = map[string]int64{"cpu": rng.Int64N(10)}
		}
		t.Modes = slices.Insert(t.Modes, rng.IntN(2), mode)
	}
}

// addBudgets makes the short modes dear. Each task's original mode stays free.
func addBudgets(rng *rand.Rand, p *workflow.Problem) {
	p.Budgets = map[string]int64{"money": 0, "fuel": 0}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		if rng.IntN(3) == 0 {
			t.Demand = with(t.Demand, "fuel", 2)
			p.Budgets["fuel"] += 2
		}
		for k := range t.Modes {
			if mode := &t.Modes[k]; mode.Demand != nil {
				price := 21 - int64(mode.Duration/time.Second)
				budget := []string{"money", "fuel"}[rng.IntN(2)]
				mode.Demand = with(mode.Demand, budget, price)
				p.Budgets[budget] += price / 3
			}
		}
	}
}

// with returns a demand with one more amount.
func with(demand map[string]int64, resource string, amount int64) map[string]int64 {
	if demand == nil {
		demand = map[string]int64{}
	}
	demand[resource] = amount
	return demand
}

// withLimits returns a problem in which some tasks must finish, and some nodes and resources close, at about the times
// of a plan. With a leeway of 0 or more, that plan keeps all those limits.
func withLimits(seed uint64, p workflow.Problem, plan workflow.Plan, leeway time.Duration) workflow.Problem {
	rng := rand.New(rand.NewPCG(seed, 17))
	p.Tasks = slices.Clone(p.Tasks)
	p.Nodes = slices.Clone(p.Nodes)
	lastOn := make([]time.Duration, len(p.Nodes))
	for i, finish := range plan.Finish {
		if rng.IntN(4) == 0 {
			p.Tasks[i].Deadline = new(finish + leeway)
		}
		if j := plan.Assignment[i]; j >= 0 {
			lastOn[j] = max(lastOn[j], finish)
		}
	}

	closing := func(periods []workflow.Period, at time.Duration) []workflow.Period {
		return append(slices.Clone(periods), workflow.Period{Start: at + leeway, End: workflow.Never})
	}
	for j := range p.Nodes {
		if rng.IntN(3) == 0 {
			p.Nodes[j].Unavailable = closing(p.Nodes[j].Unavailable, lastOn[j])
		}
	}
	if rng.IntN(4) == 0 {
		p.Unavailable = map[string][]workflow.Period{"licence": closing(p.Unavailable["licence"], plan.Makespan)}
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
		if plan.Modes != nil {
			a.Mode = plan.Modes[i]
		}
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
