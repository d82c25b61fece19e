package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

const antsPerIteration = 16

// A history tells when a search improved on its best cost.
type history struct {
	gains   []gain // with falling costs
	elapsed time.Duration
}

type gain struct {
	cost      float64
	iteration int64
	at        time.Duration
}

// improves reports whether cost is a gain, and more than another rounding of the last.
func (h history) improves(cost float64) bool {
	return len(h.gains) == 0 || cost < h.last().cost*(1-1e-9)
}

func (h history) last() gain { return h.gains[len(h.gains)-1] }

// reaching returns the first gain at or below a cost that the search reached.
func (h history) reaching(cost float64) gain {
	return h.gains[slices.IndexFunc(h.gains, func(g gain) bool { return g.cost <= cost })]
}

// followPublished counts iterations as the paper does: generations, and then rounds of
// ants. Stats.Iterations would also count the stages of MAG's mutation step.
func followPublished(ctx context.Context, problem metasched.Problem, solver metasched.Solver, options metasched.Options) (history, error) {
	var h history
	var generations, ants int64
	options.Progress = func(stats metasched.Stats) {
		if ants == 0 {
			generations = stats.Iterations
		}
	}
	watched, began := problem, time.Now()
	watched.NewBuilder = func() metasched.Builder { return countedAnt{problem.NewBuilder(), &ants} }
	watched.Cost = func(x []int) float64 {
		cost := problem.Cost(x)
		if h.improves(cost) {
			rounds := (ants + antsPerIteration - 1) / antsPerIteration
			h.gains = append(h.gains, gain{cost, generations + rounds, time.Since(began)})
		}
		return cost
	}
	_, err := solver.Solve(ctx, watched, options)
	h.elapsed = time.Since(began)
	return h, err
}

type countedAnt struct {
	metasched.Builder
	count *int64
}

func (c countedAnt) Reset(rng *rand.Rand) {
	*c.count++
	c.Builder.Reset(rng)
}

// followTuned counts no iterations, since those of annealing compare with nothing.
func followTuned(ctx context.Context, p schedule.Problem, solver metasched.Solver, options metasched.Options) (history, error) {
	var h history
	options.Progress = func(stats metasched.Stats) {
		if h.improves(stats.Cost) {
			h.gains = append(h.gains, gain{cost: stats.Cost, at: stats.Elapsed})
		}
	}
	plan, err := schedule.Solve(ctx, p, solver, options)
	h.elapsed = plan.Stats.Elapsed
	return h, err
}
