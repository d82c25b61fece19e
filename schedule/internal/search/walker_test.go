package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
)

// testWalker returns a walker, part of the way through a cooling, on random times.
// With everything, the problem has slots, capacities and response time too.
func testWalker(tb testing.TB, tasks, nodes int, everything bool) (*walker, *rand.Rand) {
	tb.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	spec := model.Spec{Tasks: tasks, Nodes: make([]model.Node, nodes), Makespan: 1, Thresholds: model.DefaultThresholds()}
	for i := range tasks {
		times := make([]time.Duration, nodes)
		for j := range times {
			times[j] = time.Duration(math.RoundToEven((1 + 99*rng.Float64()) * 1e9))
		}
		spec.Times.Set(i, tasks, times)
	}
	slots := model.NewSlots(1, nil, tasks)
	if everything {
		spec.Response, slots = 0.01, model.NewSlots(2, []time.Duration{5 * time.Second}, tasks)
		spec.Resources = model.Resources{Count: 1, Room: model.Room{Resources: 1, Left: slices.Repeat([]int64{int64(6 * tasks / nodes)}, nodes)}}
		for i := range tasks {
			spec.Resources.Needs.Set(i, tasks, []model.Need{{Amount: 1 + rng.Int64N(9)}})
		}
	}
	spec.Slots = slices.Repeat([]model.Slots{slots}, nodes)

	c := clock.Start(tb.Context(), 0, 1)
	m, err := model.New(spec, c)
	require.NoError(tb, err)
	start, _ := greedy.LongestFirst(m, c)
	prices, pairs := pricing.Relax(m, c, pricing.Request{Placed: start.Placed(), Incumbent: infinity})
	problem := NewCandidates(m, c, prices, pairs, []model.Assignment{start}).Problem()
	x := make([]int, tasks)
	problem.Draw(rng, x)
	w := problem.NewWalker(x).(*walker)
	hot, cold := w.Temperatures()
	w.Begin(metasched.Stage{Temperature: sa.Geometric(hot, cold, 0.3), Cooled: 0.3, Best: w.Cost()})
	return w, rng
}

// plainEnergy is the walker's energy, summed afresh. offsets holds the excess that each
// slot would have with no tasks.
func plainEnergy(w *walker, offsets []float64) float64 {
	k, s := w.candidates, w.candidates.space
	energy, excess := 0.0, append([]float64(nil), offsets...)
	var ranks []int32
	for _, at := range w.state.loads.taken {
		energy += k.priced[at].energy
		if k.priced[at].finish >= w.moves.limit {
			energy += evictionEnergy
		}
		excess[s.options[at].slot] += k.priced[at].size
		if s.rank != nil && s.options[at].slot != s.unplacedSlot() {
			ranks = append(ranks, s.rank[at])
		}
	}
	for l, z := range excess {
		energy += 2 * w.penalties[l].slope * max(z, 0)
	}
	return energy + s.model.Response*s.response(ranks)/k.guidance.typical
}

func TestADeltaIsTheChangeInEnergy(t *testing.T) {
	for _, everything := range []bool{false, true} {
		w, rng := testWalker(t, 120, 8, everything)
		offsets := make([]float64, len(w.penalties))
		for l := range offsets {
			offsets[l] = w.penalties[l].excess - w.candidates.rate[l]*w.state.loads.work[l]
		}
		longest := 0
		for range 3000 {
			if delta, ok := w.Propose(rng); ok && sa.Metropolis(rng, delta, 10*w.temperature) {
				before := plainEnergy(w, offsets) // a proposal may stiffen a penalty
				w.Accept()
				longest = max(longest, w.chain.length)
				require.InDelta(t, plainEnergy(w, offsets)-before, delta, 1e-8)
			}
		}
		assert.Greater(t, longest, 3, "long chains must be among the moves")
	}
}

func step(w *walker, rng *rand.Rand) {
	if delta, ok := w.Propose(rng); ok && sa.Metropolis(rng, delta, w.temperature) {
		w.Accept()
		w.Cost()
	}
}

func BenchmarkAnnealingStep(b *testing.B) {
	for name, everything := range map[string]bool{"makespan": false, "capacity and response": true} {
		b.Run(name, func(b *testing.B) {
			w, rng := testWalker(b, 512, 16, everything)
			b.ReportAllocs()
			for b.Loop() {
				step(w, rng)
			}
		})
	}
}
