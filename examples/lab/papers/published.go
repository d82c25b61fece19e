package main

import (
	"context"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
)

// A heuristic is what a paper's ants know of a problem.
type heuristic struct {
	// outcomes holds, by task and node, what to expect of the task if it need not wait.
	outcomes [][]reliability.Outcome
	// timeWeight is x in η = 1/(−ln K + x·T), where T includes the wait for the node.
	// That is ACOSA's η; with no failures and x = 1 it is MAG's, 1/(ready + ETC).
	timeWeight float64
}

// An ant is a metasched.Builder that visits the tasks in random order, each once,
// and rates the nodes by a heuristic.
type ant struct {
	heuristic
	order []int
	step  int
	ready []float64 // when each node ends the tasks that it has so far
}

func (h heuristic) newAnt() *ant {
	return &ant{heuristic: h, order: make([]int, len(h.outcomes)), ready: make([]float64, len(h.outcomes[0]))}
}

func (a *ant) Reset(rng *rand.Rand) {
	for k := range a.order {
		a.order[k] = k
	}
	rng.Shuffle(len(a.order), func(k, l int) { a.order[k], a.order[l] = a.order[l], a.order[k] })
	a.step = 0
	clear(a.ready)
}

func (a *ant) Next(desirability []float64) int {
	task := a.order[a.step]
	for node, outcome := range a.outcomes[task] {
		outcome.Time += a.ready[node]
		desirability[node] = outcome.Desirability(a.timeWeight)
	}
	return task
}

func (a *ant) Choose(node int) {
	a.ready[node] += a.outcomes[a.order[a.step]][node].Time
	a.step++
}

// encodeAsPublished returns the textbook encoding, in which value j is node j, with
// the paper's heuristic and none of the library's accelerators.
func encodeAsPublished(ctx context.Context, p schedule.Problem, h heuristic) (*schedule.Encoding, error) {
	encoding, err := schedule.EncodePlain(ctx, p)
	if err != nil {
		return nil, err
	}
	encoding.Problem.NewBuilder = func() metasched.Builder { return h.newAnt() }
	return encoding, nil
}

// solveAsPublished is schedule.Solve with no accelerator, warm start or floor.
func solveAsPublished(ctx context.Context, p schedule.Problem, h heuristic, solver metasched.Solver, options metasched.Options) (schedule.Plan, error) {
	encoding, err := encodeAsPublished(ctx, p, h)
	if err != nil {
		return schedule.Plan{}, err
	}
	result, err := solver.Solve(ctx, encoding.Problem, options)
	if err != nil {
		return schedule.Plan{}, err
	}
	assignment, slots, err := encoding.Decode(result.Best)
	if err != nil {
		return schedule.Plan{}, err
	}
	return schedule.Evaluate(ctx, p, assignment, slots)
}
