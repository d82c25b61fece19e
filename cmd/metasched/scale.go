package main

import (
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule"
)

// A scale turns the file's times into Durations and back.
//
// A file's unit is unknown, and its times may be any float64. They are multiplied by a power
// of ten so that the fastest times sum to at most 1e13 ns, which leaves a Duration 13 digits
// for precision and 5 for range.
type scale struct {
	factor, excess float64 // the power is their product, which a float64 may not hold
	longest        float64 // in nanoseconds
}

const (
	totalDigits = 13
	// noise is the relative error of reading a decimal time and scaling it.
	noise = 1e-15
)

func scaleOf(times [][]float64) scale {
	// The sum is taken in units of its largest term, so that it cannot overflow.
	largest, sum := math.SmallestNonzeroFloat64, 0.0
	for _, row := range times {
		if fastest := slices.Min(row); !math.IsInf(fastest, 1) {
			if fastest > largest {
				sum *= largest / fastest
				largest = fastest
			}
			sum += fastest / largest
		}
	}
	fraction, exponent := math.Frexp(largest) // math.Log10 is inexact on the tiniest numbers
	digits := math.Log10(fraction*max(sum, 1)) + float64(exponent)*math.Log10(2)
	power := totalDigits - int(math.Ceil(digits-1e-9))
	excess := max(power-300, 0)
	return scale{
		factor: math.Pow10(power - excess),
		excess: math.Pow10(excess),
		// A longer time is worse than running every task in turn, so no good plan has it,
		// and it is no task's fastest. Ruling it out keeps the loads of poor plans in range.
		longest: max(2*math.Pow10(totalDigits), 9e18/float64(max(len(times), 9))),
	}
}

// problem returns the problem of scheduling times, which it refers to and does not copy.
func (s scale) problem(times [][]float64) schedule.Problem {
	return schedule.Problem{
		Tasks: make([]schedule.Task, len(times)),
		Nodes: make([]schedule.Node, len(times[0])),
		Time:  func(task, node int) (time.Duration, bool) { return s.duration(times[task][node]) },
	}
}

// duration rounds down, so that a bound on the problem is a bound on the file.
func (s scale) duration(t float64) (d time.Duration, runs bool) {
	nanoseconds := t * s.factor * s.excess
	if nanoseconds > s.longest {
		return 0, false
	}
	return time.Duration(nanoseconds * (1 + noise)), true
}

// isExact reports whether duration loses nothing of t.
func (s scale) isExact(t float64) bool {
	d, _ := s.duration(t)
	return t*s.factor*s.excess <= float64(d)*(1+noise) && (d > 0 || t == 0)
}

// inFileUnit converts a time of the problem.
func (s scale) inFileUnit(d time.Duration) float64 { return float64(d) / s.factor / s.excess }

// costInFileUnit converts a makespan of the problem, in seconds.
func (s scale) costInFileUnit(seconds float64) float64 {
	return math.Round(seconds*1e9) / s.factor / s.excess
}

// unit returns the time that stands for 1 in the file, or 0 if no Duration does.
func (s scale) unit() time.Duration {
	if s.factor < 1 || s.factor > 1e18 {
		return 0
	}
	return time.Duration(s.factor)
}
