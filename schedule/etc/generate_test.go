package etc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/etc"
)

func generate(tb testing.TB, spec etc.Spec) rows {
	tb.Helper()
	m, err := etc.Generate(spec)
	require.NoError(tb, err)
	return m.Times
}

func TestGenerateFollowsTheRanges(t *testing.T) {
	for taskSpread, taskRange := range map[etc.Spread]float64{etc.High: 3000, etc.Low: 100} {
		for nodeSpread, nodeRange := range map[etc.Spread]float64{etc.High: 1000, etc.Low: 10} {
			spec := etc.Spec{Tasks: 10_000, Nodes: 8, TaskSpread: taskSpread, NodeSpread: nodeSpread}
			sum, least, most, ratio := 0.0, inf, 0.0, 0.0
			for _, row := range generate(t, spec) {
				least, most = min(least, slices.Min(row)), max(most, slices.Max(row))
				ratio = max(ratio, slices.Max(row)/slices.Min(row))
				for _, time := range row {
					sum += time
				}
			}
			// The mean of a product of independent uniforms; 3% is about 5 standard errors.
			assert.InEpsilon(t, (1+taskRange)/2*(1+nodeRange)/2, sum/80_000, 0.03)
			assert.GreaterOrEqual(t, least, 1.0)
			assert.Less(t, most, taskRange*nodeRange)
			assert.Less(t, ratio, nodeRange)
			assert.Greater(t, ratio, nodeRange/2)
		}
	}
}

func TestConsistencyOnlyReordersRows(t *testing.T) {
	loose := generate(t, etc.Spec{Nodes: 5})
	consistent := generate(t, etc.Spec{Nodes: 5, Consistency: etc.Consistent})
	semi := generate(t, etc.Spec{Nodes: 5, Consistency: etc.SemiConsistent})
	assert.NotEqual(t, loose, consistent)
	for task, row := range loose {
		assert.Equal(t, slices.Sorted(slices.Values(row)), consistent[task])
		even := slices.Sorted(slices.Values([]float64{row[0], row[2], row[4]}))
		assert.Equal(t, []float64{even[0], row[1], even[1], row[3], even[2]}, semi[task])
	}
}

func TestGenerateDependsOnTheSeed(t *testing.T) {
	got := generate(t, etc.Spec{})
	assert.Len(t, got, 512)
	assert.Len(t, got[0], 16)
	assert.Equal(t, got, generate(t, etc.Spec{}))
	assert.NotEqual(t, got, generate(t, etc.Spec{Seed: 1}))
}

func TestGenerateRefusesBadSpecs(t *testing.T) {
	for message, spec := range map[string]etc.Spec{
		"Tasks is -1":      {Tasks: -1},
		"Nodes is -1":      {Nodes: -1},
		"Consistency is 3": {Consistency: 3},
		"TaskSpread is 2":  {TaskSpread: 2},
		"NodeSpread is -1": {NodeSpread: -1},
	} {
		_, err := etc.Generate(spec)
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, message)
	}
	_, err := etc.Generate(etc.Spec{Tasks: math.MaxInt, Nodes: math.MaxInt})
	assert.ErrorIs(t, err, etc.ErrTooLarge)
}
