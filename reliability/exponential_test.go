package reliability_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/reliability"
)

// must unwraps a result whose input the test knows to be valid.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReliabilityAndUnreliabilityAreComplements(t *testing.T) {
	assertClose(t, 1/math.E, must(reliability.Reliability(0.1, 10)), 1e-15)
	assertClose(t, 1e-30, must(reliability.Unreliability(1e-20, 1e-10)), 1e-15)
	proptest.Check(t, func(t *rapid.T) {
		rate, span := amounts.Draw(t, "rate"), amounts.Draw(t, "span")
		assertClose(t, 1, must(reliability.Reliability(rate, span))+must(reliability.Unreliability(rate, span)), 1e-15)
	})
}

func TestHazardRecoversTheRate(t *testing.T) {
	assert.Equal(t, inf, must(reliability.Hazard(1, 5)))
	assert.Zero(t, must(reliability.Hazard(0, 5)))
	proptest.Check(t, func(t *rapid.T) {
		rate, span := powersOfTen(-30, 0).Draw(t, "rate"), powersOfTen(-30, 0.5).Draw(t, "span")
		assertClose(t, rate, must(reliability.Hazard(must(reliability.Unreliability(rate, span)), span)), 1e-13)
	})
}

func TestFailureCountIsPoisson(t *testing.T) {
	for _, mean := range []float64{1e-9, 0.5, 7, 120, 900} {
		total := 0.0
		for count := range 1500 {
			p := must(reliability.FailureCount(mean/4, 4, count))
			assertClose(t, distuv.Poisson{Lambda: mean}.Prob(float64(count)), p, 1e-10)
			total += p
		}
		assertClose(t, 1, total, 1e-13)
	}
}

func TestFailureCountAtTheExtremes(t *testing.T) {
	assert.Equal(t, 1.0, must(reliability.FailureCount(0, 5, 0)))
	assert.Zero(t, must(reliability.FailureCount(0, 5, 1)))
	assert.Zero(t, must(reliability.FailureCount(1e200, 1e200, 1)))
	// At its mean, the distribution tends to the normal density.
	assertClose(t, 1/math.Sqrt(2*math.Pi*2e9), must(reliability.FailureCount(2e9, 1, 2e9)), 1e-10)
}

func TestFormulasRefuseInvalidInput(t *testing.T) {
	errorOf := func(_ float64, err error) error { return err }
	for _, bad := range badAmounts {
		assertInvalid(t, errorOf(reliability.Reliability(bad, 1)), "rate is")
		assertInvalid(t, errorOf(reliability.Reliability(1, bad)), "t is")
		assertInvalid(t, errorOf(reliability.Unreliability(bad, 1)), "rate is")
		assertInvalid(t, errorOf(reliability.Unreliability(1, bad)), "t is")
		assertInvalid(t, errorOf(reliability.Hazard(bad, 1)), "unreliability is")
		assertInvalid(t, errorOf(reliability.Hazard(0.5, bad)), "t is")
	}
	assertInvalid(t, errorOf(reliability.Hazard(0.5, 0)), "t is 0")
	require.EqualError(t, errorOf(reliability.FailureCount(1, 1, -1)), "reliability: count is -1, want at least 0")
}
