package model

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACalendarAgreesWithItsPeriods(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		periods := make([]Period, rng.IntN(40))
		for k := range periods {
			periods[k].Start = rng.Int64N(300)
			periods[k].End = periods[k].Start + 1 + rng.Int64N(5)
		}
		c := NewCalendar(slices.Clone(periods), 0)
		for range 50 {
			at, length := rng.Int64N(320), 1+rng.Int64N(25)
			blocked := func(start int64) bool {
				overlaps := func(p Period) bool { return p.Start < start+length && start < p.End }
				return slices.ContainsFunc(periods, overlaps)
			}
			earliest, latest := at, at
			for blocked(earliest) {
				earliest++
			}
			for blocked(latest - length) {
				latest--
			}
			require.Equal(t, [2]int64{earliest, latest}, [2]int64{c.Earliest(at, length), c.Latest(at, length)})
		}
	}
}
