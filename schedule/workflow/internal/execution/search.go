package execution

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/search"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// bestSchedule searches a remainder for the schedule with the best expected objective, and charges the work to the
// credit. Like a replan, it begins from the repairs of the last plan and from greedy schedules, but moves are free,
// since nothing has been promised to a node.
func (r *Run) bestSchedule(m *model.Model) *model.Schedule {
	budget := newBudget(m, r.config.Effort*workPerEvent)
	r.plan.credit -= budget.work
	r.plan.workPerTask = budget.leastWork / float64(len(m.Pending))

	layout := serial.NewLayout(m)
	greedy := r.greedySchedules(serial.NewGenerator(layout), budget.greedy)
	starts := append(r.previousPlan(m).Repairs(m, layout, greedy[0]), greedy...)
	cost := r.expectedCost(m, slices.MinFunc(starts, byViolationAnd(plainCost)))
	best := slices.MinFunc(starts, byViolationAnd(cost))
	if budget.evaluations == 0 || best.Makespan >= model.Horizon {
		return best
	}

	problem := sa.Problem[*model.Schedule]{
		Start:    best,
		Cost:     cost,
		Neighbor: search.NewSpace(m, layout, nil, 0).Neighbors(),
	}
	if m.MayViolate() {
		problem.Violation = func(s *model.Schedule) float64 { return s.Violation }
	}
	heat := temperature * max(m.Weights.Makespan+m.Weights.Response, 1) * float64(best.Makespan-m.Now+1)
	solver := sa.Solver{StartTemperature: heat, EndTemperature: heat / 10, Reheats: new(0)}
	options := metasched.Options{Seed: r.rng.Uint64(), Evaluations: budget.evaluations}

	// Its only error is that no schedule is feasible, and the least violating one then has to do.
	annealed, _, _ := sa.Anneal(context.Background(), solver, problem, options)
	return annealed
}

func byViolationAnd(cost func(*model.Schedule) float64) func(a, b *model.Schedule) int {
	return func(a, b *model.Schedule) int {
		return cmp.Or(cmp.Compare(a.Violation, b.Violation), cmp.Compare(cost(a), cost(b)))
	}
}

func plainCost(s *model.Schedule) float64 { return s.Cost }

// expectedCost returns a func that adds the risk of delays to a schedule's cost, once an estimate has been wrong.
func (r *Run) expectedCost(m *model.Model, typical *model.Schedule) func(*model.Schedule) float64 {
	spread := r.errors.spread()
	if spread == 0 {
		return plainCost
	}

	risk := newDelayRisk(m, spread, typical)
	return func(s *model.Schedule) float64 {
		if s.Makespan >= model.Horizon {
			return math.Inf(1)
		}
		return s.Cost + risk.of(s)
	}
}

// greedySchedules returns at least one schedule. The first is HEFT's, but for the prices of the nodes. The others are
// random variants of it.
func (r *Run) greedySchedules(g *serial.Generator, count int) []*model.Schedule {
	timeWeight := g.TimeWeight
	if weight := r.loadWeight(); weight > 0 && !r.model.Weights.Priced {
		timeWeight = weight / float64(r.cluster.openSlots) // so a task counts its own time about twice
	}

	schedules := []*model.Schedule{g.NoisyHEFT(r.rng, 0, timeWeight)}
	for range count - 1 {
		factor := math.Pow(maxWeightFactor, 2*r.rng.Float64()-1)
		schedules = append(schedules, g.NoisyHEFT(r.rng, rankNoise, factor*timeWeight))
	}
	return schedules
}

// previousPlan returns the plan in the terms of a remainder.
func (r *Run) previousPlan(m *model.Model) *search.PreviousPlan {
	previous := &search.PreviousPlan{Machine: make([]int, len(m.Tasks)), Start: make([]int64, len(m.Tasks))}
	if m.HasModes() {
		previous.Mode = slices.Repeat([]int{model.None}, len(m.Tasks))
	}
	for _, i := range m.Pending {
		e := r.plan.entries[i]
		previous.Start[i] = e.Start
		previous.Machine[i] = m.Nodes[e.Node].MachineOf(max(e.Slot, 0))
		if m.HasModes() {
			isPlanned := func(mode *model.Mode) bool { return mode.Row == e.Row }
			previous.Mode[i] = slices.IndexFunc(m.Tasks[i].Modes, isPlanned) // None if that mode is gone
		}
	}
	return previous
}

// A budget is how much a search does, and the work that all of it takes.
type budget struct {
	greedy      int // schedules
	evaluations int64
	work        float64

	leastWork float64 // of any search of the model
}

// newBudget divides some work. One repair and one greedy schedule are always made, even if they take more.
func newBudget(m *model.Model, work float64) budget {
	evaluation := float64(1000 + 10*len(m.Tasks) + 20*len(m.Nodes))
	for _, i := range m.Pending {
		t := &m.Tasks[i]
		evaluation += float64(130 + 10*len(t.Parents) + 60*(len(t.Own)+len(t.Shared)))
	}
	pairs := float64(len(m.Pending)+len(m.Modes)) * float64(len(m.Machines))
	greedy := 2*evaluation + 40*pairs
	if m.HasBreaks() {
		evaluation *= 2
		greedy *= 3
	}

	setUp := 200*float64(len(m.Tasks)) + 25*pairs + 2*evaluation

	// Long profiles take longer to search, and no longer fit the cache.
	growth := math.Pow(max(math.Log2(float64(len(m.Pending)))/7, 1), 2)
	evaluation *= growth
	greedy *= growth
	setUp *= growth

	b := budget{leastWork: setUp + greedy}
	b.greedy = int(min(max(greedyShare*(work-setUp)/greedy, 1), maxGreedy, float64(len(m.Pending)+1)))
	b.work = setUp + float64(b.greedy)*greedy
	useful := evaluationsPerTask * float64(len(m.Pending)) * max(work/workPerEvent, 1)
	b.evaluations = int64(min(max(work-b.work, 0)/evaluation, useful))
	b.work += float64(b.evaluations) * evaluation
	return b
}
