package schedule

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
)

// testWalker returns a walker, part of the way through a cooling, on random times.
// With sides, the problem has slots, capacities and response time too.
func testWalker(tb testing.TB, tasks, nodes int, sides bool) (*walker, *rand.Rand) {
	tb.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	times := make([][]float64, tasks)
	for i := range times {
		for range nodes {
			times[i] = append(times[i], 1+99*rng.Float64())
		}
	}
	p, err := FromMatrix(times, time.Second)
	require.NoError(tb, err)
	if sides {
		p.Objective.Response = 0.01
		for i := range p.Tasks {
			p.Tasks[i].Demand = map[string]int64{"memory": 1 + rng.Int64N(9)}
		}
		for j := range p.Nodes {
			p.Nodes[j] = Node{Slots: 2, FreeAt: []time.Duration{5 * time.Second}, Capacity: map[string]int64{"memory": int64(6 * tasks / nodes)}}
		}
	}
	encoding, err := Encode(tb.Context(), p)
	require.NoError(tb, err)
	x := make([]int, tasks)
	encoding.Problem.Draw(rng, x)
	w := encoding.Problem.NewWalker(x).(*walker)
	start, end := w.Temperatures()
	w.Begin(metasched.Stage{Temperature: sa.Geometric(start, end, 0.3), Cooled: 0.3, Best: w.Cost()})
	return w, rng
}

// plainEnergy is the walker's energy, summed afresh. offsets holds the excess that each
// lane would have with no tasks.
func plainEnergy(w *walker, offsets []float64) float64 {
	energy, excess := 0.0, append([]float64(nil), offsets...)
	var ranks []int32
	for _, at := range w.taken {
		energy += w.hints[at].energy
		excess[w.options[at].lane] += w.hints[at].size
		if w.rank != nil && w.options[at].lane != w.outside() {
			ranks = append(ranks, w.rank[at])
		}
	}
	for l, z := range excess {
		energy += 2*w.springs[l].slope*max(z, 0) + w.springs[l].curve*z*z
	}
	return energy + w.Objective.Response*w.response(ranks)/w.market.typical
}

func TestADeltaIsTheChangeInEnergy(t *testing.T) {
	for _, sides := range []bool{false, true} {
		w, rng := testWalker(t, 120, 8, sides)
		offsets := make([]float64, len(w.lanes))
		for l := range offsets {
			offsets[l] = w.springs[l].excess - w.rate[l]*w.work[l]
		}
		longest := 0
		for range 3000 {
			before := plainEnergy(w, offsets)
			if delta, ok := w.Propose(rng); ok && sa.Metropolis(rng, delta, 10*w.temperature) {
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
	for name, sides := range map[string]bool{"makespan": false, "capacity and response": true} {
		b.Run(name, func(b *testing.B) {
			w, rng := testWalker(b, 512, 16, sides)
			b.ReportAllocs()
			for b.Loop() {
				step(w, rng)
			}
		})
	}
}
