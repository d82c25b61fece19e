package pricing

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// shortestMakespan tries every node for every task.
func shortestMakespan(m *model.Model, tasks []int, loads []float64) float64 {
	if len(tasks) == 0 {
		return slices.Max(loads)
	}
	best := infinity
	for j, load := range loads {
		t, _ := m.Pair(tasks[0], j)
		loads[j] += t
		best, loads[j] = min(best, shortestMakespan(m, tasks[1:], loads)), load
	}
	return best
}

func TestPricesProveATrueBoundForOtherTasks(t *testing.T) {
	const tasks, nodes = 8, 3
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		spec := model.Spec{Tasks: tasks, Nodes: make([]model.Node, nodes), Makespan: 1, Thresholds: model.DefaultThresholds()}
		spec.Slots = slices.Repeat([]model.Slots{model.NewSlots(1, nil, tasks)}, nodes)
		for i := range tasks {
			times := make([]time.Duration, nodes)
			for j := range times {
				times[j] = time.Duration(1 + rng.IntN(100*(1+3*j)))
			}
			spec.Times.Set(i, tasks, times)
		}
		c := clock.Start(t.Context(), 0, 1)
		m, err := model.New(spec, c)
		require.NoError(t, err)
		result, _ := Relax(m, c, Request{Placed: m.AllTasks()[:2+rng.IntN(3)], Incumbent: infinity, NeedPairs: true})
		require.LessOrEqual(t, result.BoundFor(m, m.AllTasks()), shortestMakespan(m, m.AllTasks(), make([]float64, nodes)))
	}
}
