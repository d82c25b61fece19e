package pricing

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// A balancer moves a relaxation's prices toward the point where demand meets supply, on
// the pairs that are listed.
type balancer struct {
	relaxation *relaxation
	demand     demand

	// For each constraint:
	velocity []float64
	regions  []trustRegion

	meanNeed  []float64 // for each resource, over the tasks that need it
	timeShare float64   // the share of the value of time that the time prices sum to; see adjustTimeShare
	stepScale float64   // the timeStepScale of the mean task
	overshot  bool      // whether time prices have overshot, so that their trust regions must not grow
}

func newBalancer(r *relaxation) *balancer {
	return &balancer{
		relaxation: r,
		demand:     newDemand(r),
		velocity:   make([]float64, constraints(r.model)),
		regions:    make([]trustRegion, constraints(r.model)),
		meanNeed:   meanNeeds(r.model),
		timeShare:  1,
	}
}

func meanNeeds(m *model.Model) []float64 {
	means := make([]float64, m.Resources.Count)
	counts := make([]float64, m.Resources.Count)
	for _, needs := range m.Resources.Needs {
		for _, n := range needs {
			counts[n.Resource]++
			means[n.Resource] += (float64(n.Amount) - means[n.Resource]) / counts[n.Resource]
		}
	}
	return means
}

// balance runs the rounds of one epoch, and returns how far the prices drifted.
func (b *balancer) balance(c clock.Clock, smoothing float64) float64 {
	b.beginRegions(smoothing)
	clear(b.velocity)
	b.demand.reset()

	for range roundsPerEpoch {
		done := b.demand.update(c, smoothing)
		if !done {
			break
		}
		imbalance := b.step(smoothing)
		if imbalance < balanceTolerance*smoothing {
			break
		}
	}
	return b.drift(smoothing)
}

// beginRegions sets how far each price may move in an epoch. It reads the last epoch's demand.
func (b *balancer) beginRegions(smoothing float64) {
	r := b.relaxation
	m := r.model
	paidForTime, _ := r.prices.ofSupply(m.Slots, r.makespan)
	b.stepScale = b.timeStepScale(paidForTime / float64(len(r.placed)))

	for j, price := range r.prices.time {
		scale := b.stepScale
		if tasks := b.demand.tasks[j]; tasks > 0 {
			scale = b.timeStepScale(price * b.demand.amount[j] / tasks)
		}
		usual := math.Log1p(timeRadius * smoothing * scale)
		limit := maxRadius
		if b.overshot {
			limit = usual
		}
		b.regions[j].begin(price, usual, limit)
	}

	for at, price := range r.prices.resource {
		unit := r.typical / b.meanNeed[at%m.Resources.Count]
		b.regions[m.Nodes+at].begin(price, resourceRadius*smoothing*unit, maxRadius*unit)
	}
}

// timeStepScale takes what a task pays for time. Where most of what it pays is pair costs, a time price
// has to move further to have the same effect, and the result says how many times as far.
func (b *balancer) timeStepScale(paidForTime float64) float64 {
	r := b.relaxation
	if !r.model.HasCosts {
		return 1
	}
	return clamp(r.typical/paidForTime, 1, maxStepScale)
}

// step moves each price by a damped Newton step, with momentum, toward where its
// demand meets its supply. It returns the largest imbalance, as a share.
func (b *balancer) step(smoothing float64) float64 {
	r := b.relaxation
	m := r.model
	paidForTime := 0.0
	for j, price := range r.prices.time {
		paidForTime += price * b.demand.amount[j]
	}
	r.makespan = r.prices.makespanFor(m.Slots, paidForTime)

	timeImbalance := b.stepTimePrices()
	resourceImbalance := b.stepResourcePrices()
	shareImbalance := b.adjustTimeShare(smoothing)
	r.prices.rescale(m.Slots, r.makespan, b.timeShare*r.timeValue)
	return max(timeImbalance, resourceImbalance, shareImbalance)
}

func (b *balancer) stepTimePrices() (imbalance float64) {
	r := b.relaxation
	for j, price := range r.prices.time {
		if price > 0 {
			supply, _ := r.model.Slots[j].Supply(r.makespan)
			excess := b.demand.amount[j] - supply
			imbalance = max(imbalance, math.Abs(excess)/max(supply, 1))

			region := &b.regions[j]
			b.accelerate(j, excess, price)
			region.move(b.velocity[j], -infinity)
			r.prices.time[j] = region.anchor * math.Exp(region.shift)
		}
	}
	return imbalance
}

func (b *balancer) stepResourcePrices() (imbalance float64) {
	r := b.relaxation
	for at, price := range r.prices.resource {
		constraint := r.model.Nodes + at
		supply := resourceSupply(r.model, at)
		excess := b.demand.amount[constraint] - supply
		if excess > 0 || price > 0 {
			imbalance = max(imbalance, math.Abs(excess)/max(supply, 1))

			region := &b.regions[constraint]
			b.accelerate(constraint, excess, 1)
			region.move(b.velocity[constraint], -region.anchor)
			r.prices.resource[at] = region.anchor + region.shift
		}
	}
	return imbalance
}

// accelerate adds a Newton step to the velocity of one constraint's price, which is in units of scale.
// excess is the constraint's demand less its supply.
func (b *balancer) accelerate(constraint int, excess, scale float64) {
	if excess == 0 {
		return
	}
	step := damping * excess / (b.demand.slope[constraint] * scale)
	limit := b.regions[constraint].radius / minStepsPerRadius
	b.velocity[constraint] = clamp(momentum*b.velocity[constraint]+step, -limit, limit)
}

// adjustTimeShare lowers the time prices where single tasks fix the makespan. Time before that makespan is
// worth less than the objective says, and tasks should rather go where their own costs are low.
func (b *balancer) adjustTimeShare(smoothing float64) (imbalance float64) {
	r := b.relaxation
	applies := r.model.HasCosts && r.model.Response == 0 && r.makespan > 0
	if !applies {
		return 0
	}
	filled := r.makespan / r.uncontendedMakespan()
	rate := min(smoothing*b.stepScale, firstSmoothing)
	factor := math.Pow(clamp(filled, 1/maxShareFactor, maxShareFactor), rate)
	b.timeShare = min(b.timeShare*factor, 1)
	return b.timeShare * (1 - filled)
}

// drift returns how far the prices have moved in the epoch: the mean change of their logarithms,
// weighted by what they bring in.
func (b *balancer) drift(smoothing float64) float64 {
	r := b.relaxation
	m := r.model
	drift := 0.0
	for j, region := range b.regions[:m.Nodes] {
		supply, _ := m.Slots[j].Supply(r.makespan)
		drift += region.anchor * supply * min(region.progress(), smoothing*b.stepScale)
	}
	for at, region := range b.regions[m.Nodes:] {
		drift += region.progress() * resourceSupply(m, at)
	}
	return drift / (r.typical * float64(len(r.placed)))
}

// overload returns the share of the tasks for which the nodes that they ask for have no time. Unlike
// drift, it counts cheap nodes in full: they add little to a bound, but a search has to fill them too.
func (b *balancer) overload() float64 {
	r := b.relaxation
	excessTasks := 0.0
	for j, tasks := range b.demand.tasks {
		supply, _ := r.model.Slots[j].Supply(r.makespan)
		if asked := b.demand.amount[j]; asked > supply {
			excessTasks += tasks * (1 - supply/asked)
		}
	}
	return excessTasks / float64(len(r.placed))
}

func clamp(value, low, high float64) float64 { return min(max(value, low), high) }
