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

// dominatedCells counts the unit cells of a cube whose lowest corner some point covers.
func dominatedCells(points [][]float64, objectives, side int) (count float64) {
	corner := make([]float64, objectives)
	covers := func(point []float64) bool {
		return slices.EqualFunc(point, corner, func(cost, limit float64) bool { return cost <= limit })
	}
	for cell := range int(math.Pow(float64(side), float64(objectives))) {
		for j := range corner {
			corner[j] = float64(cell % side)
			cell /= side
		}
		if slices.ContainsFunc(points, covers) {
			count++
		}
	}
	return count
}

func TestHypervolumeIsTheCountOfDominatedCells(t *testing.T) {
	const side = 5
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		objectives := 1 + rng.IntN(5)
		points := make([][]float64, rng.IntN(12))
		for k := range points {
			for range objectives {
				points[k] = append(points[k], float64(rng.IntN(side+2)))
			}
		}
		volume, err := ga.Hypervolume(points, slices.Repeat([]float64{side}, objectives))
		require.NoError(t, err)
		assert.Equal(t, dominatedCells(points, objectives, side), volume, "%v", points)
	}
}

func TestHypervolumeRefusesWhatIsNoNumber(t *testing.T) {
	for _, c := range [][2][]float64{
		{{1, 1}, {}}, {{1, 1}, {2, math.Inf(1)}}, {{1}, {2, 2}}, {{math.NaN(), 1}, {2, 2}}, {{math.Inf(-1), 1}, {2, 2}},
	} {
		_, err := ga.Hypervolume([][]float64{c[0]}, c[1])
		assert.ErrorIs(t, err, metasched.ErrInvalid, "%v", c)
	}
}
