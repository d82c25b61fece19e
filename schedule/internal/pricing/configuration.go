package pricing

import (
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// configurations is the configuration relaxation.
//
// With few tasks to a slot, prices prove too little: they fill every slot to the brim, which
// whole tasks cannot. The configuration relaxation keeps tasks whole, and instead lets a task run
// any number of times. Give each task a profit, and let each slot take the most profitable tasks
// that it can finish by some makespan. If all slots together collect less than the sum of the
// profits, then no plan has that makespan.
//
// Multiplicative weights find such profits: whenever a slot takes a task, its profit falls.
type configurations struct {
	model   *model.Model
	bounds  *bounds
	tasks   []int     // the placed ones that take some time wherever they run
	profits []float64 // by task

	// Each node has two knapsacks. The profits are learnt on the core ones, in which every task has a
	// few nodes. Proofs use the full ones, which account for all tasks, and list those with the highest ratios.
	core, full []knapsack

	steps int // the most that one knapsack takes to learn
	work  int // the steps of all knapsacks, and the items that they have sorted
}

// proveByConfigurations raises the makespan bound if makespan matters most and slots have few tasks each.
func proveByConfigurations(r *relaxation, c clock.Clock) {
	m := r.model
	b := &r.bounds
	learningClock := c.Share(configurationShare)
	makespanMattersMost := m.Makespan*b.makespan > b.response && !m.HasCosts
	if !makespanMattersMost || b.tasksPerSlot() > fewPerSlot || learningClock.Expired() {
		return
	}
	done := r.listPairs(c, r.placed, coreSelection())
	if done {
		newConfigurations(r).run(c, learningClock)
	}
}

// newConfigurations starts from the pairs that are listed, and from what each task pays.
func newConfigurations(r *relaxation) *configurations {
	m := r.model
	stepsPerSlot := int(roundSteps * r.bounds.tasksPerSlot() / float64(len(r.placed)))
	g := &configurations{
		model:   m,
		bounds:  &r.bounds,
		profits: make([]float64, m.Tasks),
		core:    slices.Repeat([]knapsack{{restTime: infinity}}, m.Nodes),
		full:    make([]knapsack, m.Nodes),
		steps:   min(max(stepsPerSlot, minKnapsackSteps), m.Thresholds.KnapsackSteps),
	}

	for at, i := range r.placed {
		if m.Summary.Fastest[i] == 0 {
			continue
		}
		g.tasks = append(g.tasks, i)
		g.profits[i] = r.cheapest[i]/r.typical + minProfit
		for _, pair := range r.pairs.Of(at) {
			k := &g.core[pair.Node]
			k.items = append(k.items, newItem(i, pair.Time, g.profits[i]))
		}
	}
	for j := range g.core {
		g.core[j].trim(infinity, 0)
	}
	return g
}

// run learns profits and proves bounds with them, in epochs. Only a proof may outlast the learning clock.
func (g *configurations) run(c, learningClock clock.Clock) {
	for epoch := range configurationEpochs {
		outOfWork := !c.Timed() && g.work >= untimedKnapsackWork
		if outOfWork || g.bounds.gapClosed() {
			return
		}

		began := time.Now()
		rate := firstRate * math.Pow(lastRate/firstRate, float64(epoch)/float64(configurationEpochs-1))
		done := g.learn(learningClock, g.bounds.makespan*(1+learningLead*rate), rate)
		if !done {
			return
		}
		g.prove(c)
		if !learningClock.HasRoomFor(time.Since(began)) {
			return
		}
	}
}

// learn has every slot take its tasks in turn, for some rounds. The profits swing about the
// best ones, so it ends with their mean. It returns false if the clock expires first.
func (g *configurations) learn(c clock.Clock, makespan, rate float64) bool {
	decay := math.Exp(-rate)
	sums := make([]float64, len(g.profits))
	for round := range configurationRounds {
		done := g.fillSlots(c, makespan, decay)
		if !done {
			return false
		}
		scale := 1 / g.totalProfit()
		for _, i := range g.tasks {
			g.profits[i] *= scale
			if round >= warmUpRounds {
				sums[i] += g.profits[i]
			}
		}
	}

	g.profits = sums
	for j := range g.core {
		g.core[j].reprice(g.profits)
	}
	return true
}

// fillSlots is one round of learning: each slot takes its best tasks, whose profits then decay. It returns
// false if the clock expires first.
func (g *configurations) fillSlots(c clock.Clock, makespan, decay float64) bool {
	for j := range g.core {
		k := &g.core[j]
		slots := &g.model.Slots[j]
		for rank := range slots.Count {
			if c.ExpiredAt(j+rank, knapsackEffort*g.steps) {
				return false
			}
			k.reprice(g.profits)
			k.solve(makespan-slots.Ready(rank), g.steps)
			for _, i := range k.chosen {
				g.profits[i] *= decay
			}
			g.work += len(k.items) + g.steps - k.stepsLeft
		}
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

// prove raises the bound to what the profits show, and adds the pairs that it has met to the core.
func (g *configurations) prove(c clock.Clock) {
	// The core has fewer pairs, so what it does not refute, nothing does.
	promising := g.refutes(c, g.core, g.bounds.makespan, g.steps)
	if !promising {
		return
	}
	done := g.listFull(c)
	if !done {
		return
	}
	g.bisect(c)
	g.enlargeCore()
}

// refutes reports whether the slots collect less than all profits by a makespan. It counts its work.
func (g *configurations) refutes(c clock.Clock, knapsacks []knapsack, makespan float64, steps int) bool {
	uncollected := g.totalProfit() * (1 - Rounding)
	for j := range knapsacks {
		k := &knapsacks[j]
		slots := &g.model.Slots[j]
		var solvedRoom, profit float64 // slots with the same room share one solution
		for rank := range slots.Count {
			room := makespan*(1+Rounding) - slots.Ready(rank)
			if room != solvedRoom {
				if c.ExpiredAt(j+rank, knapsackEffort*steps) {
					return false
				}
				solvedRoom = room
				profit = k.solve(max(room, 0), steps)
				g.work += steps - k.stepsLeft
			}
			uncollected -= profit
		}
	}
	return uncollected > 0
}

// horizon returns the longest makespan that an epoch tries to refute.
func (g *configurations) horizon() float64 { return g.bounds.makespan * (1 + maxEpochGain) }

// listFull fills the full knapsacks, from a look at every pair. It returns false if the clock expires first.
func (g *configurations) listFull(c clock.Clock) bool {
	m := g.model
	horizon := g.horizon() * (1 + 2*Rounding)
	for j := range g.full {
		g.full[j] = knapsack{items: g.full[j].items[:0], restTime: infinity}
	}

	// A knapsack is trimmed whenever its list has doubled.
	trimAt := slices.Repeat([]int{2 * m.Thresholds.SpareItems}, m.Nodes)
	trim := func(j int) {
		g.full[j].trim(listedFill*horizon, m.Thresholds.SpareItems)
		trimAt[j] = 2 * len(g.full[j].items)
	}

	row := m.NewRow()
	ready := m.ReadyTimes()
	for step, i := range g.tasks {
		if c.ExpiredAt(step, knapsackEffort*m.Nodes) {
			return false
		}
		m.Fill(row, i)
		for j, t := range row.Times {
			if ready[j]+t > horizon {
				continue
			}
			k := &g.full[j]
			it := newItem(i, t, g.profits[i])
			if it.ratio <= k.restRatio {
				k.omit(it)
				continue
			}
			k.items = append(k.items, it)
			if len(k.items) == trimAt[j] {
				trim(j)
			}
		}
	}

	for j := range g.full {
		trim(j)
	}
	g.work += len(g.tasks) * m.Nodes
	return true
}

// bisect raises the bound past the longest makespan that the full knapsacks refute.
func (g *configurations) bisect(c clock.Clock) {
	steps := provingSteps * g.steps
	low, high := g.bounds.makespan, g.horizon()
	refuted := g.refutes(c, g.full, low, steps)
	if !refuted {
		return
	}
	for high > low*(1+knapsackTolerance/2) {
		middle := (low + high) / 2
		refuted = g.refutes(c, g.full, middle, steps)
		if refuted {
			low = middle
		} else {
			high = middle
		}
	}
	g.bounds.raiseMakespan(g.bounds.grid.after(low))
}

// enlargeCore gives each core knapsack the first items of the node's full one, as column generation does.
func (g *configurations) enlargeCore() {
	inCoreOf := slices.Repeat([]int{model.None}, len(g.profits)) // for each task: the last node that has it
	count := newColumns * (2 + len(g.tasks)/len(g.core))
	for j := range g.core {
		core := &g.core[j]
		for _, it := range core.items {
			inCoreOf[it.task] = j
		}
		best := g.full[j].items
		for _, it := range best[:min(count, len(best))] {
			if inCoreOf[it.task] != j {
				core.items = append(core.items, it)
			}
		}
	}
}
