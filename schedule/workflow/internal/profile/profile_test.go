package profile

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// Two resources, in fields of 7 bits. Every task takes one of the first.
const guard = 1<<15 | 1<<7

func word(amounts [2]int) uint64 { return uint64(amounts[0] | amounts[1]<<8) }

// A timeline holds what is free in each unit of time.
type timeline [][2]int

func (free timeline) earliest(from, length int64, demand [2]int) int64 {
	for at := from; at < from+length; at++ {
		if free[at][0] < demand[0] || free[at][1] < demand[1] {
			from = at + 1
		}
	}
	return from
}

// fill places tasks in a profile and in a timeline, and counts those that the profile starts later than it could.
func fill(t *testing.T, p *Profile, seed uint64, limits Limits) (late int) {
	t.Helper()
	rng, capacity, free := rand.New(rand.NewPCG(seed, 1)), [2]int{3, 10}, make(timeline, 20_000)
	for at := range free {
		free[at] = capacity
	}
	p.Reset(word(capacity)|guard, guard, 1, limits)
	for task := range int64(600) {
		from, length, demand := rng.Int64N(1+3*task), 1+rng.Int64N(20), [2]int{1, rng.IntN(1 + int(seed%2)*10)}
		limit := rng.Int64N(3000)
		cut := p.Earliest(from, length, word(demand), limit)
		start := p.Earliest(from, length, word(demand), math.MaxInt64)
		require.Equal(t, start, free.earliest(start, length, demand), "there is room")
		require.GreaterOrEqual(t, start, from)
		if first := free.earliest(from, length, demand); start > first || min(cut, limit) != min(first, limit) {
			late++
		}
		p.Reserve(start, start+length, word(demand))
		for at := start; at < start+length; at++ {
			free[at] = [2]int{free[at][0] - demand[0], free[at][1] - demand[1]}
		}
	}
	return late
}

func TestEarliestAgreesWithATimeline(t *testing.T) {
	var p Profile
	for seed := range uint64(18) {
		require.Zero(t, fill(t, &p, seed, Limits{Segments: []int{2, 5, 64}[seed%3], WastedSteps: math.MaxInt}))
	}
}

func TestALowLimitOnWastedStepsLosesGapsButOverdrawsNothing(t *testing.T) {
	for seed := range uint64(6) {
		require.Positive(t, fill(t, new(Profile), 2*seed+1, Limits{Segments: 4, WastedSteps: 10}))
	}
}
