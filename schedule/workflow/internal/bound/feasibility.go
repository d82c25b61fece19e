package bound

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// mustOverspend reports whether the tasks use up more than one of the budgets, whatever their modes.
func mustOverspend(m *model.Model) bool {
	left := slices.Clone(m.Budgets)
	for _, i := range m.Pending {
		modes := m.Tasks[i].Modes
		if modes == nil {
			continue
		}
		for _, need := range modes[0].Spends {
			least := need.Amount
			for _, mode := range modes[1:] {
				least = min(least, model.AmountOf(mode.Spends, need.Resource))
			}
			left[need.Resource] -= least
		}
	}
	return slices.ContainsFunc(left, func(amount int64) bool { return amount < 0 })
}

// mustOverrun reports whether some task finishes after its limit in every schedule: because of the longest path to it,
// or because a resource cannot do the work that is due by some time.
func (w windows) mustOverrun(m *model.Model, resources []resource) bool {
	if !m.HasDeadlines() {
		return false
	}

	latest := latestFinishes(m)
	lastLimit := int64(0)
	for _, i := range m.Pending {
		if w.finish[i] > latest[i] {
			return true
		}
		if latest[i] < model.Horizon {
			lastLimit = max(lastLimit, latest[i])
		}
	}

	// With these tails, a task is in time exactly if its path ends by the last limit.
	w.tail = make([]int64, len(latest))
	for _, i := range m.Pending {
		w.tail[i] = lastLimit - latest[i]
	}
	return slices.ContainsFunc(resources, func(r resource) bool {
		return roundUp(w.preemptiveMakespan(r), 1) > lastLimit
	})
}

// latestFinishes returns when each pending task must finish, for itself and its descendants to keep their limits. That
// is the horizon if none of them has a limit.
func latestFinishes(m *model.Model) []int64 {
	latest := make([]int64, len(m.Tasks))
	for _, i := range slices.Backward(m.Pending) {
		latest[i] = m.Tasks[i].LastFinish
		for _, e := range m.Tasks[i].Children {
			if latest[e.Task] < model.Horizon {
				latest[i] = min(latest[i], latest[e.Task]-m.Tasks[e.Task].MinTime-e.Lag)
			}
		}
		latest[i] = max(latest[i], -model.Horizon)
	}
	return latest
}
