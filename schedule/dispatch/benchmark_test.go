package dispatch

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/schedule"
)

// A plant is 1,000 unequal nodes of 8 slots, kept full to their slots or their capacity, with 100,000 tasks queued.
type plant struct {
	*rig
	rng       *rand.Rand
	names     []string
	resources []aco.Resources
	running   []Attempt
	jobSize   int
}

func newPlant(b *testing.B, jobSize int) *plant {
	b.Helper()
	p := &plant{rig: newRig(b, Settings{MaxFailures: 100}), rng: rand.New(rand.NewPCG(1, 1)), jobSize: jobSize}
	for i := range 1000 {
		p.names = append(p.names, fmt.Sprint("node", i))
		p.resources = append(p.resources, aco.Resources{CPU: 1 + p.rng.Float64(), Bandwidth: 1e8})
		node := Node{Name: p.names[i], Slots: 8, Cores: 4, Capacity: map[string]int64{"ram": 18}, Hardware: p.resources[i]}
		require.NoError(b, p.Join(p.clock, node))
	}
	for i := range 8000 {
		p.refill()
		p.keep(p.try(p.names[i%1000]))
	}
	return p
}

func (p *plant) keep(a Attempt, ok bool) {
	if ok {
		p.running = append(p.running, a)
	}
}

func (p *plant) refill() {
	for p.cluster.pools[""].queued < 100_000 {
		j := uniform(fmt.Sprint(p.counts.Submissions), p.jobSize, time.Duration(20+p.rng.IntN(20))*time.Second)
		j.Kind, j.Demand = fmt.Sprint(p.rng.IntN(10)), map[string]int64{"ram": 1 + p.rng.Int64N(4)}
		for i := range j.Tasks {
			j.Tasks[i].Input = schedule.Data{Size: 1e8, Nodes: []string{p.anyName(), p.anyName(), p.anyName()}}
		}
		p.submit(j)
	}
}

func (p *plant) anyName() string { return p.names[p.rng.IntN(len(p.names))] }

// BenchmarkEvents times the three calls of a steady state, in which an attempt ends,
// one in fifty by failing, and its node sends a heartbeat and pulls until it gets
// nothing. Only pulls for a free slot are made. Submitting and planning are not timed.
func BenchmarkEvents(b *testing.B) {
	for _, jobSize := range []int{1, 100, 10_000} {
		b.Run(fmt.Sprint("tasks per job=", jobSize), func(b *testing.B) {
			p := newPlant(b, jobSize)
			var reports, heartbeats, pulls stopwatch
			for i := 0; b.Loop(); i++ {
				if p.refill(); i%2000 == 0 {
					p.plan()
				}
				p.pass(4 * time.Millisecond)
				ending, report := p.running[0], p.Succeed
				if p.running = p.running[1:]; i%50 == 0 {
					report = p.Fail
				}
				n := p.cluster.byName[ending.Node]
				reports.time(func() error { _, err := report(p.clock, ending.ID); return err })
				heartbeats.time(func() error { return p.Heartbeat(p.clock, n.Spec.Name, n.Spec.Hardware) })
				for more := true; more && len(n.running) < 8; {
					pulls.time(func() error {
						next, ok, err := p.Pull(p.clock, n.Spec.Name)
						more = ok
						p.keep(next, ok)
						return err
					})
				}
			}
			require.NoError(b, cmp.Or(reports.err, heartbeats.err, pulls.err))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(reports.mean(), "µs/report")
			b.ReportMetric(heartbeats.mean(), "µs/heartbeat")
			b.ReportMetric(pulls.mean(), "µs/pull")
			b.ReportMetric(float64(len(p.running)), "running")
		})
	}
}

type stopwatch struct {
	total time.Duration
	calls int
	err   error
}

func (s *stopwatch) time(call func() error) {
	began := time.Now()
	err := call()
	s.total += time.Since(began)
	s.calls++
	s.err = cmp.Or(s.err, err)
}

func (s *stopwatch) mean() float64 { return s.total.Seconds() * 1e6 / float64(s.calls) }

// BenchmarkPlan times a plan for two jobs of 100 tasks on the same nodes.
func BenchmarkPlan(b *testing.B) {
	p := newPlant(b, 100)
	for b.Loop() {
		require.Positive(b, p.plan())
		b.StopTimer()
		for _, j := range p.Snapshot().Jobs[:3] {
			_, err := p.Cancel(p.clock, j.Name)
			require.NoError(b, err)
		}
		p.refill()
		b.StartTimer()
	}
}
