package pricing

import (
	"math"
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// A surrogate constraint blends a node's limit on time with a limit on its number of tasks.
//
// Where a node's tasks are of nearly one length, the relaxation fills it with, say, 13.6
// of them, and a plan can use only 13. The limit on their number is thus a second
// constraint beside the limit on their time.
//
// The two are blended into one, so that a node still has a single price.
// The node counts a task of time t as t + θ·(even − t), where even is the node's time
// divided by the most tasks that fit in it.
type surrogate struct {
	theta, even float64
	step        float64 // the last change of theta
}

func (s *surrogate) apply(time float64) float64 { return time + s.theta*(s.even-time) }

// moveTheta takes a step in the direction of a number's sign. Steps halve when they turn round, and
// otherwise grow slowly.
func (s *surrogate) moveTheta(direction float64) {
	step := math.Copysign(maxThetaStep, direction)
	if step*s.step < 0 {
		step = -s.step / 2
	} else if s.step != 0 {
		step = math.Copysign(min(thetaStepGrowth*math.Abs(s.step), maxThetaStep), step)
	}
	s.theta = clamp(s.theta+step, 0, maxTheta)
	s.step = step
}

// ofSurrogateSupply is [Prices.ofSupply] under surrogate constraints.
func (p *Prices) ofSurrogateSupply(m *model.Model, makespan float64) float64 {
	value := 0.0
	for j, s := range p.surrogates {
		supply, _ := m.Slots[j].Supply(makespan)
		if s.theta > 0 {
			supply += s.theta * (s.even*maxTasksOn(m, j, makespan) - supply)
		}
		value += p.time[j] * supply
	}
	return value
}

// A surrogateSearch goes on from [columnGeneration], with epochs that also adjust the surrogate constraints.
type surrogateSearch struct {
	relaxation *relaxation
	balancer   *balancer
}

// run does nothing unless makespan is all that counts, and some node is asked for more tasks than it can hold.
func (s surrogateSearch) run(c clock.Clock) {
	r, b := s.relaxation, s.balancer
	m := r.model
	objectiveIsMakespan := m.Makespan > 0 && m.Response == 0 && !m.HasCosts
	if !objectiveIsMakespan || !s.tooManyTasks() {
		return
	}

	r.prices.surrogates = make([]surrogate, m.Nodes)
	pricingClock := c.Share(TimeShare)
	var lastBalanced Prices
	for epoch := range surrogateEpochs {
		began := time.Now()
		s.adjust()
		progress := float64(epoch) / (surrogateEpochs - 1)
		smoothing := surrogateSmoothing * math.Pow(lastSmoothing/surrogateSmoothing, progress)
		tasks, sel := sampleTasks(r, epoch, smoothing)
		done := r.listPairs(c, tasks, sel)
		if !done || r.bounds.gapClosed() {
			return
		}

		b.balance(pricingClock, smoothing)
		if b.overload() < maxOverload {
			lastBalanced = r.prices.clone()
		} else if lastBalanced.time != nil { // the smoothing has become too fine, and prices would only drift further
			r.prices = lastBalanced
			return
		}
		if !pricingClock.HasRoomFor(time.Since(began)) {
			return
		}
	}
}

// makespan returns the makespan at which the nodes' limits are taken.
func (s surrogateSearch) makespan() float64 {
	return s.relaxation.bounds.objective / s.relaxation.model.Makespan
}

// tooManyTasks reports whether some node is asked for more tasks than it can hold.
func (s surrogateSearch) tooManyTasks() bool {
	for j, asked := range s.balancer.demand.tasks {
		limit := maxTasksOn(s.relaxation.model, j, s.makespan())
		if limit > 0 && asked > limit*(1+taskCountTolerance) {
			return true
		}
	}
	return false
}

// adjust raises a node's θ if its limit on tasks is tighter than its limit on time, and lowers it if not.
func (s surrogateSearch) adjust() {
	r := s.relaxation
	m := r.model
	d := &s.balancer.demand
	makespan := s.makespan()
	for j := range m.Nodes {
		limit := maxTasksOn(m, j, makespan)
		idle := d.tasks[j] == 0 || d.amount[j] == 0
		if idle || limit == 0 || limit == infinity {
			continue
		}

		own := &r.prices.surrogates[j]
		meanCharged := d.amount[j] / d.tasks[j]
		meanTime := max((meanCharged-own.theta*own.even)/(1-own.theta), m.Summary.Shortest[j])
		supply, _ := m.Slots[j].Supply(makespan)
		own.even = supply / limit
		own.moveTheta(own.even - meanTime)
		r.prices.time[j] *= meanCharged / own.apply(meanTime) // the node's mean task pays what it did
	}
}
