package reliability_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/reliability"
)

func TestRate(t *testing.T) {
	assert.Equal(t, 0.25, must(reliability.Tally{Events: 0.5, Exposure: 2}.Rate()))
	assert.Zero(t, must(reliability.Tally{}.Rate()))
	assert.Equal(t, inf, must(reliability.Tally{Events: 1}.Rate()))
}

func TestIntervalMatchesPoissonTables(t *testing.T) {
	for events, want := range map[float64][2]float64{
		0: {0, 3.689}, 1: {0.025, 5.572}, 10: {4.795, 18.390}, 100: {81.364, 121.627},
	} {
		low, high, err := reliability.Tally{Events: events, Exposure: 2}.Interval(0.95)
		require.NoError(t, err)
		assert.InDeltaSlice(t, want[:], []float64{2 * low, 2 * high}, 5e-4)
	}
}

func TestIntervalOfAHugeCountIsNormal(t *testing.T) {
	for _, events := range []float64{9e4, 2e5, 1e12, 1e20} {
		low, high, err := reliability.Tally{Events: events, Exposure: 1}.Interval(0.95)
		require.NoError(t, err)
		assertClose(t, 1.96*math.Sqrt(events), events-low, 4e-3)
		assertClose(t, 1.96*math.Sqrt(events), high-events, 4e-3)
	}
}

func TestIntervalHoldsTheEstimate(t *testing.T) {
	for _, confidence := range []float64{1e-300, 0.5, 0.95, 1 - 1e-9, math.Nextafter(1, 0)} {
		for exponent := -323.0; exponent <= 308; exponent += 0.5 {
			tally := reliability.Tally{Events: math.Pow(10, exponent), Exposure: 1}
			low, high, err := tally.Interval(confidence)
			require.NoError(t, err)
			require.True(t, 0 <= low && low <= tally.Events && tally.Events <= high && high < inf,
				"%+v at %v: %v to %v", tally, confidence, low, high)
		}
	}
	low, high, err := reliability.Tally{}.Interval(0.95)
	require.NoError(t, err)
	assert.Equal(t, []float64{0, inf}, []float64{low, high})
}

// drawFleet returns nodes whose rates have mean 0.1 and the given gamma shape,
// watched for very unequal times.
func drawFleet(nodes int, shape float64) (rates []float64, fleet []reliability.Tally) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range nodes {
		rate := distuv.Gamma{Alpha: shape, Beta: shape / 0.1, Src: rng}.Rand()
		exposure := 1 + 20*rng.ExpFloat64()
		events := distuv.Poisson{Lambda: rate * exposure, Src: rng}.Rand()
		rates, fleet = append(rates, rate), append(fleet, reliability.Tally{Events: events, Exposure: exposure})
	}
	return rates, fleet
}

func TestIntervalsCoverTheTrueRate(t *testing.T) {
	rates, fleet := drawFleet(2000, 2)
	for _, prior := range []reliability.Tally{{}, must(reliability.Prior(fleet))} {
		covered := 0
		for i, node := range fleet {
			low, high, err := node.Add(prior).Interval(0.9)
			require.NoError(t, err)
			if low <= rates[i] && rates[i] <= high {
				covered++
			}
		}
		assert.GreaterOrEqual(t, covered, 1800, "prior %+v", prior)
	}
}

func TestPriorRecoversTheSpreadOfRates(t *testing.T) {
	for _, shape := range []float64{0.5, 2, 8} {
		_, fleet := drawFleet(50_000, shape)
		prior := must(reliability.Prior(fleet))
		assertClose(t, shape, prior.Events, 0.1)
		assertClose(t, 0.1, must(prior.Rate()), 0.03)
	}
}

func TestPriorBeatsOwnAndPooledRates(t *testing.T) {
	rates, fleet := drawFleet(400, 2)
	prior := must(reliability.Prior(fleet))
	var own, pooled, shrunk float64
	for i, node := range fleet {
		miss := func(t reliability.Tally) float64 { return math.Pow(must(t.Rate())-rates[i], 2) }
		own, pooled, shrunk = own+miss(node), pooled+miss(prior), shrunk+miss(node.Add(prior))
	}
	assert.Less(t, shrunk, 0.75*min(own, pooled))
}

func TestPriorOfDegenerateFleets(t *testing.T) {
	type fleet = []reliability.Tally
	for name, c := range map[string]struct {
		fleet fleet
		want  reliability.Tally
	}{
		"empty":       {nil, reliability.Tally{}},
		"no exposure": {fleet{{1, 0}, {}}, reliability.Tally{}},
		"no events":   {fleet{{0, 3}, {0, 4}}, reliability.Tally{Exposure: 7}},
		"one node":    {fleet{{4, 20}, {}}, reliability.Tally{Events: 1, Exposure: 5}},
		"all alike":   {fleet{{2, 10}, {4, 20}}, reliability.Tally{Events: 6, Exposure: 30}},
	} {
		assert.Equal(t, c.want, must(reliability.Prior(c.fleet)), name)
	}
}

func TestPriorIsUsableAndNoLargerThanTheFleet(t *testing.T) {
	tally := rapid.Custom(func(t *rapid.T) reliability.Tally {
		return reliability.Tally{Events: amounts.Draw(t, "events") / 8, Exposure: amounts.Draw(t, "exposure") / 8}
	})
	proptest.Check(t, func(t *rapid.T) {
		fleet := rapid.SliceOfN(tally, 0, 6).Draw(t, "fleet")
		var total reliability.Tally
		for _, node := range fleet {
			total = total.Add(node)
		}
		prior := must(reliability.Prior(fleet))
		assert.GreaterOrEqual(t, must(prior.Rate()), 0.0)
		assert.LessOrEqual(t, prior.Events, total.Events)
		assert.LessOrEqual(t, prior.Exposure, total.Exposure)
	})
}

func TestInvalidTallies(t *testing.T) {
	for _, bad := range badAmounts {
		for field, tally := range map[string]reliability.Tally{"Events": {Events: bad}, "Exposure": {Exposure: bad}} {
			_, err := tally.Rate()
			assertInvalid(t, err, field)
			_, _, err = tally.Interval(0.9)
			assertInvalid(t, err, field)
			_, err = reliability.Prior([]reliability.Tally{{Events: 5, Exposure: 5}, tally})
			assertInvalid(t, err, "tally 1")
		}
	}
	for _, bad := range slices.Concat(badAmounts, []float64{0, 1, 95}) {
		_, _, err := reliability.Tally{}.Interval(bad)
		assertInvalid(t, err, "confidence")
	}
}

func TestOnlineEstimateAllocatesNothing(t *testing.T) {
	_, fleet := drawFleet(10, 2)
	assert.Zero(t, testing.AllocsPerRun(10, func() { must(fleet[0].Add(must(reliability.Prior(fleet))).Rate()) }))
}

func BenchmarkEstimate(b *testing.B) {
	_, fleet := drawFleet(400, 2)
	prior := must(reliability.Prior(fleet))
	b.Run("rate", func(b *testing.B) {
		for b.Loop() {
			must(fleet[0].Add(prior).Rate())
		}
	})
	b.Run("prior of 400", func(b *testing.B) {
		for b.Loop() {
			must(reliability.Prior(fleet))
		}
	})
}
