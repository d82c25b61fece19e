package serial

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// UpwardRanks returns the longest path from each task's start to the end, by mean times and mean transfers.
func UpwardRanks(m *model.Model) []float64 { return upward(m, make([]float64, len(m.Tasks))) }

// dueRanks are upward ranks in which a task that is due has the time from then to the makespan after it.
func dueRanks(m *model.Model, makespan float64) []float64 {
	after := make([]float64, len(m.Tasks))
	for _, i := range m.Pending {
		if t := &m.Tasks[i]; t.DueWeight > 0 {
			after[i] = max(makespan-float64(t.Due), 0)
		}
	}
	return upward(m, after)
}

// upward takes the least time that follows each task, and turns those figures into ranks.
func upward(m *model.Model, ranks []float64) []float64 {
	perByte := meanTimePerByte(m)
	for _, i := range slices.Backward(m.Pending) {
		for _, e := range m.Tasks[i].Children {
			ranks[i] = max(ranks[i], float64(e.Lag)+e.Bytes*perByte+ranks[e.Task])
		}
		ranks[i] += m.Tasks[i].MeanTime
	}
	return ranks
}

// downwardRanks returns the longest path from the beginning to each task's finish.
func downwardRanks(m *model.Model) []float64 {
	ranks, perByte := make([]float64, len(m.Tasks)), meanTimePerByte(m)
	for _, i := range m.Pending {
		ranks[i] = float64(m.Tasks[i].Release)
		for _, e := range m.Tasks[i].Parents {
			ranks[i] = max(ranks[i], float64(e.Lag)+e.Bytes*perByte+ranks[e.Task])
		}
		ranks[i] += m.Tasks[i].MeanTime
	}
	return ranks
}

// responseRanks put the tasks first that can finish first.
func responseRanks(m *model.Model) []float64 {
	ranks := downwardRanks(m)
	for i := range ranks {
		ranks[i] = -ranks[i]
	}
	return ranks
}

func meanTimePerByte(m *model.Model) float64 {
	const bytes = 1 << 40 // enough to make rounding negligible
	sum := 0.0
	for j := range m.Nodes {
		if time, _ := m.Nodes[j].Timing.Transfer(bytes); m.Transfers {
			sum += min(time/bytes, model.Horizon)
		}
	}
	return sum / float64(len(m.Nodes))
}
