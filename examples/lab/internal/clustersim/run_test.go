package clustersim

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/dispatch"
)

func masters(t *testing.T) map[string]Master {
	t.Helper()
	d, err := NewDispatcher(dispatch.Settings{Evaluations: 10})
	require.NoError(t, err)
	return map[string]Master{"dispatcher": d, "fifo": FIFO(), "shortest": ShortestFirst(), "greedy": Greedy(), "greedy shortest": GreedyShortestFirst()}
}

func worker(name string, speed float64) Worker {
	return Worker{Name: name, Cores: 1, MapSlots: 1, ReduceSlots: 1, CPU: speed, Disk: 1, Network: 1, Efficiency: 1}
}

// maps returns a job of so many maps, each of which takes a typical worker 10 s.
func maps(count int64, submit time.Duration) Job {
	return Job{Type: JobType{Mix: dispatch.Hardware{CPU: 1}, Rate: mapBytes / (10 - startup)}, Submit: submit, Input: count * mapBytes}
}

func completions(t *testing.T, c Cluster, m Master, jobs ...Job) (seconds []float64) {
	t.Helper()
	result, err := Run(t.Context(), c, jobs, m, 1)
	require.NoError(t, err)
	for _, job := range result.Jobs {
		seconds = append(seconds, job.Completion().Seconds())
	}
	return seconds
}

func TestTimesWorkedByHand(t *testing.T) {
	w := worker("w", 2)
	w.MapSlots = 2
	job := maps(2, time.Minute)
	job.Shuffle = mapBytes
	// Two maps share one core. Then the reduce fetches its input and runs alone.
	want := 5*math.Pow(2, 0.7) + mapBytes/typicalBandwidth + 5
	for name, m := range masters(t) {
		assert.InDelta(t, want, completions(t, Cluster{Workers: []Worker{w}}, m, job)[0], 1e-6, name)
	}
}

// With one slot and Poisson arrivals FIFO is an M/D/1 queue, whose mean time in the
// system is s + ρs/(2(1−ρ)).
func TestFIFOMatchesQueueingTheory(t *testing.T) {
	jobs := PaperJobs(1, 20_000, 20*time.Second)
	for i := range jobs {
		jobs[i] = maps(1, jobs[i].Submit)
	}
	result, err := Run(t.Context(), Cluster{Workers: []Worker{worker("w", 1)}}, jobs, FIFO(), 1)
	require.NoError(t, err)
	assert.InEpsilon(t, 15, result.MeanCompletion(""), 0.03)
	assert.InEpsilon(t, 0.25, result.Busy, 0.03, "half of one slot of two")
}

// A task of length t that restarts at each failure takes (e^(σt) − 1)/σ.
func TestFailuresMatchTheClosedForm(t *testing.T) {
	w := worker("w", 1)
	w.FailureRate = 0.1
	got := completions(t, Cluster{Workers: []Worker{w}}, FIFO(), maps(5000, 0))
	assert.InEpsilon(t, 5000*10*(math.E-1), got[0], 0.03)
}

func TestOrderOfJobs(t *testing.T) {
	c := Cluster{Workers: []Worker{worker("w", 1)}}
	all := masters(t)
	all["in arrival order"] = InArrivalOrder(masters(t)["dispatcher"])
	for name, m := range all {
		want := []float64{50, 19}
		if slices.Contains([]string{"fifo", "greedy", "in arrival order"}, name) {
			want = []float64{40, 49}
		}
		assert.InDeltaSlice(t, want, completions(t, c, m, maps(4, 0), maps(1, time.Second)), 1e-6, name)
	}
}

func TestOnlyFIFOUsesAVerySlowWorker(t *testing.T) {
	c := Cluster{Workers: []Worker{worker("fast", 1), worker("slow", 0.1)}}
	for name, m := range masters(t) {
		want := 30.0
		if name == "fifo" || name == "shortest" {
			want = 100
		}
		assert.InDelta(t, want, completions(t, c, m, maps(3, 0))[0], 1e-6, name)
	}
}

func TestPolledWorkerWaitsForItsHeartbeat(t *testing.T) {
	c := Cluster{Workers: []Worker{worker("w", 1)}, Polled: true}
	assert.InDelta(t, 7+10, completions(t, c, FIFO(), maps(1, 3*time.Second))[0], 1e-6)
}

func TestEveryMasterSurvivesCrashesAndRepeats(t *testing.T) {
	c := PaperCluster(1)
	c.Workers, c.Uptime, c.Repair = c.Workers[:8], 10*time.Minute, 2*time.Minute
	jobs := PaperJobs(1, 6, time.Minute)
	again := masters(t)
	for name, m := range masters(t) {
		first, err := Run(t.Context(), c, jobs, m, 1)
		require.NoError(t, err, name)
		second, err := Run(t.Context(), c, jobs, again[name], 1)
		require.NoError(t, err, name)
		assert.Equal(t, first, second, name)
		assert.True(t, slices.ContainsFunc(first.Jobs, func(j JobResult) bool { return j.Lost > 0 }), name)
		assert.True(t, slices.ContainsFunc(first.Jobs, func(j JobResult) bool { return j.Failures > 0 }), name)
	}
}

func TestDispatcherBeatsTheBaselinesOnABusyCluster(t *testing.T) {
	means := map[string]float64{}
	for name, m := range masters(t) {
		result, err := Run(t.Context(), PaperCluster(1), PaperJobs(1, 30, 15*time.Second), m, 1)
		require.NoError(t, err)
		means[name] = result.MeanCompletion("")
	}
	assert.Less(t, means["dispatcher"], 0.75*means["fifo"])
	assert.Less(t, means["dispatcher"], means["greedy"])
	assert.Less(t, means["greedy"], means["fifo"])
}

// A rogue gives the same answer to every pull.
type rogue struct {
	Master
	gives bool
}

func (r rogue) Pull(time.Time, string) (dispatch.Attempt, bool, error) {
	return dispatch.Attempt{Job: stageName(0, MapPool)}, r.gives, nil
}

func TestRogueMasterIsAnError(t *testing.T) {
	c := Cluster{Workers: []Worker{worker("a", 1), worker("b", 1)}}
	for want, gives := range map[string]bool{"is not queued": true, "no task has finished": false} {
		_, err := Run(t.Context(), c, []Job{maps(2, 0)}, rogue{FIFO(), gives}, 1)
		assert.ErrorContains(t, err, want)
	}
}
