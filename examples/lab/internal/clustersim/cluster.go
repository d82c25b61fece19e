// Package clustersim simulates a MapReduce cluster event by event, to compare the
// dispatcher with first-in-first-out and greedy masters.
//
// A [Master] sees what a real one would: the hardware that workers report, task sizes,
// where input lies, and when attempts end. It does not see a worker's true efficiency
// or failure rate, the true length of a task, or a crash, except as silence. All
// chance is drawn from the seed before a master acts, or is keyed by task and attempt,
// so that every master meets the same cluster and the same luck.
package clustersim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

// The pools of slots.
const (
	MapPool    = "map"
	ReducePool = "reduce"
)

// Heartbeat is the time between two heartbeats of a worker, and Expiry the silence
// after which a master gives a worker up.
const (
	Heartbeat = 10 * time.Second
	Expiry    = time.Minute
)

// A Worker is a machine as it really is.
type Worker struct {
	Name                         string
	Cores, MapSlots, ReduceSlots int

	// CPU, Disk and Network are speeds, where 1 is typical. The worker reports them.
	CPU, Disk, Network float64

	// Efficiency multiplies all three speeds, and is not reported.
	Efficiency float64

	// FailureRate is the failures of an attempt per second of its run time.
	FailureRate float64
}

// typicalBandwidth is in bytes a second, for one task.
const typicalBandwidth = 50e6

func (w *Worker) resources() dispatch.Hardware {
	return dispatch.Hardware{CPU: w.CPU, Memory: 8, Disk: w.Disk, Bandwidth: w.Network * typicalBandwidth}
}

func (w *Worker) node() dispatch.Node {
	pools := map[string]int{MapPool: w.MapSlots, ReducePool: w.ReduceSlots}
	return dispatch.Node{Name: w.Name, Pools: pools, Cores: w.Cores, Hardware: w.resources()}
}

// pace returns the seconds that w takes, alone, for a typical worker's second of work.
func (w *Worker) pace(t *JobType) float64 {
	return (t.Mix.CPU/w.CPU + t.Mix.Disk/w.Disk + t.Mix.Bandwidth/w.Network) / w.Efficiency
}

// slowdown returns the factor by which so many tasks slow each other. It is less than
// proportional, since tasks do not all want the same resource at the same moment.
func (w *Worker) slowdown(running int) float64 {
	return math.Pow(max(float64(running)/float64(w.Cores), 1), 0.7)
}

// A Cluster is the workers and the chance that acts on them.
type Cluster struct {
	Workers []Worker

	// Uptime and Repair are the means of a worker's exponential times between crashes
	// and to come back. An Uptime of 0 means no crashes.
	Uptime, Repair time.Duration

	// JobNoise and TaskNoise are the σ of two log-normal factors, of mean 1, on a
	// run time: one for all tasks of a stage, and one for each attempt.
	JobNoise, TaskNoise float64

	// Skew is the σ of a log-normal factor, of mean 1, on each task's size. Masters see it in the task's Duration.
	Skew float64

	// Replicas is how many workers hold a map's input. 0 means 3.
	Replicas int

	// Degraded is the share of the time, in spells of ten minutes, for which a worker runs at a third of its speed and
	// fails an attempt every 300 s. It reports nothing of that.
	Degraded float64

	// Polled lets a worker pull only with its heartbeats and when it reports an
	// attempt, as in Hadoop 1. False means that it also pulls when tasks are queued.
	Polled bool
}

// PaperCluster returns the 29 workers of the MAG paper, each with 4 cores, 6 map slots
// and 2 reduce slots. The paper gives no other figures, so the rest is ours: each speed
// is log-uniform from 0.5 to 2, efficiency is log-normal with σ = 0.2, three workers
// fail an attempt every 200 s and the others every 20,000 s, and a worker crashes once
// a day for ten minutes.
func PaperCluster(seed uint64) Cluster {
	rng := stream(seed, forCluster, 0)
	c := Cluster{Uptime: 24 * time.Hour, Repair: 10 * time.Minute, JobNoise: 0.3, TaskNoise: 0.2}
	for i := range 29 {
		w := Worker{
			Name: fmt.Sprintf("worker%02d", i), Cores: 4, MapSlots: 6, ReduceSlots: 2,
			CPU: logUniform(rng, 0.5, 2), Disk: logUniform(rng, 0.5, 2), Network: logUniform(rng, 0.5, 2),
			Efficiency: logNormal(rng, 0.2), FailureRate: 1.0 / 20_000,
		}
		if i%10 == 5 {
			w.FailureRate = 1.0 / 200
		}
		c.Workers = append(c.Workers, w)
	}
	return c
}

// A purpose keeps the random streams of one seed apart.
type purpose uint64

const (
	forCluster purpose = iota
	forJobs
	forStage
	forCrashes
	forOffers
	forSpells
)

func stream(seed uint64, p purpose, index int) *rand.Rand {
	return rand.New(rand.NewPCG(seed, uint64(index)<<8|uint64(p)))
}

func logUniform(rng *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, rng.Float64())
}

// logNormal has a mean of 1.
func logNormal(rng *rand.Rand, sigma float64) float64 {
	return math.Exp(sigma*rng.NormFloat64() - sigma*sigma/2)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
