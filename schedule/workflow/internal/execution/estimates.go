package execution

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// An errorModel learns how wrong the estimates are, from the logarithm of each real time over its estimate.
// The zero value has seen nothing, and takes the estimates as exact.
type errorModel struct {
	// typical is the estimate from which an observation has its full weight. The times of much shorter tasks are mostly
	// overhead, and say little about the others.
	typical float64

	weight, sum, sumOfSquares float64
}

// maxLogRatio limits the effect of one observation, to a factor of some 20,000.
const maxLogRatio = 10

func (e *errorModel) observe(estimate, actual int64) {
	ratio := float64(max(actual, 1)) / float64(max(estimate, 1))
	logRatio := min(max(math.Log(ratio), -maxLogRatio), maxLogRatio)
	weight := min(float64(estimate)/max(e.typical, 1), 1)
	e.weight += weight
	e.sum += weight * logRatio
	e.sumOfSquares += weight * logRatio * logRatio
}

// bias returns the mean error, shrunk to 0 unless it stands out from the spread.
func (e *errorModel) bias() float64 {
	const (
		significance = 3 // standard errors
		minWeight    = 3
	)
	if e.weight < minWeight || e.sum == 0 {
		return 0
	}
	mean := e.sum / e.weight
	variance := max(e.sumOfSquares/e.weight-mean*mean, 0)
	squaredError := variance / (e.weight - 1)
	return mean * max(1-significance*significance*squaredError/(mean*mean), 0)
}

// spread returns the standard deviation of the errors that the bias leaves.
func (e *errorModel) spread() float64 {
	if e.weight == 0 {
		return 0
	}
	bias := e.bias()
	return math.Sqrt(max(e.sumOfSquares/e.weight-2*bias*e.sum/e.weight+bias*bias, 0))
}

// correctEstimates takes on the bias that has been seen so far, also for the attempts that are running.
func (r *Run) correctEstimates() {
	factor := math.Exp(r.errors.bias())
	if factor == r.plan.factor {
		return
	}
	r.plan.factor = factor
	for _, k := range r.running {
		a := &r.attempts[k]
		a.Finish = model.ExpectedFinish(r.model.Calendar(a.Row, a.Node), a.Start, r.expectedWork(a), r.now+1)
	}
}

// corrected returns the work to expect of a row on node j, given its estimate and the bias that has been seen.
// Where there are breaks to keep out of, it is never below the estimate, nor too long to fit if the estimate fits.
func (r *Run) corrected(row, j int, estimate int64) int64 {
	if r.plan.factor == 1 {
		return estimate
	}
	work := int64(min(max(float64(estimate)*r.plan.factor, 1), model.Horizon-1))
	if c := r.model.Calendar(row, j); c != nil && (work < estimate || !r.fitsBeforeClosing(c, work)) {
		return estimate
	}
	return work
}
