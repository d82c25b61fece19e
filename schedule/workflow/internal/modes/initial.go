// Package modes chooses modes without generating a schedule. It judges them by the budgets, by the work that they
// give each resource, and by the longest path.
package modes

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// The search for prices.
const (
	priceSteps = 60
	firstStep  = 1.0 // the most by which the logarithm of a price changes
	stepDecay  = 0.93
)

// WithinBudgets returns a mode for each task that has a choice. Together they keep the budgets if it can manage that,
// and are otherwise as light as it can make them.
//
// It is a Lagrangian heuristic: each task takes the mode with the least sum of load and priced spending, and the price
// of a budget rises while that is overspent.
func WithinBudgets(m *model.Model) []int {
	loads := modeLoads(m)
	prices := make([]float64, len(m.Budgets))
	for r := range prices {
		prices[r] = m.OverspendScale(r)
	}

	choice := make([]int, len(m.Tasks))
	var best []int
	var balance model.Balance
	leastOverspend := math.Inf(1)
	leastLoad := math.Inf(1)
	for step := range priceSteps {
		load := chooseCheapest(m, loads, prices, choice)
		balance = m.BalanceOf(choice, balance)
		overspend := m.Overspend(balance)
		if overspend < leastOverspend || (overspend == leastOverspend && load < leastLoad) {
			best = slices.Clone(choice)
			leastOverspend = overspend
			leastLoad = load
		}
		if len(prices) == 0 {
			break
		}

		factor := math.Exp(firstStep * math.Pow(stepDecay, float64(step)))
		for r, left := range balance {
			if left < 0 {
				prices[r] *= factor
			} else {
				prices[r] /= factor
			}
		}
	}

	reduceOverspending(m, best)
	return best
}

// modeLoads returns, for each of the model's modes, its time together with its share of each resource for that time.
func modeLoads(m *model.Model) []float64 {
	pools := newPools(m)
	loads := make([]float64, len(m.Modes))
	for k := range m.Modes {
		mode := &m.Modes[k]
		loads[k] = float64(mode.MinTime) / math.Sqrt(float64(len(m.Pending)))
		for _, w := range pools.workOf(&mode.Demand, mode.MinTime) {
			loads[k] += w.amount
		}
	}
	return loads
}

// chooseCheapest gives each task the mode with the least sum of load and priced spending, and returns their load.
func chooseCheapest(m *model.Model, loads, prices []float64, choice []int) float64 {
	total := 0.0
	for _, i := range m.Pending {
		lowest := math.Inf(1)
		chosenLoad := 0.0
		for k, mode := range m.Tasks[i].Modes {
			load := loads[mode.Row-len(m.Tasks)]
			cost := load
			for _, need := range mode.Spends {
				cost += prices[need.Resource] * float64(need.Amount)
			}
			if cost < lowest {
				lowest = cost
				chosenLoad = load
				choice[i] = k
			}
		}
		total += chosenLoad
	}
	return total
}

// reduceOverspending switches single modes while that lowers the overspending.
func reduceOverspending(m *model.Model, choice []int) {
	const maxPasses = 20
	balance := m.BalanceOf(choice, nil)
	overspend := m.Overspend(balance)
	for pass := 0; pass < maxPasses && overspend > 0; pass++ {
		for _, i := range m.Pending {
			modes := m.Tasks[i].Modes
			for k, mode := range modes {
				present := modes[choice[i]]
				balance.Switch(present, mode)
				if after := m.Overspend(balance); after < overspend {
					overspend = after
					choice[i] = k
				} else {
					balance.Switch(mode, present)
				}
			}
		}
	}
}
