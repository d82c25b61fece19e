package aco

import (
	"cmp"
	"math"

	"github.com/metasched/metasched"
)

// TrailRules holds the factors by which a [Trail] changes. Its zero value works
// well.
type TrailRules struct {
	_ [0]func()

	// Decay is λ, the share lost at each assignment, above 0 and below 1.
	// 0 means 0.2.
	Decay float64

	// Recovery is λ₁, the share gained at each release, above 0. 0 means
	// λ/(1−λ), which exactly undoes an assignment; more makes a busy trail grow
	// until it meets its upper bound.
	Recovery float64

	// Reward is λ₂ after a success, from 0 to below 1. Nil means 0.1.
	Reward *float64

	// Penalty is −λ₂ after a failure, from 0 to below 1. Nil means 0.2.
	Penalty *float64

	// Min and Max bound the pheromone. 0 means 0.01 for Min and 2 for Max.
	Min, Max float64
}

// Validate returns an error that matches [metasched.ErrInvalid] if a rule is out
// of range.
func (r TrailRules) Validate() error {
	f := r.factors()
	switch {
	case !(f.decay > 0 && f.decay < 1):
		return metasched.Invalidf("aco: TrailRules.Decay is %v, want above 0 and below 1", f.decay)
	case !(f.recovery > 0 && f.recovery < math.Inf(1)):
		return metasched.Invalidf("aco: TrailRules.Recovery is %v, want a finite number above 0", f.recovery)
	case !(f.reward >= 0 && f.reward < 1):
		return metasched.Invalidf("aco: TrailRules.Reward is %v, want from 0 to below 1", f.reward)
	case !(f.penalty >= 0 && f.penalty < 1):
		return metasched.Invalidf("aco: TrailRules.Penalty is %v, want from 0 to below 1", f.penalty)
	case !(f.min > 0 && f.min <= f.max && f.max < math.Inf(1)):
		return metasched.Invalidf("aco: TrailRules.Min is %v and Max is %v, want 0 < Min <= Max < +Inf",
			f.min, f.max)
	}
	return nil
}

// factors is TrailRules with the defaults filled in.
type factors struct {
	decay, recovery, reward, penalty, min, max float64
}

func (r TrailRules) factors() factors {
	decay := cmp.Or(r.Decay, 0.2)
	return factors{
		decay:    decay,
		recovery: cmp.Or(r.Recovery, decay/(1-decay)),
		reward:   *cmp.Or(r.Reward, new(0.1)),
		penalty:  *cmp.Or(r.Penalty, new(0.2)),
		min:      cmp.Or(r.Min, 0.01),
		max:      cmp.Or(r.Max, 2),
	}
}

// A Trail is the pheromone of one resource, such as a node: it falls while work is
// assigned, returns when work ends, and remembers how that work went. It follows
// MAG's equations 5, 6 and 9 to 11. Make one with [NewTrail]; it is not safe for
// concurrent use.
type Trail struct {
	factors
	initial float64

	// τ = standing·(1−λ)^running. With the decay kept apart, a trail that was held
	// at its lower bound by much work still returns to where it was.
	standing float64
	running  int64
	ended    int64
}

// NewTrail returns a trail at the given level, which [Resources.Pheromone] can
// supply. The level is brought within the rules' bounds.
func NewTrail(initial float64, rules TrailRules) (*Trail, error) {
	if err := rules.Validate(); err != nil {
		return nil, err
	}
	if !(initial >= 0) {
		return nil, metasched.Invalidf("aco: the initial pheromone is %v, want at least 0", initial)
	}
	t := &Trail{factors: rules.factors()}
	t.set(initial)
	t.initial = t.standing
	return t, nil
}

func (t *Trail) set(standing float64) { t.standing = min(max(standing, t.min), t.max) }

// Level returns τ, which always lies within the rules' bounds.
func (t *Trail) Level() float64 {
	return max(t.standing*math.Pow(1-t.decay, float64(t.running)), t.min)
}

// LoadFactor returns v = (ended + 1)/(assigned + 1), by which τ is multiplied when
// a resource is chosen. This is equation 6, repaired: as printed, v is 0 until
// some work has ended, which starves every unused resource.
func (t *Trail) LoadFactor() float64 {
	return float64(t.ended+1) / float64(t.ended+t.running+1)
}

// Seed adds τG, the share, from 0 to 1, of an elite's choices that went to this
// resource (equation 5): τ ← τ + τG.
func (t *Trail) Seed(share float64) { t.set(t.standing + unit(share)) }

// Assign records new work (equation 9): τ ← (1−λ)·τ.
func (t *Trail) Assign() { t.running++ }

// Release records work that ended with no verdict, as when it is cancelled:
// τ ← (1+λ₁)·τ. This is equation 10, repaired: it is printed with a minus.
func (t *Trail) Release() { t.end(0) }

// Reward records work that succeeded (equation 11): τ ← (1+λ₂)(1+λ₁)·τ. It
// includes [Trail.Release].
func (t *Trail) Reward() { t.end(t.reward) }

// Penalize records work that failed: equation 11 with λ₂ below 0. It includes
// [Trail.Release].
func (t *Trail) Penalize() { t.end(-t.penalty) }

// end has only the verdict to apply when no work is running.
func (t *Trail) end(verdict float64) {
	factor := 1 + verdict
	if t.running > 0 {
		t.running--
		t.ended++
		factor *= (1 - t.decay) * (1 + t.recovery)
	}
	t.set(t.standing * factor)
}

// Evaporate forgets a share, from 0 to 1, of what the trail has learnt: it moves
// that far back toward its initial level.
func (t *Trail) Evaporate(share float64) {
	t.set(t.standing + unit(share)*(t.initial-t.standing))
}

// unit brings x within 0 to 1. NaN becomes 0.
func unit(x float64) float64 {
	if x > 0 {
		return min(x, 1)
	}
	return 0
}

// A TrailState is all that a [Trail] has learnt, for storing it.
type TrailState struct {
	_ [0]func()

	// Standing is τ with no work running.
	Standing float64

	// Running and Ended count the work.
	Running, Ended int64
}

// State returns what the trail has learnt.
func (t *Trail) State() TrailState {
	return TrailState{Standing: t.standing, Running: t.running, Ended: t.ended}
}

// SetState replaces what the trail has learnt. Its rules and its initial level stay, and
// figures that are out of range are brought within it.
func (t *Trail) SetState(s TrailState) {
	t.set(s.Standing)
	if math.IsNaN(s.Standing) {
		t.standing = t.initial
	}
	t.running = min(max(s.Running, 0), 1<<61)
	t.ended = min(max(s.Ended, 0), 1<<61)
}
