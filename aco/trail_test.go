package aco_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/internal/proptest"
)

func TestInitialPheromone(t *testing.T) {
	have := aco.Resources{CPU: 2, Memory: 32, Disk: 100, Bandwidth: 0}
	enough := aco.Resources{CPU: 8, Memory: 16, Disk: 200, Bandwidth: 10}
	// The ratios are 0.25, 1 (capped), 0.5 and 0.
	assert.InDelta(t, 0.4*0.25+0.3+0.2*0.5, have.Pheromone(enough, aco.Resources{CPU: 4, Memory: 3, Disk: 2, Bandwidth: 1}), 1e-12)
	assert.InDelta(t, 1.75/4, have.Pheromone(enough, aco.Resources{}), 1e-12)
	assert.Equal(t, 1.0, have.Pheromone(aco.Resources{}, aco.Resources{}))
}

func TestTrailEquations(t *testing.T) {
	trail, err := aco.NewTrail(0.5, aco.TrailRules{Decay: 0.2, Recovery: 0.1, Reward: new(0.3), Penalty: new(0.5)})
	require.NoError(t, err)
	for _, step := range []struct {
		name              string
		do                func()
		level, loadFactor float64
	}{
		{"equation 5", func() { trail.Seed(0.25) }, 0.75, 1},
		{"equation 9", trail.Assign, 0.6, 1. / 2},
		{"equation 9", trail.Assign, 0.48, 1. / 3},
		{"equation 9", trail.Assign, 0.384, 1. / 4},
		{"equation 10", trail.Release, 0.4224, 2. / 4},
		{"equation 11, success", trail.Reward, 0.604032, 3. / 4},
		{"equation 11, failure", trail.Penalize, 0.3322176, 1},
		{"evaporation", func() { trail.Evaporate(0.5) }, 0.4161088, 1},
	} {
		step.do()
		assert.InDelta(t, step.level, trail.Level(), 1e-12, step.name)
		assert.InDelta(t, step.loadFactor, trail.LoadFactor(), 1e-12, step.name)
	}
}

func TestAReleaseUndoesAnAssignmentEvenPastTheBound(t *testing.T) {
	trail, err := aco.NewTrail(0.7, aco.TrailRules{})
	require.NoError(t, err)
	for range 5000 {
		trail.Assign()
	}
	assert.Equal(t, 0.01, trail.Level())
	for range 5000 {
		trail.Release()
	}
	assert.InDelta(t, 0.7, trail.Level(), 1e-9)
}

func TestATrailStaysWithinItsBounds(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		trail, err := aco.NewTrail(rapid.Float64Range(0, 9).Draw(t, "initial"), aco.TrailRules{Recovery: 0.9, Min: 0.1, Max: 3})
		require.NoError(t, err)
		steps := []func(){
			trail.Assign, trail.Release, trail.Reward, trail.Penalize,
			func() { trail.Seed(math.Inf(1)) }, func() { trail.Evaporate(math.NaN()) },
		}
		for _, k := range rapid.SliceOf(rapid.IntRange(0, len(steps)-1)).Draw(t, "steps") {
			steps[k]()
			require.True(t, trail.Level() >= 0.1 && trail.Level() <= 3, trail.Level())
		}
	})
	_, err := aco.NewTrail(math.NaN(), aco.TrailRules{})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
}

func TestBadRules(t *testing.T) {
	for want, rules := range map[string]aco.TrailRules{"Decay is 1": {Decay: 1}, "Min is 3 and Max is 2": {Min: 3}} {
		_, err := aco.NewTrail(1, rules)
		assert.ErrorContains(t, err, want)
	}
}

func TestATrailGoesOnFromItsState(t *testing.T) {
	trail, err := aco.NewTrail(1, aco.TrailRules{})
	require.NoError(t, err)
	restored := *trail
	trail.Assign()
	trail.Assign()
	trail.Penalize()
	restored.SetState(trail.State())
	assert.Equal(t, *trail, restored)

	restored.SetState(aco.TrailState{Standing: math.NaN(), Running: -1, Ended: -1})
	assert.Equal(t, 1.0, restored.Level()*restored.LoadFactor())
}
