package calendar

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// plain answers a calendar's questions one nanosecond at a time.
type plain []Period

func (periods plain) closed(time int64) bool {
	return slices.ContainsFunc(periods, func(p Period) bool {
		if p.Every == 0 {
			return p.Start <= time && time < p.End
		}
		return ((time-p.Start)%p.Every+p.Every)%p.Every < p.End-p.Start
	})
}

// walk returns the first and the last nanosecond of some work that goes from a time in a direction.
func (periods plain) walk(from, direction, work int64, pausing bool) (first, last int64, ok bool) {
	done := int64(0)
	for step := range int64(3000) {
		time := from + step*direction
		if periods.closed(time) {
			if !pausing {
				done = 0
			}
			continue
		}
		if done == 0 {
			first = time
		}
		done++
		if done == work {
			return first, time, true
		}
	}
	return 0, 0, false
}

func randomPeriods(rng *rand.Rand) plain {
	var periods plain
	for range rng.IntN(3) * rng.IntN(20) {
		start := rng.Int64N(300)
		periods = append(periods, Period{Start: start, End: start + rng.Int64N(7)})
	}
	for range rng.IntN(4) {
		every := []int64{4, 6, 15, 20, 30}[rng.IntN(5)]
		start := rng.Int64N(200) - 100
		periods = append(periods, Period{Start: start, End: start + rng.Int64N(every*3/4), Every: every})
	}
	return periods
}

func TestACalendarAgreesWithItsPeriods(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 600 {
		periods := randomPeriods(rng)
		c, err := New(periods, 0)
		require.NoError(t, err)
		pausing := rng.IntN(2) == 0
		if pausing {
			c = c.Pausing()
		}

		for range 20 {
			at := rng.Int64N(400) - 50
			work := 1 + rng.Int64N(25)
			first, last, ok := periods.walk(at, 1, work, pausing)
			if !c.Admits(work) {
				require.False(t, ok, "%v admit %d", periods, work)
				continue
			}
			start, finish := c.Earliest(at, work)
			require.Equal(t, []int64{first, last + 1}, []int64{start, finish}, "%v from %d", periods, at)

			last, first, _ = periods.walk(at-1, -1, work, pausing)
			start, finish = c.Latest(at, work)
			require.Equal(t, []int64{first, last + 1}, []int64{start, finish}, "%v until %d", periods, at)

			next := at
			for next < 500 && !periods.closed(next) {
				next++
			}
			require.Equal(t, next, min(c.NextBreak(at), 500))
		}
	}
}

func TestRepeatsAreNotCountedOneByOne(t *testing.T) {
	c, err := New([]Period{{Start: 1, End: 2, Every: 2}, {Start: Horizon / 4, End: Horizon / 2}}, 0)
	require.NoError(t, err)
	_, finish := c.Pausing().Earliest(0, Horizon/4)
	assert.EqualValues(t, int64(Horizon/4*3-1), finish)
	_, finish = c.Pausing().Earliest(0, Horizon-1)
	assert.GreaterOrEqual(t, finish, int64(Horizon))

	_, err = New([]Period{{End: 1, Every: 1_000_003}, {End: 1, Every: 1_000_000}}, 0)
	assert.ErrorIs(t, err, errLongCycle)
}
