package search

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/model"
)

// A builder places the tasks from the largest down. An option is the more desirable
// the smaller its reduced cost and the earlier it finishes, above all past the relaxation's
// makespan. This is MAG's η = 1/(ready time + run time), guided by prices.
type builder struct {
	candidates *Candidates
	step       int
	ready      []float64 // by slot
	room       model.Room
}

func (k *Candidates) newBuilder() metasched.Builder {
	return &builder{
		candidates: k,
		ready:      make([]float64, len(k.space.slots)),
		room:       k.space.model.Resources.Room.Clone(),
	}
}

// Reset implements [metasched.Builder].
func (b *builder) Reset(*rand.Rand) {
	s := b.candidates.space
	b.step = 0
	copy(b.room.Left, s.model.Resources.Room.Left)
	for l, slot := range s.slots {
		b.ready[l] = slot.ready
	}
}

// Next implements [metasched.Builder].
func (b *builder) Next(desirability []float64) int {
	k := b.candidates
	s := k.space
	i := k.order[b.step]
	options := s.optionsOf(i)
	priced := k.priced[s.first[i]:]
	needs := s.model.Needs(i)
	due := k.guidance.estimate * (1 + builderSlack)

	// Each desirability first holds the option's loss, which is +Inf if the task has no room there.
	losses := desirability[:len(options)]
	minLoss := infinity
	for v, o := range options {
		loss := infinity
		if j := s.nodeOf(o); j != none && b.room.Fits(j, needs) {
			lateness := b.ready[o.slot] + o.time - due
			loss = priced[v].reducedCost + builderLevelling*lateness/(due+1)
			if lateness > 0 {
				loss += builderSlope * k.rate[o.slot] * lateness
			}
		}
		losses[v] = loss
		if loss < minLoss {
			minLoss = loss
		}
	}

	for v, loss := range losses {
		switch {
		case loss < infinity:
			nearness := builderTolerance / (builderTolerance + (loss - minLoss))
			desirability[v] = nearness * nearness
		case minLoss == infinity && options[v].slot == s.unplacedSlot():
			desirability[v] = 1
		default:
			desirability[v] = 0
		}
	}
	return i
}

// Choose implements [metasched.Builder].
func (b *builder) Choose(value int) {
	s := b.candidates.space
	i := b.candidates.order[b.step]
	b.step++

	o := s.optionsOf(i)[value]
	needs := s.model.Needs(i)
	if j := s.nodeOf(o); j != none && b.room.Fits(j, needs) {
		b.ready[o.slot] += o.time
		b.room.Take(j, needs)
	}
}

// Greedy returns the vector of the most desirable choices.
func (k *Candidates) Greedy() []int {
	x := make([]int, k.space.model.Tasks)
	k.construct(nil, x)
	return x
}

// construct fills x with the most desirable choices. With an rng, each desirability
// is first squared and multiplied by a random factor.
func (k *Candidates) construct(rng *rand.Rand, x []int) {
	b := k.newBuilder()
	b.Reset(rng)
	desirability := make([]float64, k.space.maxOptions)
	for range x {
		i := b.Next(desirability)
		own := desirability[:len(k.space.optionsOf(i))]
		if rng != nil && len(own) > 1 {
			for v := range own {
				own[v] *= own[v] * rng.ExpFloat64()
			}
		}
		x[i] = slices.Index(own, slices.Max(own))
		b.Choose(x[i])
	}
}
