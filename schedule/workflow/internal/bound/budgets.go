package bound

import (
	"math"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// The subgradient method for the prices of budgets.
const (
	maxBudgetSteps  = 50
	maxModeVisits   = 1e7 // by all steps together, so a large problem gets few steps or none
	budgetStepDecay = 0.9
)

// budgetedMakespan bounds the makespan by the work that each shared resource has to do, given that the budgets cannot
// pay for the lightest mode of every task.
func budgetedMakespan(m *model.Model) int64 {
	if !m.HasModes() || len(m.Budgets) == 0 || len(m.Shared) == 0 {
		return 0
	}
	steps := min(int(maxModeVisits/float64(m.Rows())/float64(len(m.Shared))), maxBudgetSteps)

	makespan := int64(0)
	for r, capacity := range m.Shared {
		busy := leastWorkWithinBudgets(m, r, steps) / float64(max(capacity, 1))
		if busy > 0 {
			shared := resource{calendar: m.SharedCalendar(r)}
			finish := shared.realTime(float64(shared.calendar.OpenUntil(m.Now)) + busy)
			makespan = max(makespan, roundUp(finish, m.TimeUnit))
		}
	}
	return makespan
}

// leastWorkWithinBudgets bounds the work of shared resource r by Lagrangian relaxation. Whatever the prices of the
// budgets, the work is at least the sum of each task's least work and priced spending, less the budgets' value.
func leastWorkWithinBudgets(m *model.Model, r, steps int) float64 {
	prices := make([]float64, len(m.Budgets))
	for budget := range prices {
		prices[budget] = m.OverspendScale(budget)
	}

	best := 0.0
	for step := range steps {
		paid, balance := chooseLightest(m, r, prices)
		value := 0.0
		for budget, price := range prices {
			value += price * float64(max(m.Budgets[budget], 0))
		}
		best = max(best, paid*(1-relativeError)-value)

		factor := math.Exp(math.Pow(budgetStepDecay, float64(step)))
		for budget, left := range balance {
			if left < 0 {
				prices[budget] *= factor
			} else {
				prices[budget] /= factor
			}
		}
	}
	return best
}

// chooseLightest gives each task the mode with the least sum of work on shared resource r and priced spending. It
// returns the total of those sums, and what the modes leave of the budgets.
func chooseLightest(m *model.Model, r int, prices []float64) (paid float64, balance model.Balance) {
	balance = append(balance, m.Budgets...)
	for _, i := range m.Pending {
		t := &m.Tasks[i]
		if t.Modes == nil {
			paid += float64(t.MinTime) * float64(model.AmountOf(t.Shared, r))
			continue
		}

		lightest := t.Modes[0]
		lowest := math.Inf(1)
		for _, mode := range t.Modes {
			sum := float64(mode.MinTime) * float64(model.AmountOf(mode.Shared, r))
			for _, need := range mode.Spends {
				sum += prices[need.Resource] * float64(need.Amount)
			}
			if sum < lowest {
				lightest = mode
				lowest = sum
			}
		}
		paid += lowest
		balance.Spend(lightest)
	}
	return paid, balance
}
