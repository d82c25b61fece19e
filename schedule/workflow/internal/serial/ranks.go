package serial

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// UpwardRanks returns the longest path from each task's start to the end, by mean times and mean transfers.
func UpwardRanks(m *model.Model) []float64 { return ranksFromTails(m, make([]float64, len(m.Tasks))) }

// dueRanks returns upward ranks in which a task that is due is followed by the time from then to the makespan.
func dueRanks(m *model.Model, makespan float64) []float64 {
	tails := make([]float64, len(m.Tasks))
	for _, i := range m.Pending {
		if t := &m.Tasks[i]; t.DueWeight > 0 {
			tails[i] = max(makespan-float64(t.Due), 0)
		}
	}
	return ranksFromTails(m, tails)
}

// limitRanks returns upward ranks in which a task that has a limit is followed by the time from then to the makespan.
func limitRanks(m *model.Model, makespan float64) []float64 {
	tails := make([]float64, len(m.Tasks))
	for _, i := range m.Pending {
		if last := m.Tasks[i].LastFinish; last < model.Horizon {
			tails[i] = max(makespan-float64(last), 0)
		}
	}
	return ranksFromTails(m, tails)
}

// urgencyRanks returns upward ranks in which the tasks that have a limit, and their ancestors, outrank every other.
// The sooner such a task has to start, the higher its rank.
func urgencyRanks(m *model.Model) []float64 {
	lastLimit := int64(0)
	for _, i := range m.Pending {
		if last := m.Tasks[i].LastFinish; last < model.Horizon {
			lastLimit = max(lastLimit, last)
		}
	}
	aboveAllRanks := 2 * slices.Max(UpwardRanks(m))
	return limitRanks(m, aboveAllRanks+float64(lastLimit))
}

// ranksFromTails returns upward ranks, given the least time that follows each task. It overwrites the tails.
func ranksFromTails(m *model.Model, tails []float64) []float64 {
	return ranksFromTimes(m, tails, func(i int) float64 { return m.Tasks[i].MeanTime })
}

// ranksFromTimes is ranksFromTails with other times than the means.
func ranksFromTimes(m *model.Model, tails []float64, time func(task int) float64) []float64 {
	ranks := tails
	perByte := meanTimePerByte(m)
	for _, i := range slices.Backward(m.Pending) {
		for _, e := range m.Tasks[i].Children {
			ranks[i] = max(ranks[i], float64(e.Lag)+e.Bytes*perByte+ranks[e.Task])
		}
		ranks[i] += time(i)
	}
	return ranks
}

// downwardRanks returns the longest path from the beginning to each task's finish.
func downwardRanks(m *model.Model) []float64 {
	ranks := make([]float64, len(m.Tasks))
	perByte := meanTimePerByte(m)
	for _, i := range m.Pending {
		ranks[i] = float64(m.Tasks[i].Release)
		for _, e := range m.Tasks[i].Parents {
			ranks[i] = max(ranks[i], float64(e.Lag)+e.Bytes*perByte+ranks[e.Task])
		}
		ranks[i] += m.Tasks[i].MeanTime
	}
	return ranks
}

// responseRanks returns ranks that are highest for the tasks that can finish first.
func responseRanks(m *model.Model) []float64 {
	ranks := downwardRanks(m)
	for i := range ranks {
		ranks[i] = -ranks[i]
	}
	return ranks
}

// meanTimePerByte returns the mean, over the nodes, of the time that a byte takes to arrive.
func meanTimePerByte(m *model.Model) float64 {
	if !m.Transfers {
		return 0
	}

	const bytes = 1 << 40 // enough to make rounding negligible
	sum := 0.0
	for j := range m.Nodes {
		time, _ := m.Nodes[j].Timing.Transfer(bytes)
		sum += min(time/bytes, model.Horizon)
	}
	return sum / float64(len(m.Nodes))
}

// sortByRank puts the highest rank first, and keeps the order of ties. So a list stays topological if no task outranks
// one that must come before it.
func sortByRank(list []int, ranks []float64) {
	position := make([]int, len(ranks))
	for k, i := range list {
		position[i] = k
	}
	slices.SortFunc(list, func(a, b int) int {
		if ranks[a] != ranks[b] {
			return cmp.Compare(ranks[b], ranks[a])
		}
		return position[a] - position[b]
	})
}
