package execution

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// An errorModel learns how wrong the estimates are, from the logarithm of each real time over its estimate.
// Until it has seen some, it takes the estimates as exact.
type errorModel struct {
	// typical is the estimate from which an observation has its full weight. The times of much shorter tasks are mostly
	// overhead, and say little about the others.
	typical float64

	all    moments
	byNode []moments
}

// moments sum up some weighted observations.
type moments struct{ weight, sum, sumOfSquares float64 }

func (m *moments) add(value, weight float64) {
	m.weight += weight
	m.sum += weight * value
	m.sumOfSquares += weight * value * value
}

func (m moments) without(part moments) moments {
	return moments{m.weight - part.weight, m.sum - part.sum, m.sumOfSquares - part.sumOfSquares}
}

func (m moments) mean() float64 { return m.sum / m.weight }

func (m moments) variance() float64 { return max(m.sumOfSquares/m.weight-m.mean()*m.mean(), 0) }

const (
	maxLogRatio   = 10 // limits the effect of one observation, to a factor of some 20,000
	significance  = 3  // standard errors, within which a mean counts as chance
	minWeight     = 3  // of the observations, for a bias
	minNodeWeight = 2  // the same for one node, whose spread the others help to tell
)

func (e *errorModel) observe(node int, estimate, actual int64) {
	ratio := float64(max(actual, 1)) / float64(max(estimate, 1))
	logRatio := min(max(math.Log(ratio), -maxLogRatio), maxLogRatio)
	weight := min(float64(estimate)/max(e.typical, 1), 1)
	e.all.add(logRatio, weight)
	e.byNode[node].add(logRatio, weight)
}

// shrink moves a mean toward 0, and all the way unless it stands out from its squared standard error.
func shrink(mean, squaredError float64) float64 {
	if mean == 0 {
		return 0
	}
	return mean * max(1-significance*significance*squaredError/(mean*mean), 0)
}

// bias returns the mean error that all nodes have in common.
func (e *errorModel) bias() float64 {
	if e.all.weight < minWeight {
		return 0
	}
	return shrink(e.all.mean(), e.all.variance()/(e.all.weight-1))
}

// biasOn returns the mean error on one node.
func (e *errorModel) biasOn(node int) float64 {
	common := e.bias()
	own := e.byNode[node]
	others := e.all.without(own)
	if own.weight < minNodeWeight || others.weight < minWeight {
		return common
	}
	variance := max(own.variance(), others.variance())
	return common + shrink(own.mean()-common, variance/(own.weight-1))
}

// spread returns the standard deviation of the errors that the common bias leaves.
func (e *errorModel) spread() float64 {
	if e.all.weight == 0 {
		return 0
	}
	bias := e.bias()
	return math.Sqrt(max(e.all.sumOfSquares/e.all.weight-2*bias*e.all.mean()+bias*bias, 0))
}

// correctEstimates takes on the biases that have been seen so far, also for the attempts that are running.
func (r *Run) correctEstimates() {
	before := slices.Clone(r.plan.factors)
	for j := range r.plan.factors {
		r.plan.factors[j] = math.Exp(r.errors.biasOn(j))
	}
	for _, k := range r.running {
		if a := &r.attempts[k]; r.plan.factors[a.Node] != before[a.Node] {
			a.Finish = model.ExpectedFinish(r.model.Calendar(a.Row, a.Node), a.Start, r.expectedWork(a), r.now+1)
		}
	}
}

// corrected returns the work to expect of a row on node j, given its estimate and the bias that has been seen.
// Where there are breaks to keep out of, it is never below the estimate, nor too long to fit if the estimate fits.
func (r *Run) corrected(row, j int, estimate int64) int64 {
	if r.plan.factors[j] == 1 {
		return estimate
	}
	work := int64(min(max(float64(estimate)*r.plan.factors[j], 1), model.Horizon-1))
	if c := r.model.Calendar(row, j); c != nil && (work < estimate || !r.fitsBeforeClosing(c, work)) {
		return estimate
	}
	return work
}
