package dispatch

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/schedule"
)

const (
	tiny    = math.SmallestNonzeroFloat64
	huge    = math.MaxFloat64
	forever = time.Duration(math.MaxInt64)
)

func pick[T int | int64 | float64 | time.Duration](rng *rand.Rand, values ...T) T {
	return values[rng.IntN(len(values))]
}

func extremeResources(rng *rand.Rand) Hardware {
	amount := func() float64 { return pick(rng, 0, 0, tiny, 1, huge, huge) }
	return Hardware{CPU: amount(), Memory: amount(), Disk: amount(), Bandwidth: amount()}
}

func extremeSettings(rng *rand.Rand) Settings {
	belowOne := math.Nextafter(1, 0)
	a, b := pick(rng, tiny, 1e-100, 1, 1e100, huge), pick(rng, tiny, 1, huge)
	solvers := []metasched.Solver{hybrid.MAG{}, hybrid.ACOSA{}, aco.Solver{}}
	return Settings{
		Solver: solvers[rng.IntN(len(solvers))], Seed: rng.Uint64(), Evaluations: pick[int64](rng, 1, 30),
		Batch: pick(rng, 1, 6, maxBatch), MaxFailures: pick(rng, 1, math.MaxInt),
		Expiry: pick(rng, 1, forever, forever), HalfLife: pick(rng, 1, time.Hour, forever), Smoothing: pick(rng, tiny, 1),
		Tolerance: new(pick(rng, 0, tiny, 1000)), PheromoneWeight: new(pick(rng, 0, tiny, 0.1, 4)),
		Trail: aco.TrailRules{
			Decay: pick(rng, 0, tiny, belowOne), Recovery: pick(rng, 0, tiny, huge),
			Reward: new(pick(rng, 0, belowOne)), Penalty: new(pick(rng, 0, belowOne)), Min: min(a, b), Max: max(a, b),
		},
	}
}

func extremeNode(rng *rand.Rand, name string) Node {
	return Node{
		Name: name, Slots: pick(rng, 1, 2, maxSlots), Cores: pick(rng, 0, 1, math.MaxInt),
		Capacity: map[string]int64{"ram": math.MaxInt64}, Hardware: extremeResources(rng),
	}
}

func extremeJob(rng *rand.Rand, name string) Job {
	j := Job{
		Name: name, Priority: pick(rng, math.MinInt, math.MaxInt), Weights: extremeResources(rng),
		Demand: map[string]int64{"ram": pick[int64](rng, 0, 1, math.MaxInt64)},
	}
	for range 1 + rng.IntN(6) {
		input := schedule.Data{Size: pick[int64](rng, 0, 1, math.MaxInt64), Nodes: []string{"a"}}
		j.Tasks = append(j.Tasks, Task{Duration: pick(rng, 0, 1, time.Hour, forever), Input: input})
	}
	return j
}

func TestExtremeValuesLoseNoJob(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 1))
			names := []string{"a", "b", "c"}[:1+rng.IntN(3)]
			r := newRig(t, extremeSettings(rng))
			for _, name := range names {
				require.NoError(t, r.Join(r.clock, extremeNode(rng, name)))
			}

			const jobs = 5
			for round := 0; round < jobs || len(r.Snapshot().Jobs) > 0; round++ {
				require.Less(t, round, 200, "stuck at %+v", r.Snapshot())
				if round < jobs {
					r.submit(extremeJob(rng, fmt.Sprint(round)))
				}
				r.plan()
				for _, name := range names {
					require.NoError(t, r.Heartbeat(r.clock, name, extremeResources(rng)))
					for a, ok := r.try(name); ok; a, ok = r.try(name) {
						require.Positive(t, a.Predicted)
					}
				}
				r.pass(pick(rng, 0, 1, time.Second, time.Hour, forever/8))
				r.reportSome(rng)
				expired, _ := r.Expire(r.clock)
				for _, name := range expired {
					require.NoError(t, r.Join(r.clock, extremeNode(rng, name)))
				}
				r.requireFinite()
			}
		})
	}
}

// Only the ratios of weights matter, also to the pheromone that a plan's ants start from.
func TestTheScaleOfWeightsChangesNoPlan(t *testing.T) {
	planned := func(weight float64) Snapshot {
		r := newRig(t, Settings{Solver: aco.Solver{}},
			Node{Name: "a", Hardware: Hardware{CPU: 7, Memory: 2}},
			Node{Name: "b", Hardware: Hardware{CPU: 3, Memory: 5}},
			Node{Name: "c", Hardware: Hardware{CPU: 1, Memory: 3}},
		)
		j := Job{Name: "j", Weights: Hardware{CPU: weight, Memory: weight}}
		for i := range 11 {
			j.Tasks = append(j.Tasks, Task{Duration: time.Duration(20+i*i) * time.Second})
		}
		r.submit(j)
		require.Equal(t, len(j.Tasks), r.plan())
		return r.Snapshot()
	}
	require.Equal(t, planned(1), planned(huge))
	require.Equal(t, planned(1), planned(tiny))
}

func TestTheLargestBatchOfTheLongestTasksFitsOneBusySlot(t *testing.T) {
	r := newRig(t, Settings{Batch: maxBatch, Evaluations: 1}, Node{Name: "a"})
	r.submit(uniform("j", maxBatch/2, forever))
	r.submit(uniform("k", maxBatch/2, forever))
	r.pull("a")
	r.pass(forever)
	require.Equal(t, maxBatch-1, r.plan())
}

// reportSome has about half of the running attempts succeed, and a quarter fail.
func (r *rig) reportSome(rng *rand.Rand) {
	for _, n := range r.Snapshot().Nodes {
		for _, a := range n.Running {
			switch rng.IntN(4) {
			case 0, 1:
				r.succeed(a)
			case 2:
				r.fail(a)
			}
		}
	}
}

// requireFinite checks what the dispatcher shows, and the costs that it decides by.
func (r *rig) requireFinite() {
	for _, n := range r.Snapshot().Nodes {
		for _, figure := range []float64{n.Pheromone, n.FailureRate, n.Pace[""]} {
			require.True(r.t, figure >= 0 && figure <= huge, "%+v", n)
		}
	}
	for _, j := range r.tracker.jobs {
		for _, b := range j.pool.nodes {
			q := r.estimator.estimate(j, b)
			for i := range j.tasks {
				cost := q.cost(&j.tasks[i])
				require.True(r.t, cost > 0 && cost <= huge, "%+v: a cost of %v", q, cost)
			}
		}
	}
}
