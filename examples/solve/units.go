package main

import (
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

// problemOf returns the matrix as a problem, and how many of the file's units make one of
// the problem's seconds.
//
// A file's unit is unknown, and its times may be anything from 1e-9 to 1e20. They are scaled
// by a power of ten so that the fastest times sum to about 1e13 ns, which leaves a Duration
// 13 digits for precision and 5 for range.
func problemOf(matrix etc.Matrix) (problem schedule.Problem, perSecond float64, err error) {
	total := 0.0
	for _, row := range matrix.Times {
		if fastest := slices.Min(row); !math.IsInf(fastest, 1) {
			total += fastest
		}
	}
	scale := 1e9
	if total > 0 {
		scale = math.Pow10(int(min(max(13-math.Ceil(math.Log10(total)), -300), 300)))
	}
	scaled := make([][]float64, len(matrix.Times))
	for i, row := range matrix.Times {
		scaled[i] = make([]float64, len(row))
		for j, t := range row {
			// A time out of range is far worse than running every task in turn. People
			// write such numbers to mean "never".
			if scaled[i][j] = t * scale; scaled[i][j] > 1e18 {
				scaled[i][j] = math.Inf(1)
			}
		}
	}
	problem, err = schedule.FromMatrix(scaled, time.Nanosecond)
	return problem, 1e9 / scale, err
}
