package loadmodel

import (
	"fmt"

	"gonum.org/v1/gonum/stat"
)

// VarianceOverTime is the paper's measure of balance: the population variance
// of the cluster's load from period to period. history[t] holds the loads of
// the nodes awake in period t; periods may differ in length, but none is empty.
func VarianceOverTime(history [][]float64) (float64, error) {
	means, err := perPeriod(history, stat.Mean)
	if err != nil {
		return 0, err
	}
	return stat.PopVariance(means, nil), nil
}

// VarianceAcrossNodes is how unequal the nodes are: the population variance of
// their loads within a period, averaged over the periods. It takes the same
// history as [VarianceOverTime].
func VarianceAcrossNodes(history [][]float64) (float64, error) {
	variances, err := perPeriod(history, stat.PopVariance)
	if err != nil {
		return 0, err
	}
	return stat.Mean(variances, nil), nil
}

func perPeriod(history [][]float64, statistic func(x, weights []float64) float64) ([]float64, error) {
	if len(history) == 0 {
		return nil, invalid("history has 0 periods, want at least 1")
	}
	values := make([]float64, len(history))
	for t, loads := range history {
		if len(loads) == 0 {
			return nil, invalid("history[%d] has 0 loads, want at least 1", t)
		}
		for i, load := range loads {
			if !isFraction(load) {
				return nil, checkFraction(fmt.Sprintf("history[%d][%d]", t, i), load)
			}
		}
		values[t] = statistic(loads, nil)
	}
	return values, nil
}
