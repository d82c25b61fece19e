package pricing

import (
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// A relaxation is the state of one call of [Relax]: the prices, what tasks pay at them, and what that proves.
// The steps that move the prices are types of their own: [columnGeneration], [surrogateSearch] and [balancer].
type relaxation struct {
	model  *model.Model
	placed []int
	rough  bool // see [Request.Rough]
	bounds bounds

	deadline float64 // no plan as good as the incumbent ends later
	cutoff   cutoff

	// timeValue is what a unit of makespan is worth, response time included: the
	// placed tasks wait for about half the makespan each.
	timeValue  float64
	prices     Prices
	balanced   bool // whether an epoch has moved the prices
	checkpoint checkpoint

	makespan      float64 // at which the nodes' time meets the demand for it
	sweptMakespan float64 // the best makespan that the sweep has found; 0 without a sweep

	// What the last pass over the pairs has found:
	pairs      Pairs
	cheapest   []float64 // what each task pays at least
	lowestCost []float64 // each task's lowest pair cost
	typical    float64   // the mean of cheapest
	lastProved float64   // the bound for the plans that end by the cutoff, less the lowest pair costs
}

func newRelaxation(m *model.Model, request Request) *relaxation {
	r := &relaxation{
		model:      m,
		placed:     request.Placed,
		rough:      request.Rough,
		bounds:     newBounds(m, request),
		deadline:   infinity,
		cutoff:     cutoff{time: infinity},
		timeValue:  m.Makespan + m.Response*float64(len(request.Placed))/2,
		prices:     newPrices(m),
		cheapest:   make([]float64, m.Tasks),
		lowestCost: make([]float64, m.Tasks),
		typical:    1,
	}
	if m.Makespan > 0 {
		r.deadline = request.Incumbent / m.Makespan * (1 + Rounding)
	}
	r.makespan = r.bounds.makespan

	// These are the right prices if nodes differ only in speed.
	for j, slowness := range m.Summary.Slowness {
		if m.Usable(j) && m.Slots[j].Ready(0) <= r.deadline {
			r.prices.time[j] = 1 / slowness
		}
	}
	r.prices.rescale(m.Slots, r.makespan, r.timeValue)
	return r
}

// improve takes every step that can raise the bound.
func (r *relaxation) improve(c clock.Clock) {
	m := r.model
	if m.Response > 0 {
		r.bounds.raiseResponse(minResponse(m, c, r.placed, r.prices.time))
	}
	if m.HasCosts && r.bounds.forcedMakespan() > sweepForcedShare*r.bounds.makespan {
		sweepMakespans(r, c)
	}
	if r.firstPricesAreBest(c) {
		return
	}

	b := newBalancer(r)
	columnGeneration{relaxation: r, balancer: b}.run(c)
	if !r.bounds.gapClosed() {
		surrogateSearch{relaxation: r, balancer: b}.run(c)
	}
	if !r.bounds.gapClosed() {
		proveByConfigurations(r, c)
	}
}

// firstPricesAreBest reports whether nodes differ only in speed: every task pays the same on all
// of them, and nothing but their time is scarce.
func (r *relaxation) firstPricesAreBest(c clock.Clock) bool {
	m := r.model
	if m.Resources.Count > 0 || m.HasCosts {
		return false
	}
	taskCountMatters := maxTasks(m, r.bounds.makespan) < 2*float64(len(r.placed))
	if taskCountMatters {
		return false
	}

	row := m.NewRow()
	for step, i := range r.placed {
		m.Fill(row, i)
		lowest, highest := infinity, 0.0
		for j, price := range r.prices.time {
			if price > 0 { // a nanosecond either way is rounding
				lowest = min(lowest, price*(row.Times[j]+1))
				highest = max(highest, price*(row.Times[j]-1))
			}
		}
		if highest > lowest*(1+NegligibleGap) || c.ExpiredAt(step, m.Nodes) {
			return false
		}
	}
	return true
}

// uncontendedMakespan returns the best makespan if no task had to wait for another. It is at least
// the makespan bound.
func (r *relaxation) uncontendedMakespan() float64 { return max(r.sweptMakespan, r.bounds.makespan) }

func (r *relaxation) estimate() Estimate {
	e := Estimate{Makespan: max(r.makespan, r.uncontendedMakespan())}
	if r.model.HasCosts {
		e.weight = r.model.Makespan
	}
	return e
}

func (r *relaxation) result() *Result {
	result := &Result{
		Bound:      r.bounds.objective,
		Placed:     r.placed,
		Prices:     r.prices,
		Cheapest:   r.cheapest,
		Typical:    r.typical,
		Estimate:   r.estimate(),
		Deadline:   r.deadline,
		Breadth:    newBreadth(&r.bounds),
		lowestCost: r.lowestCost,
		cutoff:     r.cutoff.time,
	}
	if r.timeValue > 0 {
		result.MakespanShare = r.model.Makespan / r.timeValue
	}
	return result
}
