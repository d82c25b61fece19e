package main

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/metasched/metasched/examples/lab/internal/estimate"
)

// A sheet holds the results of an experiment.
type sheet struct {
	experiment
	seeds    int
	measures []measure // in the order in which they were first recorded
	lines    []line    // likewise
	samples  map[series]grid
}

type series struct {
	measure measure
	line    line
}

// A grid holds the samples of a series, by value of x and then by seed.
type grid [][]float64

// gridOf returns the grid of a series, which it adds if it is new.
func (s *sheet) gridOf(key series) grid {
	if s.samples[key] == nil {
		for range s.xs {
			s.samples[key] = append(s.samples[key], make([]float64, s.seeds))
		}
		if !slices.Contains(s.measures, key.measure) {
			s.measures = append(s.measures, key.measure)
		}
		if !slices.Contains(s.lines, key.line) {
			s.lines = append(s.lines, key.line)
		}
	}
	return s.samples[key]
}

// withMean returns g with one more row: each seed's mean over the values of x.
// The samples of one seed are not independent, so only their mean counts as one.
func (g grid) withMean() grid {
	mean := make([]float64, len(g[0]))
	for _, row := range g {
		floats.AddScaled(mean, 1/float64(len(g)), row)
	}
	return append(slices.Clone(g), mean)
}

// change returns how far samples lie above those of a baseline, in percent of the
// baseline's mean. Pairing them by seed takes the instances' spread out of the interval.
// A baseline of 0 gives no estimate.
func change(samples, baseline []float64) estimate.Mean {
	scale := stat.Mean(baseline, nil)
	if scale == 0 {
		return estimate.Mean{}
	}
	differences := floats.SubTo(make([]float64, len(samples)), samples, baseline)
	floats.Scale(100/scale, differences)
	return estimate.Of(differences)
}
