// Package estimate turns repeated measurements into a mean with a confidence interval.
package estimate

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Mean is the mean of N independent samples. The interval Value ± Margin holds the
// true mean with 95% confidence, by Student's t. One sample gives no interval, and
// its Margin is 0.
type Mean struct {
	Value, Margin float64
	N             int
}

// Of returns the mean of samples, or the zero Mean if there are none.
func Of(samples []float64) Mean {
	n := len(samples)
	switch n {
	case 0:
		return Mean{}
	case 1:
		return Mean{Value: samples[0], N: 1}
	}
	mean, deviation := stat.MeanStdDev(samples, nil)
	t := distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(0.975)
	return Mean{Value: mean, Margin: t * deviation / math.Sqrt(float64(n)), N: n}
}

// Text writes the mean and its margin with so many decimals.
func (m Mean) Text(decimals int) string {
	if math.Abs(m.Value) < math.Pow10(-decimals)/2 {
		m.Value = 0 // or it might print as -0
	}
	switch m.N {
	case 0:
		return "-"
	case 1:
		return fmt.Sprintf("%.*f", decimals, m.Value)
	}
	return fmt.Sprintf("%.*f ± %.*f", decimals, m.Value, decimals, m.Margin)
}
