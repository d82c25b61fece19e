package reliability_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/reliability"
)

func TestObserve(t *testing.T) {
	type outages = []reliability.Outage
	for name, c := range map[string]struct {
		outages                 outages
		failures, repairs, down float64
	}{
		"never down":           {nil, 0, 0, 0},
		"out of order":         {outages{{7, 8}, {1, 3}}, 2, 2, 3},
		"overlapping":          {outages{{1, 5}, {2, 3}, {4, 6}}, 1, 1, 5},
		"touching":             {outages{{1, 2}, {2, 3}}, 1, 1, 2},
		"no length, twice":     {outages{{4, 4}, {4, 4}}, 1, 1, 0},
		"already down":         {outages{{-5, 2}}, 0, 1, 2},
		"still down":           {outages{{9, inf}}, 1, 0, 1},
		"always down":          {outages{{-inf, inf}}, 0, 0, 10},
		"outside the window":   {outages{{-3, -1}, {10, 12}}, 0, 0, 0},
		"at the window's ends": {outages{{0, 0}, {10, 10}}, 1, 1, 0},
	} {
		before := slices.Clone(c.outages)
		h := must(reliability.Observe(0, 10, c.outages))
		assert.Equal(t, reliability.Tally{Events: c.failures, Exposure: 10 - c.down}, h.Failures, name)
		assert.Equal(t, reliability.Tally{Events: c.repairs, Exposure: c.down}, h.Repairs, name)
		assert.Equal(t, before, c.outages, name)
	}
}

func TestAdjacentWindowsAddUp(t *testing.T) {
	outage := rapid.Custom(func(t *rapid.T) reliability.Outage {
		start := rapid.IntRange(-5, 35).Draw(t, "start")
		return reliability.Outage{Start: float64(start), End: float64(start + rapid.IntRange(0, 6).Draw(t, "length"))}
	})
	proptest.Check(t, func(t *rapid.T) {
		outages := rapid.SliceOf(outage).Draw(t, "outages")
		var sum reliability.History
		for day := 0.0; day < 30; day++ {
			h := must(reliability.Observe(day, day+1, outages))
			down := slices.ContainsFunc(outages, func(o reliability.Outage) bool { return o.Start <= day && day < o.End })
			assert.Equal(t, down, h.Repairs.Exposure == 1)
			sum.Failures, sum.Repairs = sum.Failures.Add(h.Failures), sum.Repairs.Add(h.Repairs)
		}
		assert.Equal(t, sum, must(reliability.Observe(0, 30, outages)))
	})
}

// Most of these nodes never fail, so ignoring their time would be far off.
func TestShortHistoriesRecoverBothRates(t *testing.T) {
	const failureRate, repairRate, window = 0.05, 0.25, 10
	rng := rand.New(rand.NewPCG(3, 4))
	var fleet reliability.History
	for range 50_000 {
		var outages []reliability.Outage
		for now := 0.0; now < window; {
			start := now + rng.ExpFloat64()/failureRate
			now = start + rng.ExpFloat64()/repairRate
			outages = append(outages, reliability.Outage{Start: start, End: now})
		}
		h := must(reliability.Observe(0, window, outages))
		fleet.Failures, fleet.Repairs = fleet.Failures.Add(h.Failures), fleet.Repairs.Add(h.Repairs)
	}
	assertClose(t, failureRate, must(fleet.Failures.Rate()), 0.03)
	assertClose(t, repairRate, must(fleet.Repairs.Rate()), 0.03)
}

func TestObserveRefusesInvalidInput(t *testing.T) {
	for _, bad := range badAmounts {
		_, err := reliability.Observe(0, bad, nil)
		assertInvalid(t, err, "window")
	}
	for _, bad := range []reliability.Outage{{Start: 2, End: 1}, {Start: math.NaN()}, {End: math.NaN()}} {
		_, err := reliability.Observe(0, 10, []reliability.Outage{{}, bad})
		assertInvalid(t, err, "outage 1")
	}
}
