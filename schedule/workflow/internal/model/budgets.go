package model

// A Balance holds what is left of each budget. Below 0 the budget is overspent.
type Balance []int64

// Spend takes what a mode uses up.
func (b Balance) Spend(mode *Mode) {
	for _, need := range mode.Spends {
		b[need.Resource] -= need.Amount
	}
}

// Switch puts one mode in the place of another.
func (b Balance) Switch(from, to *Mode) {
	for _, need := range from.Spends {
		b[need.Resource] += need.Amount
	}
	b.Spend(to)
}

// Affords reports whether one mode can take the place of another without adding to any overspending.
func (b Balance) Affords(from, to *Mode) bool {
	for _, need := range to.Spends {
		if need.Amount-AmountOf(from.Spends, need.Resource) > max(b[need.Resource], 0) {
			return false
		}
	}
	return true
}

// BalanceOf returns what a choice of modes, by task, leaves of the budgets. It overwrites the given balance.
func (m *Model) BalanceOf(modes []int, balance Balance) Balance {
	balance = append(balance[:0], m.Budgets...)
	if len(balance) == 0 {
		return balance
	}
	for _, i := range m.Pending {
		if t := &m.Tasks[i]; t.Modes != nil {
			balance.Spend(t.Modes[modes[i]])
		}
	}
	return balance
}

// Overspend returns the violation of a balance, in nanoseconds.
func (m *Model) Overspend(b Balance) float64 {
	sum := 0.0
	for r, left := range b {
		sum += float64(max(-left, 0)) * m.overspendScale[r]
	}
	return sum
}

// Spending returns what a mode uses up of all budgets, in the unit of a violation.
func (m *Model) Spending(mode *Mode) float64 {
	sum := 0.0
	for _, need := range mode.Spends {
		sum += float64(need.Amount) * m.overspendScale[need.Resource]
	}
	return sum
}

// OverspendScale returns the violation for each unit by which a budget is overspent.
func (m *Model) OverspendScale(budget int) float64 { return m.overspendScale[budget] }

// scaleOverspending makes a mode's mean use of a budget count as much as a task's mean time.
func (m *Model) scaleOverspending() {
	meanTime := 1.0
	for _, i := range m.Pending {
		meanTime += m.Tasks[i].MeanTime / float64(len(m.Pending))
	}

	uses := make([]float64, len(m.Budgets))
	amounts := make([]float64, len(m.Budgets))
	for k := range m.Modes {
		for _, need := range m.Modes[k].Spends {
			uses[need.Resource]++
			amounts[need.Resource] += float64(need.Amount)
		}
	}
	for r := range m.Budgets {
		m.overspendScale = append(m.overspendScale, meanTime*max(uses[r], 1)/max(amounts[r], 1))
	}
}
