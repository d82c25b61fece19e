package estimate

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestText(t *testing.T) {
	// The standard error is 1/√2, and tables give t = 2.776 for 4 degrees of freedom.
	assert.Equal(t, "3.000 ± 1.963", Of([]float64{1, 2, 3, 4, 5}).Text(3))
	assert.Equal(t, "7.0", Of([]float64{7}).Text(1))
	assert.Equal(t, "0.0", Of([]float64{-0.01}).Text(1))
	assert.Equal(t, "-", Of(nil).Text(1))
}

func TestIntervalHoldsTheTrueMean95TimesIn100(t *testing.T) {
	const trials = 4000
	rng, held := rand.New(rand.NewPCG(1, 1)), 0.0
	for range trials {
		m := Of([]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()})
		if m.Value-m.Margin < 0 && 0 < m.Value+m.Margin {
			held++
		}
	}
	assert.InDelta(t, 0.95, held/trials, 0.01)
}
