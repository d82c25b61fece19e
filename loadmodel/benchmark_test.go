package loadmodel_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

const benchmarkNodes = 10_000

// The nodes are of three sizes and five powers, and one in ten has GPUs. Each step acts on hundreds.
func BenchmarkDecide(b *testing.B) {
	for _, c := range []struct {
		name         string
		use          float64
		asleep, jobs int
	}{
		{"shrink", 0.3, 0, 0},
		{"grow", 0.9, 5000, 0},
		{"1000 jobs", 0.75, 5000, 1000},
		{"100000 jobs", 0.75, 5000, 100_000},
	} {
		b.Run(c.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			hosts := alike(benchmarkNodes, host{name: "worker", state: active})
			for i := range hosts {
				h := &hosts[i]
				h.cpus, h.gpus, h.idleWatts = float64(int(16)<<(i%3)), float64(i%10/9*8), float64(50+20*(i%5))
				h.cpuUse, h.gpuUse = c.use+0.1*random.Float64(), c.use
				if i < c.asleep {
					h.state = asleep
				}
			}
			jobs := make([]loadmodel.Job, c.jobs)
			for i := range jobs {
				jobs[i].Demand = loadmodel.Resources{CPU: float64(1 + random.IntN(32)), Memory: 32 * random.Float64()}
			}
			controller := must(loadmodel.NewController(eager(loadmodel.Settings{RetryAfter: time.Nanosecond})))
			o := observation(epoch, hosts, jobs...)
			for i := range o.Nodes {
				o.Nodes[i].Power = o.Nodes[i%5].Power
			}
			var actions int
			b.ReportAllocs()
			for b.Loop() {
				o.Time = o.Time.Add(period)
				for i := range o.Samples {
					o.Samples[i].Time = o.Time
				}
				actions += len(must(controller.Decide(o)))
			}
			b.ReportMetric(float64(actions)/float64(b.N), "actions/op")
		})
	}
}
