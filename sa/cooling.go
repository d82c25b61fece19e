package sa

import "math"

// A Cooling returns the temperature, finite and at least 0, when the share
// progress, from 0 to 1, of the way from start to end has been made. With several
// workers it is called from several goroutines at once.
type Cooling func(start, end, progress float64) float64

// Geometric is the [Cooling] that lowers the temperature by the same factor at
// every stage: T = start·(end/start)^progress, for start ≥ end > 0.
func Geometric(start, end, progress float64) float64 {
	return math.Pow(start, 1-progress) * math.Pow(end, progress)
}

// Linear is the [Cooling] that lowers the temperature by the same amount at every
// stage: T = start + (end − start)·progress.
func Linear(start, end, progress float64) float64 {
	return start*(1-progress) + end*progress
}
