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
	m, records := NewMonitor(3600, *trail), make([]Record, size)
	for k := range records {
		records[k] = m.NewRecord()
		m.Join(&records[k], 0)
	}
	return &m, records
}

// untilQuarantine returns how many failures it takes, or 100.
func untilQuarantine(m *Monitor, r *Record, again bool) (failures int) {
	for ; !r.Quarantined() && failures < 100; failures++ {
		m.Fail(r, 0, again)
	}
	return failures
}

func TestAtMostHalfOfTheNodesGoIntoQuarantine(t *testing.T) {
	m, records := fleet(t, 5)
	assert.Equal(t, 100, untilQuarantine(m, &records[4], true), "one task is no evidence")
	for k, want := range []int{3, 3, 100} {
		assert.Equal(t, want, untilQuarantine(m, &records[k], false))
	}
}

func TestAFlakyNodeIsGivenALongerStreak(t *testing.T) {
	m, records := fleet(t, 2)
	for range 100 {
		m.Fail(&records[0], 0, false)
		m.Succeed(&records[0], 1)
	}
	assert.Equal(t, 22, untilQuarantine(m, &records[0], false))
}

func TestAnOutageThatHasEndedIsPardoned(t *testing.T) {
	m, records := fleet(t, 2)
	r := &records[0]
	failures := []Failure{m.Fail(r, 0, false), m.Fail(r, 0, false), m.Fail(r, 0, false)}
	m.Convict(r, failures[0])
	m.Succeed(r, 1)
	m.Convict(r, failures[1])
	m.Acquit(r, failures[2], true)
	assert.Zero(t, m.FailureRate(r))
}
