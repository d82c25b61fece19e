package pricing

import (
	"math"
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
)

// Where a node's tasks are of nearly one length, the relaxation fills it with, say, 13.6
// of them, and a plan can use only 13. The limit on their number is thus a second
// constraint beside the limit on their time.
//
// A surrogate constraint blends the two into one, so that a node still has a single price.
// The node counts a task of time t as t + θ·(even − t), where even is the node's time
// divided by the most tasks that fit in it.
type surrogate struct {
	theta, even float64
	step        float64 // the last change of theta
}

func (s *surrogate) apply(time float64) float64 { return time + s.theta*(s.even-time) }

// mostTasks returns how many tasks node j can finish by a time.
func (r *relaxation) mostTasks(j int, by float64) float64 {
	return r.model.Slots[j].MaxTasks(by*(1+Rounding), r.model.Summary.Shortest[j])
}

// places returns the sum of mostTasks over the nodes.
func (r *relaxation) places(by float64) float64 {
	places := 0.0
	for j := range r.model.Nodes {
		places += r.mostTasks(j, by)
	}
	return places
}

// surrogateMakespanFor is [Prices.makespanFor] under surrogate constraints.
func (r *relaxation) surrogateMakespanFor(value float64) float64 {
	return r.firstMakespan(func(makespan float64) bool {
		have := 0.0
		for j, s := range r.prices.surrogates {
			supply, _ := r.model.Slots[j].Supply(makespan)
			if s.theta > 0 {
				supply += s.theta * (s.even*r.mostTasks(j, makespan) - supply)
			}
			have += r.prices.time[j] * supply
		}
		return have*(1+Rounding) >= value
	})
}

// runSurrogateEpochs goes on pricing with surrogate constraints, if some node is asked for
// more tasks than it can hold.
func (r *relaxation) runSurrogateEpochs(c clock.Clock, b *balancer) {
	if m := r.model; m.HasCosts || m.Response > 0 || m.Makespan == 0 || !r.overbooked(b.tasks) {
		return
	}
	r.prices.surrogates = make([]surrogate, r.model.Nodes)
	timely := c.Share(TimeShare)
	var settled Prices // the last that were in balance
	for epoch := range surrogateEpochs {
		began := time.Now()
		r.adjustSurrogates(b.tasks, b.demand)
		smoothing := surrogateSmoothing * math.Pow(lastSmoothing/surrogateSmoothing, float64(epoch)/(surrogateEpochs-1))
		tasks, choice := r.sample(epoch, smoothing)
		if !r.list(c, tasks, choice) || r.closed() {
			return
		}
		b.balance(timely, smoothing)
		if b.surplus() < mostSurplus {
			settled = r.prices.clone()
		} else if settled.time != nil { // the smoothing has become too fine, and prices would only drift further
			r.prices = settled
			return
		}
		if !timely.HasRoomFor(time.Since(began)) {
			return
		}
	}
}

// overbooked reports whether some node is asked for more tasks than it can hold.
func (r *relaxation) overbooked(tasks []float64) bool {
	for j, asked := range tasks {
		if most := r.mostTasks(j, r.bound/r.model.Makespan); most > 0 && asked > most*(1+overbooking) {
			return true
		}
	}
	return false
}

// adjustSurrogates raises a node's θ if its places are scarcer than its time, and lowers it if
// not. It takes how many tasks each node is asked for, and how much time it charges them.
func (r *relaxation) adjustSurrogates(tasks, demand []float64) {
	m := r.model
	makespan := r.bound / m.Makespan
	for j := range m.Nodes {
		s, most := &r.prices.surrogates[j], r.mostTasks(j, makespan)
		if tasks[j] == 0 || demand[j] == 0 || most == 0 || most == infinity {
			continue
		}
		charged := demand[j] / tasks[j]
		mean := max((charged-s.theta*s.even)/(1-s.theta), m.Summary.Shortest[j])
		supply, _ := m.Slots[j].Supply(makespan)
		s.even = supply / most

		// Steps halve when they turn round, and otherwise grow slowly.
		step := math.Copysign(thetaStep, s.even-mean)
		if step*s.step < 0 {
			step = -s.step / 2
		} else if s.step != 0 {
			step = math.Copysign(min(1.2*math.Abs(s.step), thetaStep), step)
		}
		s.theta, s.step = min(max(s.theta+step, 0), mostTheta), step
		r.prices.time[j] *= charged / s.apply(mean) // the node's mean task pays what it did
	}
}
