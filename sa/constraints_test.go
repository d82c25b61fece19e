package sa_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/sa"
)

// roster returns a problem whose soft costs have two scales, and whose violation has local minima. Each of 12 nurses
// works just 8 of 14 days, in runs of 3 to 5, with at least 2 days off between them. A day costs 100 for each nurse
// that it has under 7, and some shifts cost 1 or 2.
func roster() metasched.Problem {
	const nurses, days, shifts, wanted = 12, 14, 8, 7
	return metasched.Problem{
		Sizes: slices.Repeat([]int{2}, nurses*days),
		Cost: func(x []int) float64 {
			var cover [days]int
			cost := 0
			for i, works := range x {
				cover[i%days] += works
				cost += works * (i * i % 5 % 3)
			}
			for _, present := range cover {
				cost += 100 * max(wanted-present, 0)
			}
			return float64(cost)
		},
		Violation: func(x []int) float64 {
			broken := 0
			for row := range slices.Chunk(x, days) {
				worked, first := 0, 0
				for day, works := range row {
					worked += works
					if day+1 < days && row[day+1] == works {
						continue
					}
					length := day + 1 - first
					broken += max(2+works-length, 0) + works*max(length-5, 0)
					first = day + 1
				}
				broken += max(worked-shifts, shifts-worked)
			}
			return float64(broken)
		},
	}
}

func TestEverySeedFindsAFeasibleRoster(t *testing.T) {
	longtest.Only(t)
	for seed := range uint64(8) {
		_, err := sa.Solver{}.Solve(t.Context(), roster(), metasched.Options{Seed: seed, Evaluations: 100_000})
		assert.NoError(t, err, "seed %d", seed)
	}
}

func TestAnnealReturnsTheLeastViolatingState(t *testing.T) {
	problem := sa.Problem[int]{
		Start:     50,
		Neighbor:  func(rng *rand.Rand, state int) int { return state + 2*rng.IntN(2) - 1 },
		Cost:      func(state int) float64 { return float64(state % 3) },
		Violation: func(state int) float64 { return 1 + math.Abs(float64(state-7)) },
	}
	state, stats, err := sa.Anneal(t.Context(), sa.Solver{}, problem, metasched.Options{Evaluations: 2000})
	require.ErrorIs(t, err, metasched.ErrInfeasible)
	assert.Equal(t, 7, state)
	assert.Equal(t, 1.0, stats.Violation)
}
