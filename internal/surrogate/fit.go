package surrogate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// The prior of a kernel is normal in the logarithms of its parameters.
const (
	meanWeightDeviation           = 2
	weightDeviation               = 1.5 // about that mean
	priorLogNoise, noiseDeviation = -4, 4

	leastLog, mostLogWeight, mostLogNoise = -16, 12, 2
)

// The steps of resilient propagation (Riedmiller and Braun, 1993), in those logarithms.
const (
	firstStep, leastStep, mostStep = 0.3, 0.05, 0.7
	stepGrowth, stepShrinkage      = 1.2, 0.5
)

// A fitter follows the most probable kernel as trials come in. It takes only a step or two for each, since the data
// hardly change, and goes by the signs of the gradient alone, which needs no line search.
type fitter struct {
	logs      []float64 // of the weights, and last of the noise
	steps     []float64
	gradients []float64 // the last
}

func newFitter(positions int) *fitter {
	return &fitter{
		logs:      append(slices.Repeat([]float64{priorLogWeight(positions)}, positions), priorLogNoise),
		steps:     slices.Repeat([]float64{firstStep}, positions+1),
		gradients: make([]float64, positions+1),
	}
}

// priorLogWeight makes two random points about as alike, however many positions they have.
func priorLogWeight(positions int) float64 { return math.Log(8 / float64(positions)) }

func (f *fitter) kernel() kernel {
	values := make([]float64, len(f.logs))
	for i, log := range f.logs {
		values[i] = math.Exp(log)
	}
	positions := len(values) - 1
	return kernel{weights: values[:positions], noise: values[positions]}
}

// step moves the parameters toward a better fit of a process that has the current kernel.
func (f *fitter) step(p *process) {
	gradients := p.gradient()
	f.addPrior(gradients)
	for i, gradient := range gradients {
		if gradient*f.gradients[i] > 0 {
			f.steps[i] = min(f.steps[i]*stepGrowth, mostStep)
		} else {
			f.steps[i] = max(f.steps[i]*stepShrinkage, leastStep)
		}
		f.logs[i] = min(max(f.logs[i]+math.Copysign(f.steps[i], gradient), leastLog), mostLogWeight)
	}
	noise := len(f.logs) - 1
	f.logs[noise] = min(f.logs[noise], mostLogNoise)
	f.gradients = gradients
}

// addPrior draws each weight toward the mean of all, and that mean and the noise toward their usual values.
func (f *fitter) addPrior(gradients []float64) {
	positions := len(f.logs) - 1
	mean := stat.Mean(f.logs[:positions], nil)
	shared := (priorLogWeight(positions) - mean) / (meanWeightDeviation * meanWeightDeviation) / float64(positions)
	for i, log := range f.logs[:positions] {
		gradients[i] += shared + (mean-log)/(weightDeviation*weightDeviation)
	}
	gradients[positions] += (priorLogNoise - f.logs[positions]) / (noiseDeviation * noiseDeviation)
}
