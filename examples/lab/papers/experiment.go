package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/metasched/metasched"
)

// An experiment varies one quantity, x, and repeats a trial at each of its values.
type experiment struct {
	name   string
	xLabel string
	xs     []float64
	logX   bool
	trial  func(context.Context, trial) error

	// contrasts holds the pairs of lines whose difference is reported.
	contrasts []contrast
}

// A measure is a quantity that trials record: one table, and one panel of the figure.
type measure struct {
	setting  string // what sets it apart from others of its name, such as the job; may be ""
	name     string // with its unit
	decimals int
	floor    float64 // above 0 for a logarithmic axis
	undrawn  bool    // it has a table, but no panel
	relative bool    // it is a comparison already, and takes no contrasts
}

// A line is an algorithm under comparison.
type line struct {
	name  string
	tuned bool // it has the library's improvements, and is not as published
}

// A contrast compares a line with a baseline, in every measure that has both.
type contrast struct{ line, baseline line }

// A trial is one seed at one value of x.
type trial struct {
	x           float64
	seed        uint64
	evaluations int64
	record      func(measure, line, float64)
}

// instanceRand returns the stream from which the trial draws its instance.
func (t trial) instanceRand() *rand.Rand {
	const stream = 0x1ab
	return rand.New(rand.NewPCG(t.seed, stream))
}

// options returns the budget that every search of the trial gets.
func (t trial) options() metasched.Options {
	return metasched.Options{Seed: t.seed, Evaluations: t.evaluations}
}

// run makes the trials one after another, since some measure time, and calls done after each.
func (e experiment) run(ctx context.Context, seeds int, evaluations int64, done func()) (*sheet, error) {
	s := &sheet{experiment: e, seeds: seeds, samples: map[series]grid{}}
	for seed := range seeds {
		for k, x := range e.xs {
			record := func(m measure, l line, value float64) { s.gridOf(series{m, l})[k][seed] = value }
			if err := e.trial(ctx, trial{x, uint64(seed + 1), evaluations, record}); err != nil {
				return nil, fmt.Errorf("%s, at %v with seed %d: %w", e.name, x, seed+1, err)
			}
			done()
		}
	}
	return s, nil
}

func between(rng *rand.Rand, low, high float64) float64 {
	return low + (high-low)*rng.Float64()
}
