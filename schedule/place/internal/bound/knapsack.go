package bound

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/state"
)

// MostValue returns a value of new tasks that no plan exceeds, if it overfills the nodes no more than a state does.
// It takes each resource of the whole cluster as a knapsack, of which a task may fill a fraction.
func MostValue(s *state.State) float64 {
	m := s.Model
	left := slices.Clone(m.Supply)
	items := make([][]knapsackItem, m.Resources)
	total := 0.0
	for i := range m.Tasks {
		t := &m.Tasks[i]
		switch {
		case t.IsNew() && !t.Unplaceable:
			total += t.Worth
			for _, n := range t.Needs {
				items[n.Resource] = append(items[n.Resource], knapsackItem{t.Worth, float64(n.Amount) * margin})
			}
		case !t.IsNew() && s.Overfull.Len() == 0:
			for _, n := range t.Needs {
				left[n.Resource] -= float64(n.Amount) * margin
			}
		}
	}

	lost := 0.0
	for r := range items {
		lost = max(lost, valueLeftOut(items[r], left[r]))
	}
	return total/margin - lost*margin
}

type knapsackItem struct{ value, size float64 }

// valueLeftOut fills a knapsack with the densest items, and returns the value of the rest. It reorders the items.
func valueLeftOut(items []knapsackItem, room float64) (value float64) {
	slices.SortFunc(items, func(a, b knapsackItem) int { return cmp.Compare(b.value/b.size, a.value/a.size) })
	for _, item := range items {
		if item.size > room {
			value += item.value * (1 - max(room, 0)/item.size)
		}
		room -= item.size
	}
	return value
}
