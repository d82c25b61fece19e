package dispatch

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/aco"
)

// anyNodeIsValid lets a test choose who runs what.
var anyNodeIsValid = Settings{Tolerance: new(1000.0), HalfLife: 1000 * time.Hour, Expiry: 1000 * time.Hour}

func TestPredictionFollowsEquation7(t *testing.T) {
	r := newRig(t, anyNodeIsValid, Node{Name: "a", Slots: 3, Cores: 1})
	r.submit(uniform("learn", 11, time.Second))
	for range 10 {
		r.run("a", 10*time.Second)
	}
	r.run("a", 20*time.Second)
	const alone = 0.8*10 + 0.2*20
	assert.InDelta(t, alone, r.status("a").Pace[""], 1e-6)

	// Three at once take three times as long, which says nothing new about the node.
	r.submit(uniform("crowd", 3, 2*time.Second))
	crowd := []Attempt{r.pull("a"), r.pull("a"), r.pull("a")}
	r.pass(3 * 2 * alone * time.Second)
	for _, running := range crowd {
		assert.InDelta(t, 3*2*alone, running.Predicted.Seconds(), 1e-6)
		r.succeed(running)
	}
	assert.InDelta(t, alone, r.status("a").Pace[""], 1e-6)
}

func TestPaceIsLearntPerNodeAndKind(t *testing.T) {
	r := newRig(t, anyNodeIsValid, a, b)
	truth := map[string]map[string]float64{"a": {"x": 1, "y": 8}, "b": {"x": 4, "y": 2}}
	for _, kind := range []string{"x", "y"} {
		j := uniform(kind, 60, time.Second)
		j.Kind = kind
		r.submit(j)
		for range 30 {
			r.run("a", duration(truth["a"][kind]))
			r.run("b", duration(truth["b"][kind]))
		}
	}
	for node, paces := range truth {
		assert.InDeltaMapValues(t, paces, r.status(node).Pace, 0.01)
	}
}

func TestHeartbeatSetsPheromoneAndFirstPrediction(t *testing.T) {
	r := newRig(t, anyNodeIsValid, fast, slow)
	r.submit(uniform("j", 1, time.Second))
	r.run("fast", 3*time.Second)
	assert.InDelta(t, 30, r.status("slow").Pace[""], 1e-9)
	require.NoError(t, r.Heartbeat(r.clock, "slow", cpu(5)))
	assert.InDelta(t, 6, r.status("slow").Pace[""], 1e-9)
	assert.InDelta(t, (0.5+3)/4, r.status("slow").Pheromone, 1e-9, "equation 4")
}

func TestPheromoneFollowsEquations6And9To11(t *testing.T) {
	r := newRig(t, anyNodeIsValid, a, b)
	r.submit(uniform("j", 1, time.Second))
	first := r.pull("a")
	assert.InDelta(t, 0.8*0.5, r.status("a").Pheromone, 1e-9)
	r.failAndWait(first)
	assert.InDelta(t, 1, r.status("a").Pheromone, 1e-9, "the task may be to blame")
	r.run("b", 0)
	assert.InDelta(t, 0.8, r.status("a").Pheromone, 1e-9)
	assert.InDelta(t, 1.1, r.status("b").Pheromone, 1e-9)
}

func TestPheromoneSteersBetweenEqualNodes(t *testing.T) {
	for weight, takes := range map[float64]bool{0: true, 1: false} {
		r := newRig(t, Settings{PheromoneWeight: &weight}, a)
		r.submit(uniform("earn", 8, time.Second))
		for range 8 {
			r.run("a", time.Second)
		}
		require.NoError(t, r.Join(r.clock, b))
		r.submit(uniform("j", 1, time.Second))
		_, ok := r.try("b")
		assert.Equal(t, takes, ok, "weight %v", weight)
	}
}

func TestFailureRateMatchesTheTruth(t *testing.T) {
	settings := anyNodeIsValid
	settings.MaxFailures, settings.HalfLife = 1000, 100*time.Hour
	r := newRig(t, settings, a, b)
	rng, rates := rand.New(rand.NewPCG(1, 2)), map[string]float64{"a": 0.05, "b": 0.01}
	r.submit(uniform("j", 100_000, 10*time.Second))
	for i := range 8000 {
		node := nodeNames[i%2]
		if r.status(node).Quarantined { // by bad luck
			r.pass(30 * time.Minute)
		}
		running, failure := r.pull(node), rng.ExpFloat64()/rates[node]
		if r.pass(duration(min(failure, 10))); failure < 10 {
			r.fail(running)
		} else {
			r.succeed(running)
		}
	}
	for node, rate := range rates {
		assert.InEpsilon(t, rate, r.status(node).FailureRate, 0.15)
	}
}

func TestTaskThatFailsEverywhereBlamesNobody(t *testing.T) {
	r := newRig(t, anyNodeIsValid, a, b)
	for i := range 50 {
		r.submit(uniform(fmt.Sprint(i), 5, time.Second))
		for turn := 0; len(r.Snapshot().Jobs) > 0; turn++ {
			r.failAndWait(r.pull(nodeNames[turn%2]))
		}
	}
	r.Expire(r.clock)
	for _, n := range r.Snapshot().Nodes {
		assert.InDelta(t, 1, n.Pheromone, 1e-9)
		assert.Zero(t, n.FailureRate)
	}
}

// shareOf offers one small job a minute to b first, for so many minutes, and returns
// how many b took. b runs them through onB; a takes ten seconds for the rest.
func (r *rig) shareOf(minutes int, onB func(Attempt)) (taken int) {
	for range minutes {
		next := r.clock.Add(time.Minute)
		r.submit(uniform("j", 1, 10*time.Second))
		if running, ok := r.try("b"); ok {
			taken++
			onB(running)
		}
		if len(r.tracker.jobs) > 0 {
			r.run("a", 10*time.Second)
		}
		r.clock = next
		r.Expire(r.clock)
	}
	return taken
}

func TestRecoveredNodeGetsWorkAgain(t *testing.T) {
	faults := map[string]func(*rig, Attempt){
		"failing": func(r *rig, running Attempt) { r.failAndWait(running) },
		"slow":    func(r *rig, running Attempt) { r.pass(50 * time.Second); r.succeed(running) },
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Settings{Expiry: time.Hour}, a, b)
			healthy := func(running Attempt) { r.pass(10 * time.Second); r.succeed(running) }
			r.submit(uniform("warm", 40, 10*time.Second))
			for range 15 {
				r.run("a", 10*time.Second)
				r.run("b", 10*time.Second)
			}
			_, err := r.Cancel(r.clock, "warm")
			require.NoError(t, err)

			assert.LessOrEqual(t, r.shareOf(60, func(running Attempt) { fault(r, running) }), 10)
			r.shareOf(8*60, healthy)
			assert.Equal(t, 60, r.shareOf(60, healthy))
		})
	}
}

func TestNodeThatFailsAtOnceDoesNotEatTheQueue(t *testing.T) {
	r := newRig(t, Settings{}, a, b)
	r.submit(uniform("j", 1000, time.Minute))
	r.pull("a")
	eaten := 0
	for running, ok := r.try("b"); ok; running, ok = r.try("b") {
		r.fail(running)
		eaten++
	}
	assert.Less(t, eaten, 10)
}

func TestNodeKeepsItsRecordOverAShortAbsence(t *testing.T) {
	r := newRig(t, Settings{}, a)
	for absence, want := range map[time.Duration]bool{0: true, 5 * time.Hour: false} {
		r.pass(2 * time.Minute)
		expired, _ := r.Expire(r.clock)
		require.Equal(t, []string{"a"}, expired)
		r.pass(absence)
		r.Expire(r.clock)
		require.NoError(t, r.Join(r.clock, a))
		assert.Equal(t, want, r.status("a").FailureRate > 0)
	}
}

// For 100 days, every job, kind, pool and node has a name that was never used before.
func TestMemoryAndPheromoneStayBounded(t *testing.T) {
	r := newRig(t, Settings{Expiry: time.Hour}, Node{Name: "a", Slots: 2})
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var early int64
	const steps = 100 * 24 * 6
	for i := range steps {
		name := fmt.Sprint(i)
		require.NoError(t, r.Join(r.clock, Node{Name: name, Pools: map[string]int{name: 1}}))
		r.submit(Job{Name: name, Kind: name, Tasks: make([]Task, 2)})
		r.submit(Job{Name: name + "+", Kind: name, Pool: name, Tasks: make([]Task, 2)})
		r.pull(name) // never reported
		if i%7 == 0 {
			r.failAndWait(r.pull("a"))
		}
		r.run("a", 5*time.Minute)
		r.run("a", 5*time.Minute)
		_, err := r.Cancel(r.clock, name+"+")
		require.NoError(t, err)
		r.Expire(r.clock)
		if i == steps/10 {
			early = heap()
		}
	}
	assert.Less(t, heap()-early, int64(200_000))
	assert.Less(t, len(r.cluster.nodes)+len(r.cluster.pools)+len(r.tracker.attempts), 60)
	assert.LessOrEqual(t, len(r.estimator.predictor.kinds), 2*idleKinds+2)
	for _, n := range r.Snapshot().Nodes {
		assert.True(t, n.Pheromone > 0 && n.Pheromone <= 2 && !math.IsInf(n.FailureRate, 0), "%+v", n)
	}
}

func TestTrailRulesApply(t *testing.T) {
	r := newRig(t, Settings{Trail: aco.TrailRules{Reward: new(0.5), Max: 3}}, a)
	r.submit(uniform("j", 5, time.Second))
	r.run("a", 0)
	assert.InDelta(t, 1.5, r.status("a").Pheromone, 1e-9)
	for range 4 {
		r.run("a", 0)
	}
	assert.InDelta(t, 3, r.status("a").Pheromone, 1e-9)
}
