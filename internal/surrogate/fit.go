package surrogate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// The prior of a kernel is normal in the logarithms of its parameters.
const (
	meanWeightDeviation = 2
	weightDeviation     = 1.5 // about that mean

	priorLogNoise, noiseDeviation = -4, 4 // also for the slack

	leastLog, mostLogWeight, mostLogNoise = -16, 12, 2
)

// The steps of resilient propagation (Riedmiller and Braun, 1993), in those logarithms.
const (
	firstStep, leastStep, mostStep = 0.3, 0.05, 0.7
	stepGrowth, stepShrinkage      = 1.2, 0.5
)

// A fitter follows the most probable kernel as trials come in. It takes only a step for each, since the data hardly
// change, and goes by the signs of the gradient alone, which needs no line search.
type fitter struct {
	positions int
	logs      []float64 // of the weights, the noise and the slack
	steps     []float64
	gradients []float64 // the last
}

func newFitter(positions int) *fitter {
	logs := append(slices.Repeat([]float64{priorLogWeight(positions)}, positions), priorLogNoise, priorLogNoise)
	return &fitter{
		positions: positions,
		logs:      logs,
		steps:     slices.Repeat([]float64{firstStep}, len(logs)),
		gradients: make([]float64, len(logs)),
	}
}

// priorLogWeight makes two random points about as alike, however many positions they have.
func priorLogWeight(positions int) float64 { return math.Log(8 / float64(positions)) }

func (f *fitter) kernel() kernel {
	values := make([]float64, len(f.logs))
	for i, log := range f.logs {
		values[i] = math.Exp(log)
	}
	return kernel{weights: values[:f.positions], noise: values[f.positions], slack: values[f.positions+1]}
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
		most := float64(mostLogWeight)
		if i >= f.positions {
			most = mostLogNoise
		}
		f.logs[i] = min(max(f.logs[i]+math.Copysign(f.steps[i], gradient), leastLog), most)
	}
	f.gradients = gradients
}

// addPrior draws each weight toward the mean of all, and that mean and the noises toward their usual values.
func (f *fitter) addPrior(gradients []float64) {
	mean := stat.Mean(f.logs[:f.positions], nil)
	shared := (priorLogWeight(f.positions) - mean) / (meanWeightDeviation * meanWeightDeviation) / float64(f.positions)
	for i, log := range f.logs {
		if i < f.positions {
			gradients[i] += shared + (mean-log)/(weightDeviation*weightDeviation)
		} else {
			gradients[i] += (priorLogNoise - log) / (noiseDeviation * noiseDeviation)
		}
	}
}
