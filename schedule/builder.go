package schedule

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// A builder places the tasks from the largest down. An option is the more desirable
// the smaller its regret and the earlier it finishes, above all past the makespan of
// the relaxation. This is MAG's η = 1/(ready time + run time), guided by prices.
type builder struct {
	*guide
	step  int
	ready []float64 // of each lane
	left  []int64   // room
}

func (g *guide) newBuilder() metasched.Builder {
	return &builder{guide: g, ready: make([]float64, len(g.lanes)), left: slices.Clone(g.room)}
}

// Reset implements [metasched.Builder].
func (b *builder) Reset(*rand.Rand) {
	b.step = 0
	copy(b.left, b.room)
	for l, lane := range b.lanes {
		b.ready[l] = lane.ready
	}
}

// Next implements [metasched.Builder].
func (b *builder) Next(desirability []float64) int {
	i := b.queue[b.step]
	options, hints := b.optionsOf(i), b.hints[b.first[i]:]
	losses, least := desirability[:len(options)], infinity
	aim := b.aim * (1 + builderSlack)
	for v, o := range options {
		loss := infinity
		if j := b.lanes[o.lane].node; j != none && b.fits(b.left, i, j) {
			late := b.ready[o.lane] + o.time - aim
			loss = hints[v].regret + builderLevelling*late/(aim+1)
			if late > 0 {
				loss += builderSlope * b.rate[o.lane] * late
			}
		}
		if losses[v] = loss; loss < least {
			least = loss
		}
	}
	for v, loss := range losses {
		switch {
		case loss < infinity:
			near := builderTolerance / (builderTolerance + loss - least)
			desirability[v] = near * near
		case least == infinity && options[v].lane == b.outside():
			desirability[v] = 1
		default:
			desirability[v] = 0
		}
	}
	return i
}

// Choose implements [metasched.Builder].
func (b *builder) Choose(value int) {
	i := b.queue[b.step]
	b.step++
	o := b.optionsOf(i)[value]
	if j := b.lanes[o.lane].node; j != none && b.fits(b.left, i, j) {
		b.ready[o.lane] += o.time
		b.take(b.left, i, j)
	}
}

// construct fills x with the most desirable choices. With an rng, each desirability
// is first multiplied by a random factor.
func (g *guide) construct(rng *rand.Rand, x []int) {
	b := g.newBuilder()
	b.Reset(rng)
	desirability := make([]float64, g.widest)
	for range x {
		i := b.Next(desirability)
		own := desirability[:g.first[i+1]-g.first[i]]
		for v := 0; rng != nil && len(own) > 1 && v < len(own); v++ {
			own[v] *= own[v] * rng.ExpFloat64()
		}
		x[i] = slices.Index(own, slices.Max(own))
		b.Choose(x[i])
	}
}
