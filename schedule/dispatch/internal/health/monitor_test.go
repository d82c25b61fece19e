package health

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/aco"
)

func fleet(t *testing.T, size int) (*Monitor, []Record) {
	t.Helper()
	trail, err := aco.NewTrail(1, aco.TrailRules{})
	require.NoError(t, err)
	m := NewMonitor(Rules{HalfLife: 3600, FirstPause: 1, Trail: *trail})
	records := make([]Record, size)
	for k := range records {
		records[k] = m.NewRecord()
		m.Join(&records[k])
	}
	return m, records
}

// untilFailing returns how many failures it takes, or 100.
func untilFailing(m *Monitor, r *Record, taskIsSuspect bool) (failures int) {
	for ; !r.Failing() && failures < 100; failures++ {
		m.Fail(r, 0, taskIsSuspect)
	}
	return failures
}

func TestWhenMostNodesFailTheyPauseAndLeaveQuarantine(t *testing.T) {
	m, records := fleet(t, 5)
	first := &records[0]
	assert.Equal(t, 100, untilFailing(m, &records[4], true), "one task is no evidence")
	for k := range 2 {
		assert.Equal(t, 3, untilFailing(m, &records[k], false))
	}
	assert.True(t, m.Quarantined(first))
	assert.InDelta(t, 30, m.Resumes(first), 0)

	last := &records[2]
	untilFailing(m, last, false)
	assert.False(t, m.Quarantined(first))
	assert.InDelta(t, 16, m.Resumes(first), 0)
	for _, want := range []float64{1, 3, 7, 15, 31, 47} {
		assert.InDelta(t, want, m.Resumes(last), 0)
		m.Fail(last, want, false)
	}
}

func TestAFlakyNodeIsGivenALongerStreak(t *testing.T) {
	m, records := fleet(t, 2)
	for range 100 {
		m.Fail(&records[0], 0, false)
		m.Succeed(&records[0], 0, 1)
	}
	assert.Equal(t, 22, untilFailing(m, &records[0], false))
}

func TestAnOutageThatHasEndedIsPardoned(t *testing.T) {
	m, records := fleet(t, 2)
	r := &records[0]
	failures := []Failure{m.Fail(r, 0, false), m.Fail(r, 0, false), m.Fail(r, 0, false)}
	m.Confirm(r, failures[0])
	m.Succeed(r, 0, 1)
	m.Confirm(r, failures[1])
	m.Dismiss(r, failures[2], true)
	assert.Zero(t, m.FailureRate(r))
	assert.Equal(t, 3, untilFailing(m, r, false), "the next outage is seen as soon")
}

func TestAStreakThatWasNotTheNodesFaultRaisesTheBar(t *testing.T) {
	for name, disprove := range map[string]func(*Monitor, *Record, []Failure){
		"an attempt ran through it": func(m *Monitor, r *Record, _ []Failure) { m.Succeed(r, -1, 1) },
		"its tasks were broken": func(m *Monitor, r *Record, failures []Failure) {
			for _, f := range failures {
				m.Dismiss(r, f, true)
			}
		},
	} {
		m, records := fleet(t, 2)
		r := &records[0]
		disprove(m, r, []Failure{m.Fail(r, 0, false), m.Fail(r, 0, false), m.Fail(r, 0, false)})
		assert.GreaterOrEqual(t, untilFailing(m, r, false), 6, name)
	}
}
