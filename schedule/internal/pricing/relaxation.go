package pricing

import "github.com/metasched/metasched/schedule/internal/model"

// A relaxation is the state of one call of [Relax].
type relaxation struct {
	model               *model.Model
	placed              []int
	incumbent           float64
	deadline            float64 // no plan as good as the incumbent ends later
	cutoff, leastCutoff float64 // see cutoff.go

	// timeValue is what a unit of makespan is worth, response time included: the
	// placed tasks wait for about half the makespan each.
	timeValue float64
	prices    Prices
	best      checkpoint

	makespanBound float64 // needs no prices
	unqueued      float64 // the best makespan if no task had to wait for another; at least makespanBound
	makespan      float64 // of the relaxation

	cheapest   []float64 // what each task pays at least
	lowestCost []float64 // each task's lowest pair cost
	typical    float64
	pairs      Pairs
	balanced   bool // whether an epoch has moved the prices

	bound         float64 // the best proven so far
	proved        float64 // by the last prices, for the plans that end by the cutoff, above the lowest pair costs
	responseBound float64 // the part of it that is response time
}

func newRelaxation(m *model.Model, request Request) *relaxation {
	r := &relaxation{
		model: m, placed: request.Placed, incumbent: request.Incumbent, deadline: infinity,
		timeValue: m.Makespan + m.Response*float64(len(request.Placed))/2,
		prices: Prices{
			time: make([]float64, m.Nodes), resource: make([]float64, len(m.Resources.Room.Left)), resources: m.Resources.Count,
		},
		cheapest: make([]float64, m.Tasks), lowestCost: make([]float64, m.Tasks), typical: 1,
	}
	if m.Makespan > 0 {
		r.deadline = r.incumbent / m.Makespan * (1 + Rounding)
	}
	r.proveWithoutPrices()
	r.makespan, r.unqueued, r.cutoff = r.makespanBound, r.makespanBound, infinity

	// These are the right prices if nodes differ only in speed.
	for j, slowness := range m.Summary.Slowness {
		if slowness > 0 && m.Slots[j].Ready(0) <= r.deadline {
			r.prices.time[j] = 1 / slowness
		}
	}
	r.prices.rescale(m.Slots, r.makespan, r.timeValue)
	return r
}

// closed reports whether the incumbent is proved optimal.
func (r *relaxation) closed() bool { return r.incumbent <= r.bound*(1+NegligibleGap) }

func (r *relaxation) result() *Result {
	result := &Result{
		Bound: r.bound, Placed: r.placed, Prices: r.prices, Cheapest: r.cheapest, Typical: r.typical,
		Aim: r.aim(), Deadline: r.deadline, Breadth: r.breadth(), lowestCost: r.lowestCost, cutoff: r.cutoff,
	}
	if r.timeValue > 0 {
		result.MakespanShare = r.model.Makespan / r.timeValue
	}
	return result
}

// An Aim is the makespan that a good plan is expected to have.
type Aim struct {
	Makespan float64
	weight   float64
}

// Overshoot returns what it costs to finish at a time, if that is past the aim. It
// steers the search where prices do not, and is no part of any bound.
func (a Aim) Overshoot(finish float64) float64 { return a.weight * max(finish-a.Makespan, 0) }

func (r *relaxation) aim() Aim {
	aim := Aim{Makespan: max(r.makespan, r.unqueued)}
	if r.model.HasCosts {
		aim.weight = r.model.Makespan
	}
	return aim
}
