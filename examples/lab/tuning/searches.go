package main

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/tune"
)

// A search answers a problem at each budget.
type search func(ctx context.Context, p problem, seed uint64) (answers, error)

var searches = map[string]search{
	"random":  randomSearch,
	"sa1":     inRounds(sa.Solver{}, 1),
	"sa8":     inRounds(sa.Solver{}, 8),
	"anneal8": inRounds(sa.Solver{Chains: 1}, 8),
	"ga8":     inRounds(ga.Solver{}, 8),
	"aco8":    inRounds(aco.Solver{}, 8),
	"mag8":    inRounds(hybrid.MAG{}, 8),
	"acosa8":  inRounds(hybrid.ACOSA{}, 8),
}

// inRounds runs a solver as a user would, with so many trials at a time. A smaller budget would make the first of
// the same trials.
func inRounds(solver metasched.Solver, batch int) search {
	return func(ctx context.Context, p problem, seed uint64) (answers, error) {
		space, err := p.space()
		if err != nil {
			return answers{}, err
		}
		s := newStudy(p, seed)
		trial := func(_ context.Context, values tune.Values) (float64, error) {
			return s.try(p.numbers(values)), nil
		}
		options := metasched.Options{Seed: seed, Evaluations: mostTrials}
		_, err = solver.Solve(ctx, space.Problem(trial, metasched.Costly{Batch: batch}), options)
		return s.answers, err
	}
}

func (p problem) space() (*tune.Space, error) {
	settings := make([]tune.Setting, len(p.settings))
	for i, s := range p.settings {
		switch name := settingName(i); s.Kind {
		case kindReal:
			settings[i] = tune.Real(name, s.Low, s.High)
		case kindLog:
			settings[i] = tune.Log(name, s.Low, s.High)
		case kindInt:
			settings[i] = tune.Int(name, int(s.Low), int(s.High))
		case kindLogInt:
			settings[i] = tune.LogInt(name, int(s.Low), int(s.High))
		case kindChoice:
			var choices []string
			for v := range int(s.High) + 1 {
				choices = append(choices, strconv.Itoa(v))
			}
			settings[i] = tune.Choice(name, choices...)
		}
	}
	return tune.NewSpace(settings)
}

func (p problem) numbers(values tune.Values) []float64 {
	numbers := make([]float64, len(p.settings))
	for i := range numbers {
		numbers[i] = values.Float(settingName(i))
	}
	return numbers
}

// at returns the value that lies a share of the way through a setting's range, from 0 to below 1.
func (s setting) at(share float64) float64 {
	switch s.Kind {
	case kindReal:
		return s.Low + share*(s.High-s.Low)
	case kindLog:
		return s.Low * math.Pow(s.High/s.Low, share)
	case kindLogInt:
		return math.Floor(s.Low * math.Pow((s.High+1)/s.Low, share))
	}
	return math.Floor(s.Low + share*(s.High+1-s.Low))
}

func randomSearch(_ context.Context, p problem, seed uint64) (answers, error) {
	rng := rand.New(rand.NewPCG(seed, 2))
	s := newStudy(p, seed)
	values := make([]float64, len(p.settings))
	for range mostTrials {
		for i, setting := range p.settings {
			values[i] = setting.at(rng.Float64())
		}
		s.try(values)
	}
	return s.answers, nil
}

// optimum returns the best of two million evaluations without noise, on far finer steps than the other searches have.
func optimum(ctx context.Context, p problem) (float64, error) {
	const steps, searches, evaluations = 1_000_000, 10, 200_000
	var fine metasched.Problem
	for _, s := range p.settings {
		size := steps
		if s.Kind == kindChoice || s.Kind == kindInt {
			size = int(s.High-s.Low) + 1
		}
		fine.Sizes = append(fine.Sizes, size)
		fine.Ordered = append(fine.Ordered, s.Kind != kindChoice)
	}
	values := make([]float64, len(p.settings))
	fine.Cost = func(x []int) float64 {
		for i, s := range p.settings {
			values[i] = s.at((float64(x[i]) + 0.5) / float64(fine.Sizes[i]))
		}
		return p.cost(values)
	}
	lowest := math.Inf(1)
	for seed := range uint64(searches) {
		result, err := sa.Solver{}.Solve(ctx, fine, metasched.Options{Seed: seed, Evaluations: evaluations})
		if err != nil {
			return 0, err
		}
		lowest = min(lowest, result.Cost)
	}
	return lowest, nil
}
