package loadmodel_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/loadmodel"
)

var fraction = rapid.Float64Range(0, 1)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func TestNodeLoadIsAWeightedNorm(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		u := loadmodel.Usage{CPU: fraction.Draw(t, "cpu"), Memory: fraction.Draw(t, "memory")}
		p := fraction.Draw(t, "p")
		load := must(loadmodel.NodeLoad(u, p))
		assert.InDelta(t, math.Hypot(math.Sqrt(p)*u.CPU, math.Sqrt(1-p)*u.Memory), load, 1e-12)
		assert.LessOrEqual(t, load, 1.0)
	})
}

func TestClusterLoadIsTheMeanOfLoadsNotTheLoadOfMeans(t *testing.T) {
	load := must(loadmodel.ClusterLoad([]loadmodel.Usage{{CPU: 1}, {Memory: 1}}, 0.64))
	assert.InDelta(t, (0.8+0.6)/2, load, 1e-12)
}

func TestSleepScoreIsLoadPlusWeightedJitter(t *testing.T) {
	jitter := must(loadmodel.Jitter(0.5, 0.2, 10*time.Second))
	assert.InDelta(t, 0.03, jitter, 1e-12)
	assert.InDelta(t, 0.2+2*jitter*10, must(loadmodel.SleepScore(0.5, 0.2, 2)), 1e-12)
}

func TestTheTwoVariancesMeasureDifferentThings(t *testing.T) {
	unequal := [][]float64{{0.2, 0.6}, {0.6, 0.2}}
	assert.InDelta(t, 0, must(loadmodel.VarianceOverTime(unequal)), 1e-12)
	assert.InDelta(t, 0.04, must(loadmodel.VarianceAcrossNodes(unequal)), 1e-12)

	unsteady := [][]float64{{0.2, 0.2, 0.2}, {0.8}}
	assert.InDelta(t, 0.09, must(loadmodel.VarianceOverTime(unsteady)), 1e-12)
	assert.InDelta(t, 0, must(loadmodel.VarianceAcrossNodes(unsteady)), 1e-12)
}

func TestBadArgumentsAreNamed(t *testing.T) {
	type power = loadmodel.PowerModel
	for want, err := range map[string]error{
		"loadmodel: CPU of the node is 45, want a fraction from 0 to 1; if it is a percentage, divide it by 100": errorOf(loadmodel.NodeLoad(loadmodel.Usage{CPU: 45}, 0.5)),

		"cpuWeight is -1":             errorOf(loadmodel.NodeLoad(loadmodel.Usage{}, -1)),
		"cpuWeight is NaN":            errorOf(loadmodel.ClusterLoad(make([]loadmodel.Usage, 1), math.NaN())),
		"Memory of node 1 is NaN":     errorOf(loadmodel.ClusterLoad([]loadmodel.Usage{{}, {Memory: math.NaN()}}, 0.5)),
		"0 nodes awake":               errorOf(loadmodel.ClusterLoad(nil, 0.5)),
		"interval is 0s":              errorOf(loadmodel.Jitter(0, 1, 0)),
		"current is 30":               errorOf(loadmodel.Jitter(0, 30, time.Second)),
		"jitterWeight is +Inf":        errorOf(loadmodel.SleepScore(0, 1, math.Inf(1))),
		"observed is 50":              errorOf(new(loadmodel.Filter).Update(50)),
		"Scale is -0.1":               errorOf((&loadmodel.Filter{Scale: -0.1}).Update(0.5)),
		"history has 0 periods":       errorOf(loadmodel.VarianceOverTime(nil)),
		"history[1] has 0 loads":      errorOf(loadmodel.VarianceAcrossNodes([][]float64{{1}, {}})),
		"history[0][1] is 70":         errorOf(loadmodel.VarianceOverTime([][]float64{{1, 70}})),
		"utilization is 80":           errorOf(power{}.Watts(loadmodel.Active, 80)),
		"state is State(0)":           errorOf(power{}.Watts(0, 0)),
		"Asleep is -1":                errorOf(power{Asleep: new(-1.0)}.Watts(loadmodel.Active, 0)),
		"Full is 40, want at least I": errorOf(power{Full: 40}.Watts(loadmodel.Active, 0)),
		"the duration is -1s":         new(loadmodel.Meter).Add(loadmodel.Active, 0, -time.Second),
	} {
		require.ErrorIs(t, err, loadmodel.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}
