package schedule

import (
	"math"
	"time"
)

// Where a node's tasks are of nearly one length, the relaxation fills it with, say, 13.6
// of them, and a plan can use only 13. The limit on their number is thus a second
// constraint beside the limit on their time.
//
// A tilt blends the two into one, so that a node still has a single price. Tilted by θ,
// a node counts a task of time t as t + θ·(even − t), where even is the node's time
// divided by the most tasks that fit in it.
type tilt struct {
	theta, even float64
	step        float64 // the last change of theta
}

func (t *tilt) apply(time float64) float64 { return time + t.theta*(t.even-time) }

// tilted returns the time that node j charges for.
func (k *market) tilted(j int, time float64) float64 {
	if k.tilts == nil {
		return time
	}
	return k.tilts[j].apply(time)
}

// mostTasks returns how many tasks node j can finish by a time.
func (k *market) mostTasks(j int, by float64) float64 {
	return k.slots[j].places(by*(1+rounding), k.shortest[j])
}

// places returns the sum of mostTasks over the nodes.
func (k *market) places(by float64) float64 {
	places := 0.0
	for j := range k.slots {
		places += k.mostTasks(j, by)
	}
	return places
}

// countedHorizon returns the least makespan, from the horizon on, at which the nodes
// have a place for every task. With equal tasks, that is the optimum.
func (k *market) countedHorizon() float64 {
	return k.firstMakespan(func(makespan float64) bool { return k.places(makespan) >= float64(len(k.placed)) })
}

// tiltedLevelOf is levelOf under tilts.
func (k *market) tiltedLevelOf(value float64) float64 {
	return k.firstMakespan(func(makespan float64) bool {
		have := 0.0
		for j, t := range k.tilts {
			supply, _ := k.slots[j].supply(makespan)
			if t.theta > 0 {
				supply += t.theta * (t.even*k.mostTasks(j, makespan) - supply)
			}
			have += k.time[j] * supply
		}
		return have*(1+rounding) >= value
	})
}

// firstMakespan returns the least makespan, from the horizon on, that suffices. All longer
// ones must suffice too.
func (k *market) firstMakespan(suffices func(makespan float64) bool) float64 {
	if suffices(k.horizon) {
		return k.horizon
	}
	// Invariant: low units do not suffice, and high units do, or are past any Duration.
	low, high := k.horizon/k.unit, math.Ceil(math.MaxInt64/k.unit)
	for {
		middle := math.Floor((low + high) / 2)
		switch {
		case middle <= low || middle >= high:
			return high * k.unit
		case suffices(middle * k.unit):
			high = middle
		default:
			low = middle
		}
	}
}

// recount goes on pricing with tilts, if some node is asked for more tasks than it can hold.
func (b *balancer) recount(c clock, enough float64) {
	if b.hasPairCosts() || b.Objective.Response > 0 || b.makespanWeight == 0 || !b.overbooked() {
		return
	}
	b.tilts = make([]tilt, len(b.time))
	timely := c.share(pricingShare)
	for epoch := range tiltEpochs {
		began := time.Now()
		b.retilt()
		blur := tiltBlur * math.Pow(lastBlur/tiltBlur, float64(epoch)/(tiltEpochs-1))
		tasks, choice := b.sample(epoch, blur)
		if !b.quote(c, tasks, choice) || b.closes(enough) {
			return
		}
		if b.balance(timely, blur); !timely.hasRoomFor(time.Since(began)) {
			return
		}
	}
}

func (b *balancer) overbooked() bool {
	for j, heads := range b.heads {
		if most := b.mostTasks(j, b.bound/b.makespanWeight); most > 0 && heads > most*(1+overbooking) {
			return true
		}
	}
	return false
}

// retilt tilts each node further if its places are scarcer than its time, and back if not.
func (b *balancer) retilt() {
	makespan := b.bound / b.makespanWeight
	for j := range b.tilts {
		t, most := &b.tilts[j], b.mostTasks(j, makespan)
		if b.heads[j] == 0 || b.demand[j] == 0 || most == 0 || most == infinity {
			continue
		}
		charged := b.demand[j] / b.heads[j]
		mean := max((charged-t.theta*t.even)/(1-t.theta), b.shortest[j])
		supply, _ := b.slots[j].supply(makespan)
		t.even = supply / most

		// Steps halve when they turn round, and otherwise grow slowly.
		step := math.Copysign(tiltStep, t.even-mean)
		if step*t.step < 0 {
			step = -t.step / 2
		} else if t.step != 0 {
			step = math.Copysign(min(1.2*math.Abs(t.step), tiltStep), step)
		}
		t.theta, t.step = min(max(t.theta+step, 0), steepestTilt), step
		b.time[j] *= charged / t.apply(mean) // the node's mean task pays what it did
	}
}
