package ga_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
)

func square(v float64) float64 { return v * v }

// osy is the problem of Osyczka and Kundu, whose front lies along its constraints. Its costs are scaled so that the
// exact front spans 0 to 1.
func osy() ga.MultiProblem {
	const steps = 100_000
	decode := func(x []int) (v [6]float64) {
		for i, span := range [6][2]float64{{0, 10}, {0, 10}, {1, 5}, {0, 6}, {1, 5}, {0, 10}} {
			v[i] = span[0] + (span[1]-span[0])*float64(x[i])/steps
		}
		return v
	}
	return ga.MultiProblem{
		Sizes:      slices.Repeat([]int{steps + 1}, 6),
		Ordered:    slices.Repeat([]bool{true}, 6),
		Objectives: 2,
		Cost: func(x []int) []float64 {
			v := decode(x)
			first := -25*square(v[0]-2) - square(v[1]-2) - square(v[2]-1) - square(v[3]-4) - square(v[4]-1)
			second := 0.0
			for _, value := range v {
				second += square(value)
			}
			return []float64{(first + 274) / 232, (second - 4) / 72}
		},
		Violation: func(x []int) (total float64) {
			v := decode(x)
			for _, slack := range []float64{
				(v[0] + v[1] - 2) / 2, (6 - v[0] - v[1]) / 6, (2 - v[1] + v[0]) / 2, (2 - v[0] + 3*v[1]) / 2,
				(4 - square(v[2]-3) - v[3]) / 4, (square(v[4]-3) + v[5] - 4) / 4,
			} {
				total += max(-slack, 0)
			}
			return total
		},
	}
}

func TestKnownFrontsOfOSY(t *testing.T) {
	assert.Greater(t, median(t, "OSY", func(seed uint64) float64 {
		front := solve(t, ga.NSGA2{}, osy(), metasched.Options{Seed: seed, Evaluations: 20_000, Elite: 100})
		volume, err := ga.Hypervolume(front.Costs, []float64{1.1, 1.1})
		require.NoError(t, err)
		return volume
	}), 0.94)
}

// Each group of four values must sum to 12, so no change of one value is feasible. The costs differ in their units.
// The least sum of both is a point of the front, at which each group takes all that it can of its cheapest.
func TestKnownFrontsBeyondInfeasibleGround(t *testing.T) {
	const groups, width, most, total, unit = 12, 4, 10, 12, 1000
	assert.Less(t, median(t, "exact sums, over the least", func(seed uint64) float64 {
		rng := rand.New(rand.NewPCG(seed, 1))
		var prices, emissions, both [groups * width]float64
		for i := range prices {
			prices[i] = rng.Float64()
			emissions[i] = rng.Float64()
			both[i] = prices[i] + emissions[i]
		}
		least := 0.0
		for group := range slices.Chunk(both[:], width) {
			slices.Sort(group)
			least += most*group[0] + (total-most)*group[1]
		}
		problem := ga.MultiProblem{
			Sizes:      slices.Repeat([]int{most + 1}, groups*width),
			Objectives: 2,
			Cost: func(x []int) []float64 {
				costs := []float64{0, 0}
				for i, v := range x {
					costs[0] += prices[i] * float64(v)
					costs[1] += unit * emissions[i] * float64(v)
				}
				return costs
			},
			Violation: func(x []int) (wrong float64) {
				for group := range slices.Chunk(x, width) {
					wrong += math.Abs(float64(sum(group) - total))
				}
				return wrong
			},
		}
		even := slices.Repeat([]int{total / width}, groups*width)
		found := math.Inf(1)
		for _, costs := range solve(t, ga.NSGA2{}, problem, metasched.Options{Seed: seed, Starts: [][]int{even}}).Costs {
			found = min(found, costs[0]+costs[1]/unit)
		}
		return found / least
	}), 1.15)
}
