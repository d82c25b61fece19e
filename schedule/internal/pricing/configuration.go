package pricing

import (
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
)

// With few tasks to a slot, prices prove too little: they fill every slot to the brim, which
// whole tasks cannot. The configuration relaxation keeps tasks whole, and instead lets a task run
// any number of times. Give each task a profit, and let each slot take the most profitable tasks
// that it can finish by some makespan. If all slots together collect less than the sum of the
// profits, then no plan has that makespan.
//
// Multiplicative weights find such profits: whenever a slot takes a task, its profit falls.
type configurations struct {
	relaxation *relaxation
	tasks      []int     // the placed ones that take some time wherever they run
	profits    []float64 // of each task

	// Each node has two knapsacks. The profits are learnt on the pool, in which every task has a
	// few nodes. Proofs use the leaders: of all tasks, those with the highest ratios.
	pool, leaders []knapsack

	steps int // the most that one knapsack takes to learn
	work  int // the steps of all knapsacks, and the items that they have sorted
}

// runConfigurationEpochs raises the makespan bound if makespan matters most and slots have few tasks each.
func (r *relaxation) runConfigurationEpochs(c clock.Clock) {
	m, timely := r.model, c.Share(configurationShare)
	if m.Makespan*r.makespanBound <= r.responseBound || m.HasCosts || r.tasksPerSlot() > fewPerSlot || timely.Expired() {
		return
	}
	if !r.list(c, r.placed, r.poolSelection()) {
		return
	}
	g := newConfigurations(r)
	for epoch := 0; epoch < configurationEpochs && !r.closed() && (c.Timed() || g.work < untimedKnapsackWork); epoch++ {
		began := time.Now()
		rate := firstRate * math.Pow(lastRate/firstRate, float64(epoch)/float64(configurationEpochs-1))
		if !g.learn(timely, r.makespanBound*(1+ambition*rate), rate) {
			return
		}
		// The pool has fewer pairs, so what it does not refute, nothing does.
		if g.refutes(c, g.pool, r.makespanBound, g.steps) && g.listLeaders(c) {
			g.prove(c)
			g.enlargePool()
		}
		if !timely.HasRoomFor(time.Since(began)) {
			return
		}
	}
}

// newConfigurations starts from the pairs that are listed, and from what each task pays.
func newConfigurations(r *relaxation) *configurations {
	m := r.model
	g := &configurations{
		relaxation: r, profits: make([]float64, m.Tasks),
		pool: slices.Repeat([]knapsack{{restTime: infinity}}, m.Nodes), leaders: make([]knapsack, m.Nodes),
	}
	g.steps = min(max(int(roundSteps*r.tasksPerSlot()/float64(len(r.placed))), fewestSteps), m.Thresholds.KnapsackSteps)
	for at, i := range r.placed {
		if m.Summary.Fastest[i] == 0 {
			continue
		}
		g.tasks, g.profits[i] = append(g.tasks, i), r.cheapest[i]/r.typical+leastProfit
		for _, pair := range r.pairs.Of(at) {
			g.pool[pair.Node].items = append(g.pool[pair.Node].items, item{i, pair.Time, g.profits[i] / pair.Time})
		}
	}
	for j := range g.pool {
		g.pool[j].trim(infinity, 0)
	}
	return g
}

// learn has every slot take its tasks in turn, for some rounds. The profits swing about the
// best ones, so it ends with their mean. It returns false if the clock expires first.
func (g *configurations) learn(c clock.Clock, makespan, rate float64) bool {
	slots, fall := g.relaxation.model.Slots, math.Exp(-rate)
	sums := make([]float64, len(g.profits))
	for round := range configurationRounds {
		for j := range g.pool {
			for rank := range slots[j].Count {
				if c.ExpiredAt(j+rank, 8*g.steps) {
					return false
				}
				k := &g.pool[j]
				k.reprice(g.profits)
				k.solve(makespan-slots[j].Ready(rank), g.steps)
				for _, i := range k.chosen {
					g.profits[i] *= fall
				}
				g.work += len(k.items) + g.steps - k.steps
			}
		}
		scale := 1 / g.totalProfit()
		for _, i := range g.tasks {
			if g.profits[i] *= scale; round >= configurationRounds/3 {
				sums[i] += g.profits[i]
			}
		}
	}
	g.profits = sums
	for j := range g.pool {
		g.pool[j].reprice(g.profits)
	}
	return true
}

func (g *configurations) totalProfit() float64 {
	total := 0.0
	for _, i := range g.tasks {
		total += g.profits[i]
	}
	return total
}

// refutes reports whether the slots collect less than all profits by a makespan.
func (g *configurations) refutes(c clock.Clock, knapsacks []knapsack, makespan float64, steps int) bool {
	slots, left := g.relaxation.model.Slots, g.totalProfit()*(1-Rounding)
	for j := range knapsacks {
		k, room, profit := &knapsacks[j], 0.0, 0.0
		for rank := range slots[j].Count {
			if own := makespan*(1+Rounding) - slots[j].Ready(rank); own != room {
				if c.ExpiredAt(j+rank, 8*steps) {
					return false
				}
				room, profit = own, k.solve(max(own, 0), steps)
				g.work += steps - k.steps
			}
			left -= profit
		}
	}
	return left > 0
}

// furthest returns the longest makespan that an epoch tries to refute.
func (g *configurations) furthest() float64 { return g.relaxation.makespanBound * (1 + mostGain) }

// listLeaders looks at every pair. It returns false if the clock expires first.
func (g *configurations) listLeaders(c clock.Clock) bool {
	m, furthest := g.relaxation.model, g.furthest()*(1+2*Rounding)
	trimAt := slices.Repeat([]int{2 * m.Thresholds.SpareItems}, m.Nodes)
	trim := func(j int) {
		g.leaders[j].trim(leaderFill*furthest, m.Thresholds.SpareItems)
		trimAt[j] = 2 * len(g.leaders[j].items)
	}
	for j := range g.leaders {
		g.leaders[j] = knapsack{items: g.leaders[j].items[:0], restTime: infinity}
	}
	row, ready := m.NewRow(), m.ReadyTimes()
	for step, i := range g.tasks {
		if c.ExpiredAt(step, 8*m.Nodes) {
			return false
		}
		m.Fill(row, i)
		for j, t := range row.Times {
			switch k, it := &g.leaders[j], (item{i, t, g.profits[i] / t}); {
			case ready[j]+t > furthest:
			case it.ratio <= k.restRatio:
				k.omit(it)
			default:
				if k.items = append(k.items, it); len(k.items) == trimAt[j] {
					trim(j)
				}
			}
		}
	}
	for j := range g.leaders {
		trim(j)
	}
	g.work += len(g.tasks) * m.Nodes
	return true
}

// prove raises the bound to what the profits show, by bisection.
func (g *configurations) prove(c clock.Clock) {
	r := g.relaxation
	refuted, open := r.makespanBound, g.furthest()
	if !g.refutes(c, g.leaders, refuted, provingSteps*g.steps) {
		return
	}
	for open > refuted*(1+knapsackTolerance/2) {
		if middle := (refuted + open) / 2; g.refutes(c, g.leaders, middle, provingSteps*g.steps) {
			refuted = middle
		} else {
			open = middle
		}
	}
	r.raiseMakespanBound(r.makespanAfter(refuted))
}

// enlargePool gives each node's pool the first of its leaders, as column generation does.
func (g *configurations) enlargePool() {
	pooledOn := slices.Repeat([]int{-1}, len(g.profits))
	most := newcomers * (2 + len(g.tasks)/len(g.pool))
	for j := range g.pool {
		pool, leaders := &g.pool[j], g.leaders[j].items
		for _, it := range pool.items {
			pooledOn[it.task] = j
		}
		for _, it := range leaders[:min(most, len(leaders))] {
			if pooledOn[it.task] != j {
				pool.items = append(pool.items, it)
			}
		}
	}
}
