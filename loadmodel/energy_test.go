package loadmodel_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestWattsByState(t *testing.T) {
	custom := loadmodel.PowerModel{Idle: new(0.0), Full: 100, Asleep: new(0.0), Waking: new(80.0)}
	for state, want := range map[loadmodel.State][2]float64{
		loadmodel.Active:   {150, 40},
		loadmodel.Draining: {150, 40},
		loadmodel.Asleep:   {5, 0},
		loadmodel.Waking:   {50, 80},
	} {
		assert.InDelta(t, want[0], must(loadmodel.PowerModel{}.Watts(state, 0.4)), 1e-9, state)
		assert.InDelta(t, want[1], must(custom.Watts(state, 0.4)), 1e-9, state)
	}
}

// The paper takes u = load·running/total, which prices sleep at the idle power.
func TestMeterAgreesWithEquation6WhenSleepDrawsIdlePower(t *testing.T) {
	meter := loadmodel.Meter{Model: loadmodel.PowerModel{Asleep: new(50.0)}}
	require.NoError(t, meter.Add(loadmodel.Active, 0.8, 3*time.Hour))
	require.NoError(t, meter.Add(loadmodel.Asleep, 0, time.Hour))
	require.Error(t, meter.Add(loadmodel.Active, 80, time.Hour))

	assert.InDelta(t, (50+250*0.8*3/4)*4*3600, meter.Joules(), 1e-6)
	assert.InDelta(t, 3, meter.NodeHours(loadmodel.Active), 1e-12)
	assert.InDelta(t, 1, meter.NodeHours(loadmodel.Asleep), 1e-12)
	assert.Zero(t, meter.NodeHours(99))
}
