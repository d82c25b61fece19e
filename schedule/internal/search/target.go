package search

import (
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
)

// A target chooses, stage by stage, the makespan that a walker aims at.
type target struct {
	model    *model.Model
	guidance *guidance

	startMakespan float64 // of the plan that the walker began on
	lastBest      float64 // the objective of the best plan, a stage ago
	slackScale    float64 // the share of the slack that tightening has left
}

func newTarget(k *Candidates, makespan float64) target {
	return target{model: k.space.model, guidance: &k.guidance, startMakespan: makespan, slackScale: 1}
}

// limit takes the best objective so far, and returns a makespan that no better plan reaches.
func (t *target) limit(best float64) float64 {
	if t.model.Makespan == 0 || t.guidance.crowded {
		return infinity
	}
	return best / t.model.Makespan * (1 - pricing.Rounding)
}

// next returns the makespan that lies a share, the slack, of the way from the relaxation's estimate
// to what the best plan has. met tells whether the walker has met the last target.
func (t *target) next(slack, best float64, met bool) float64 {
	m, g := t.model, t.guidance
	if m.Makespan == 0 {
		return g.estimate
	}
	gap := max(best-g.bound, 0) / m.Makespan

	if !m.HasCosts && m.Response == 0 && !g.crowded {
		// A slot that ends on the target must not be over it by a rounding error.
		const toleranceDivisor = 1024
		unit := m.Summary.TimeUnit
		return min(g.estimate+slack*gap, best/m.Makespan-unit) + unit/toleranceDivisor
	}

	// Part of the gap lies in other terms, which the start's makespan leaves out. They gain from a later
	// target, but it comes no later while meeting it still makes plans better.
	if met && best < t.lastBest {
		t.slackScale *= tightening
	}
	t.lastBest = best
	makespanGap := min(gap, max(t.startMakespan-g.estimate, 0)+gap*minMakespanGap)
	return g.estimate + min(slack*t.slackScale, 1)*makespanGap
}
