package schedule

import (
	"math"

	"github.com/metasched/metasched"
)

// Makespan is a plateau, which most moves leave as it is, so the walker's energy is instead
//
//	Σ energy of the options taken  +  Σ penalty of each lane's excess over a target.
//
// The penalty starts soft, so that even long tasks move freely and settle where the
// prices want them. As it stiffens, tasks freeze from the longest down, and the
// short ones that still move level the loads.

// A spring is a lane's penalty. With z its excess, in sizes, the penalty is
// 2·slope·z above the target, plus curve·z² on both sides.
type spring struct {
	excess, penalty float64
	slope, curve    float64
}

func (s *spring) at(excess float64) float64 {
	return s.slope*(excess+math.Abs(excess)) + s.curve*excess*excess
}

func (s *spring) add(size float64) {
	s.excess += size
	s.penalty = s.at(s.excess)
}

// Temperatures implements [metasched.GuidedWalker].
func (w *walker) Temperatures() (start, end float64) {
	return hotTemperature * w.market.grain(), coldTemperature * w.market.grain()
}

// Begin implements [metasched.GuidedWalker].
func (w *walker) Begin(stage metasched.Stage) {
	between := func(hot, cold float64) float64 { return hot * math.Pow(cold/hot, stage.Cooled) }
	w.temperature = stage.Temperature
	w.recount()
	w.adapt()
	w.listExits(between(hotReach, coldReach) * w.market.reach())

	target := w.target(between(hotEase, coldEase), w.objectiveIn(stage.Best)*second)
	slope, curve := w.weight*between(hotSlope, coldSlope)/2, w.weight*between(hotCurve, coldCurve)
	for l := range w.springs {
		s := &w.springs[l]
		*s = spring{slope: slope * w.stiffness[l], curve: curve * w.worth[l] * w.worth[l]}
		s.add(w.rate[l] * (w.lanes[l].ready + w.work[l] - target))
	}
}

// target returns the makespan to aim at: a share of the way from what the relaxation
// promises to what the best plan so far has.
func (w *walker) target(ease, best float64) float64 {
	if w.makespanWeight == 0 {
		return w.aim
	}
	room := max(best-w.market.bound, 0) / w.makespanWeight
	if w.hasPairCosts() || w.Objective.Response > 0 || w.crowded {
		// Part of the gap lies in other terms, which the start's makespan leaves out.
		return w.aim + min(ease, 1)*min(room, max(w.startMakespan-w.aim, 0)+room*leastRoom)
	}
	return min(w.aim+ease*room, best/w.makespanWeight-w.unit)
}

// sample notes which lanes are over the target.
func (w *walker) sample() {
	w.untilSample = max(len(w.springs), 16)
	w.samples++
	for l := range w.springs {
		if w.springs[l].excess > 0 && w.count[l] > 0 {
			w.overs[l]++
		}
	}
}

// adapt stiffens the lanes that were over the target more often than the mean, and
// softens the rest.
func (w *walker) adapt() {
	if w.samples == 0 {
		return
	}
	mean := 0.0
	for _, overs := range w.overs {
		mean += float64(overs) / float64(w.outside())
	}
	for l, overs := range w.overs {
		w.stiffness[l] = math.Exp((1-forgetting)*math.Log(w.stiffness[l]) + adaptation*(float64(overs)-mean)/float64(w.samples))
	}
	clear(w.overs)
	w.samples = 0
}
