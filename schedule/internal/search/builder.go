package search

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/model"
)

// A builder places the tasks from the largest down. An option is the more desirable
// the smaller its reduced cost and the earlier it finishes, above all past the makespan
// of the relaxation. This is MAG's η = 1/(ready time + run time), guided by prices.
type builder struct {
	candidates *Candidates
	step       int
	ready      []float64 // of each slot
	room       model.Room
}

func (k *Candidates) newBuilder() metasched.Builder {
	return &builder{candidates: k, ready: make([]float64, len(k.space.slots)), room: k.space.model.Resources.Room.Clone()}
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
	k, s := b.candidates, b.candidates.space
	i := k.order[b.step]
	options, priced, needs := s.optionsOf(i), k.priced[s.first[i]:], s.model.Needs(i)
	losses, least := desirability[:len(options)], infinity
	aim := k.guidance.aim * (1 + builderSlack)
	for v, o := range options {
		loss := infinity
		if j := s.nodeOf(o); j != none && b.room.Fits(j, needs) {
			late := b.ready[o.slot] + o.time - aim
			loss = priced[v].reducedCost + builderLevelling*late/(aim+1)
			if late > 0 {
				loss += builderSlope * k.rate[o.slot] * late
			}
		}
		if losses[v] = loss; loss < least {
			least = loss
		}
	}
	for v, loss := range losses {
		switch {
		case loss < infinity:
			near := builderTolerance / (builderTolerance + (loss - least))
			desirability[v] = near * near
		case least == infinity && options[v].slot == s.outside():
			desirability[v] = 1
		default:
			desirability[v] = 0
		}
	}
	return i
}

// Choose implements [metasched.Builder].
func (b *builder) Choose(value int) {
	s, i := b.candidates.space, b.candidates.order[b.step]
	b.step++
	o, needs := s.optionsOf(i)[value], s.model.Needs(i)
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
// is first multiplied by a random factor.
func (k *Candidates) construct(rng *rand.Rand, x []int) {
	b := k.newBuilder()
	b.Reset(rng)
	desirability := make([]float64, k.space.widest)
	for range x {
		i := b.Next(desirability)
		own := desirability[:len(k.space.optionsOf(i))]
		for v := 0; rng != nil && len(own) > 1 && v < len(own); v++ {
			own[v] *= own[v] * rng.ExpFloat64()
		}
		x[i] = slices.Index(own, slices.Max(own))
		b.Choose(x[i])
	}
}
