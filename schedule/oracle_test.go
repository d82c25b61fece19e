package schedule_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
)

// randomProblem returns a small problem with a random mix of all the features.
func randomProblem(rng *rand.Rand, tasks, mostSlots int) schedule.Problem {
	sometimes := func() bool { return rng.IntN(3) == 0 }
	seconds := func(most int) time.Duration { return time.Duration(rng.IntN(most+1)) * time.Second }
	var p schedule.Problem
	busy, limited, far, flaky, picky, ranked := sometimes(), rng.IntN(2) == 0, sometimes(), sometimes(), sometimes(), sometimes()

	for slots := 0; slots < mostSlots && (len(p.Nodes) < 2 || !sometimes()); {
		node := schedule.Node{Name: fmt.Sprint("n", len(p.Nodes)), Speed: []float64{0, 1, 2, 0.5, 1.7}[rng.IntN(5)], Slots: 1}
		if sometimes() && slots+2 <= mostSlots {
			node.Slots = 2
		}
		for k := 0; busy && k < node.Slots && rng.IntN(2) == 0; k++ {
			node.FreeAt = append(node.FreeAt, seconds(40))
		}
		if limited {
			node.Capacity = map[string]int64{"memory": rng.Int64N(16), "gpu": rng.Int64N(3)}
			node.Used = map[string]int64{"memory": rng.Int64N(3)}
		}
		if far {
			node.Bandwidth, node.Link.FailureRate = float64(rng.IntN(3)), rng.Float64()/100
		}
		if flaky {
			node.Failures = reliability.Node{FailureRate: rng.Float64() / 30, Recoverable: rng.Float64(), RepairTime: 5, Restart: sometimes()}
		}
		if picky && sometimes() {
			node.Kinds, node.Closed = []string{"a"}, sometimes()
		}
		node.Hardware.CPU = float64(rng.IntN(3))
		p.Nodes, slots = append(p.Nodes, node), slots+node.Slots
	}
	anyNode := func() string { return p.Nodes[rng.IntN(len(p.Nodes))].Name }
	for range tasks {
		task := schedule.Task{Duration: seconds(20), Kind: []string{"a", "b"}[rng.IntN(2)]}
		if limited {
			task.Demand = map[string]int64{"memory": rng.Int64N(7), "gpu": rng.Int64N(4) / 3}
		}
		if ranked {
			task.Priority = rng.IntN(3) - 1
		}
		if far {
			task.Input = schedule.Data{Size: rng.Int64N(12), Nodes: []string{anyNode(), "gone"}}
		}
		if picky && rng.IntN(5) == 0 {
			task.Pin = anyNode()
		}
		p.Tasks = append(p.Tasks, task)
	}

	table := func() [][]int {
		rows := make([][]int, tasks)
		for i := range rows {
			for range p.Nodes {
				rows[i] = append(rows[i], rng.IntN(30))
			}
		}
		return rows
	}
	if times := table(); rng.IntN(2) == 0 {
		p.Time = func(i, j int) (time.Duration, bool) {
			return time.Duration(times[i][j]) * time.Second, times[i][j] != 13
		}
	}
	if costs := table(); sometimes() {
		p.Objective.Cost = func(i, j int) float64 { return float64(costs[i][j]) / 4 }
	}
	if sometimes() {
		p.Objective.Response = []float64{0.05, 1}[rng.IntN(2)]
	}
	if flaky || far {
		p.Objective.Risk = float64(rng.IntN(3))
	}
	if rng.IntN(4) == 0 {
		p.Objective.Makespan = new([]float64{0, 0.3, 5}[rng.IntN(3)])
	}
	return p
}

// An oracle scores and solves a small problem straight from the documentation, with
// no code of the package.
type oracle struct {
	schedule.Problem
	riskPrice float64
}

// pair returns the time of a task on a node and its costs, in seconds, capacity aside.
func (o oracle) pair(i, j int) (seconds, cost float64, ok bool) {
	task, node := o.Tasks[i], o.Nodes[j]
	run, ok := math.RoundToEven(float64(task.Duration)/cmp.Or(node.Speed, 1))/1e9, true
	if o.Time != nil {
		var d time.Duration
		d, ok = o.Time(i, j)
		run = d.Seconds()
	} else if len(task.Times) > 0 {
		run, ok = task.Times[j].Seconds(), task.Times[j] != schedule.Never
	}
	if node.Closed || task.Pin != "" && task.Pin != node.Name || len(node.Kinds) > 0 && !slices.Contains(node.Kinds, task.Kind) {
		ok = false
	}
	placement := reliability.Placement{Node: node.Failures, Link: node.Link, Run: run}
	if node.Bandwidth > 0 && !slices.Contains(task.Input.Nodes, node.Name) {
		placement.Transfer = float64(task.Input.Size) / node.Bandwidth
	}
	outcome, err := placement.Outcome()
	if err != nil {
		panic(err)
	}
	if o.Objective.Cost != nil {
		cost = o.Objective.Cost(i, j)
	}
	endless := outcome.Time-placement.Transfer > schedule.Never.Seconds()
	return outcome.Time, cost + o.riskPrice*min(-outcome.LogSuccess, 1e30), ok && !endless
}

// A score is the priorities of the tasks that are left out, highest first, and the objective.
type score struct {
	missing   []int
	objective float64
}

const tolerance = 1e-6

func (a score) compare(b score) int {
	if order := slices.Compare(a.missing, b.missing); order != 0 || math.Abs(a.objective-b.objective) <= tolerance*(1+a.objective) {
		return order
	}
	return cmp.Compare(a.objective, b.objective)
}

// best returns the best score of the plans in which every task makes a choice that
// allowed permits; node -1 leaves it out. It returns false if all break a constraint.
func (o oracle) best(allowed func(task, node, slot int) bool) (best score, found bool) {
	type lane struct {
		node, slot int
		ready      float64
		times      []float64
	}
	var lanes []lane
	used := make([]map[string]int64, len(o.Nodes))
	for j, node := range o.Nodes {
		used[j] = map[string]int64{"memory": node.Used["memory"]}
		for slot := range max(node.Slots, 1) {
			l := lane{node: j, slot: slot}
			if slot < len(node.FreeAt) {
				l.ready = node.FreeAt[slot].Seconds()
			}
			lanes = append(lanes, l)
		}
	}
	type pair struct {
		time, cost float64
		ok         bool
	}
	pairs := make([][]pair, len(o.Tasks))
	for i := range pairs {
		for j := range o.Nodes {
			t, cost, ok := o.pair(i, j)
			pairs[i] = append(pairs[i], pair{t, cost, ok})
		}
	}
	weight := *cmp.Or(o.Objective.Makespan, new(1.0))

	// Neither the omissions nor the objective can fall as tasks are added, so a
	// partial plan that is no better than the best is given up.
	var visit func(i int, missing []int, costs float64)
	visit = func(i int, missing []int, costs float64) {
		var makespan, response float64
		for _, l := range lanes {
			at := l.ready
			for _, t := range l.times {
				at += t
				makespan, response = max(makespan, at), response+at
			}
		}
		s := score{missing, weight*makespan + o.Objective.Response*response + costs}
		if found && s.compare(best) >= 0 {
			return
		}
		if i == len(o.Tasks) {
			best, found = s, true
			return
		}
		for k, l := range lanes {
			p, fits := pairs[i][l.node], true
			for resource, amount := range o.Tasks[i].Demand {
				used[l.node][resource] += amount
				fits = fits && (amount == 0 || used[l.node][resource] <= o.Nodes[l.node].Capacity[resource])
			}
			if p.ok && fits && allowed(i, l.node, l.slot) {
				at, _ := slices.BinarySearch(l.times, p.time)
				lanes[k].times = slices.Insert(slices.Clone(l.times), at, p.time)
				visit(i+1, missing, costs+p.cost)
				lanes[k].times = l.times
			}
			for resource, amount := range o.Tasks[i].Demand {
				used[l.node][resource] -= amount
			}
		}
		if allowed(i, -1, -1) {
			missing = append(slices.Clone(missing), o.Tasks[i].Priority)
			slices.SortFunc(missing, func(a, b int) int { return b - a })
			visit(i+1, missing, costs)
		}
	}
	visit(0, nil, 0)
	return best, found
}

func (o oracle) optimum() score {
	best, _ := o.best(func(_, _, _ int) bool { return true })
	return best
}

// optimumFor is the optimum over the tasks that plan places.
func (o oracle) optimumFor(plan schedule.Plan) score {
	best, _ := o.best(func(i, node, _ int) bool { return (node < 0) == (plan.Assignment[i] < 0) })
	return best
}

// scoreOf returns false if the plan breaks a constraint.
func (o oracle) scoreOf(plan schedule.Plan) (score, bool) {
	return o.best(func(i, node, slot int) bool { return node == plan.Assignment[i] && slot == plan.Slots[i] })
}
