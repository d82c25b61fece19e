package main

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/examples/lab/internal/progress"
)

// A result holds every run on one instance.
type result struct {
	instance
	answers [][]answer // by entry, then by seed less 1

	reference float64 // the bound that gaps are measured from
	best      float64 // the shortest makespan of any run, or the best known if that is shorter
	optimum   float64 // as HiGHS proved it; NaN if it did not
}

// measureAll returns the results of the instances that were finished, even with an error.
func (s *settings) measureAll(ctx context.Context, instances []instance, stderr io.Writer) ([]result, error) {
	runs := 0
	for _, e := range s.entries {
		runs += e.seeds
	}
	bar := progress.New(stderr, "runs", runs*len(instances))
	defer bar.Close()

	var results []result
	for _, in := range instances {
		r, err := s.measure(ctx, in, bar)
		if err != nil {
			return results, fmt.Errorf("%s: %w", in.name, err)
		}
		results = append(results, r)
	}
	return results, nil
}

func (s *settings) measure(ctx context.Context, in instance, bar progress.Bar) (result, error) {
	p, err := in.load()
	if err != nil {
		return result{}, err
	}
	answers := make([][]answer, len(s.entries))
	for k, e := range s.entries {
		for seed := 1; seed <= e.seeds; seed++ {
			a, err := e.solve(ctx, p, metasched.Options{Seed: uint64(seed), Time: e.budget, Workers: s.workers})
			if err == nil && s.save != "" && in.beatenBy(a.makespan) {
				origin := fmt.Sprintf("solver %s, budget %v, seed %d, %d workers", e.name, e.budget, seed, s.workers)
				err = saveSchedule(ctx, s.save, in, p, a, origin)
			}
			if err != nil {
				return result{}, fmt.Errorf("%s: %w", e.name, err)
			}
			a.assignment = nil // it would count in the memory of later runs
			answers[k] = append(answers[k], a)
			bar.Step()
		}
	}
	return newResult(in, answers), nil
}

func newResult(in instance, answers [][]answer) result {
	r := result{instance: in, answers: answers, optimum: math.NaN()}
	best, proved := math.Inf(1), false
	for _, runs := range answers {
		for _, a := range runs {
			best, proved, r.reference = min(best, a.makespan), proved || a.optimal, max(r.reference, a.bound)
		}
	}
	// HiGHS proves within tolerances, so its bound may lie a hair above a real schedule.
	r.reference = min(r.reference, best)
	if proved {
		r.optimum, r.reference = best, best
	}
	if r.best = best; in.bestKnown > 0 {
		r.best = min(best, in.bestKnown)
	}
	if in.lpBound > 0 {
		r.reference = in.lpBound
	}
	return r
}

// gap returns how far a makespan lies above the reference, in percent.
func (r result) gap(makespan float64) float64 { return percentAbove(makespan, r.reference) }

func percentAbove(value, base float64) float64 {
	if value == base { // both may be 0
		return 0
	}
	return 100 * (value/base - 1)
}
