package search

import (
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
)

// A target chooses, stage by stage, the makespan that a walker aims at.
type target struct {
	model    *model.Model
	guidance *guidance

	start float64 // the makespan of the plan that the walker began on
	best  float64 // the objective of the best plan, a stage ago
	ease  float64 // the share of its ease that is left
}

func newTarget(k *Candidates, makespan float64) target {
	return target{model: k.space.model, guidance: &k.guidance, start: makespan, ease: 1}
}

// limit returns a makespan that only plans no better than the best reach.
func (t *target) limit(best float64) float64 {
	if t.model.Makespan == 0 || t.guidance.crowded {
		return infinity
	}
	return best / t.model.Makespan * (1 - pricing.Rounding)
}

// next returns the makespan that lies a share, the ease, of the way from what the relaxation promises
// to what the best plan has. It is told whether the walker has met the last one.
func (t *target) next(ease, best float64, met bool) float64 {
	m, g := t.model, t.guidance
	if m.Makespan == 0 {
		return g.aim
	}
	room := max(best-g.bound, 0) / m.Makespan
	if !m.HasCosts && m.Response == 0 && !g.crowded {
		// A slot that ends on the target must not be over it by a rounding error.
		return min(g.aim+ease*room, best/m.Makespan-m.Summary.TimeUnit) + m.Summary.TimeUnit/1024
	}
	// Part of the gap lies in other terms, which the start's makespan leaves out. They gain from a later
	// target, but it comes no later while meeting it still makes plans better.
	if met && best < t.best {
		t.ease *= tightening
	}
	t.best = best
	return g.aim + min(ease*t.ease, 1)*min(room, max(t.start-g.aim, 0)+room*leastRoom)
}
