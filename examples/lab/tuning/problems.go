package main

import (
	"fmt"
	"math"
)

// The kinds of setting, as tpe.py names them.
const (
	kindReal   = "real"
	kindLog    = "log"
	kindInt    = "int"
	kindLogInt = "logint"
	kindChoice = "choice"
)

// A setting is a range. The values of a choice are the whole numbers in it, in no order.
type setting struct {
	Kind      string
	Low, High float64
}

func linear(low, high float64) setting   { return setting{kindReal, low, high} }
func logScale(low, high float64) setting { return setting{kindLog, low, high} }
func whole(low, high float64) setting    { return setting{kindInt, low, high} }
func logWhole(low, high float64) setting { return setting{kindLogInt, low, high} }
func choice(values float64) setting      { return setting{kindChoice, 0, values - 1} }

func settingName(i int) string { return fmt.Sprint("x", i) }

// A problem is something to tune.
type problem struct {
	name     string
	settings []setting

	// cost is free of noise. It is +Inf where a trial fails.
	cost func(v []float64) float64

	// noise is the standard deviation of a trial, as a share of its cost.
	noise float64

	// lowest is the optimum, or where that has no closed form the best that -optima finds.
	lowest float64
}

var failed = math.Inf(1)

// problems returns the benchmark. The library's defaults were chosen on the first half alone.
func problems() (tuning, heldOut []problem) {
	tuning = []problem{
		branin(), hartmann6(), rosenbrock(), ackley(), ellipsoid(), idleSettings(),
		batchJob(), training(), controller(), storage(), plateaus(), noisyBowl(),
	}
	heldOut = []problem{
		camel(), hartmann3(), levy(), rastrigin(), styblinskiTang(), ridge(),
		webService(), boosting(), pressureVessel(), compiler(), inventory(), collector(),
	}
	return tuning, heldOut
}

func square(x float64) float64 { return x * x }

// offset returns a fixed, irregular number from −1 to 1 for each i, which moves an optimum off the centre.
func offset(i int) float64 {
	_, fraction := math.Modf(float64(i+1)*math.Phi + 0.27)
	return 2*fraction - 1
}

// shifted returns v less an offset of at most reach in each position.
func shifted(v []float64, reach float64) []float64 {
	z := make([]float64, len(v))
	for i := range v {
		z[i] = v[i] - reach*offset(i)
	}
	return z
}

// rotate mixes each position with the next, so that no setting can be tuned alone.
func rotate(z []float64) []float64 {
	for i := range z {
		j := (i + 1) % len(z)
		sin, cos := math.Sincos(0.5 + 0.3*float64(i))
		z[i], z[j] = cos*z[i]-sin*z[j], sin*z[i]+cos*z[j]
	}
	return z
}

// pick returns the figure for the value of a choice.
func pick(value float64, figures ...float64) float64 { return figures[int(value)] }
