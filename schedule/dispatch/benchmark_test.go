package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule"
)

// A plant is 1,000 unequal nodes of 8 slots, kept full to their slots or their capacity, with 100,000 tasks queued.
type plant struct {
	*rig
	rng       *rand.Rand
	names     []string
	resources []Hardware
	running   []Attempt
	jobSize   int
}

func newPlant(b *testing.B, jobSize int) *plant {
	b.Helper()
	p := &plant{rig: newRig(b, Settings{MaxFailures: 100}), rng: rand.New(rand.NewPCG(1, 1)), jobSize: jobSize}
	for i := range 1000 {
		p.names = append(p.names, fmt.Sprint("node", i))
		p.resources = append(p.resources, Hardware{CPU: 1 + p.rng.Float64(), Bandwidth: 1e8})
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
		j := uniform(fmt.Sprint(p.counts.submissions), p.jobSize, time.Duration(20+p.rng.IntN(20))*time.Second)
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
				heartbeats.time(func() error { return p.Heartbeat(p.clock, n.spec.Name, n.spec.Hardware) })
				for more := true; more && len(n.running) < 8; {
					pulls.time(func() error {
						next, ok, err := p.Pull(p.clock, n.spec.Name)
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

// BenchmarkDemands times a pull on 1,000 nodes that capacity keeps full, with 100,000 tasks queued in 10,000 jobs that all demand
// different amounts.
func BenchmarkDemands(b *testing.B) {
	for _, c := range []struct {
		name string
		edit func(j *Job, rng *rand.Rand)
	}{
		{"one resource", func(*Job, *rand.Rand) {}},
		{"two", func(j *Job, rng *rand.Rand) { j.Demand["cpu"] = 2000 + rng.Int64N(20_000) }},
		{"two opposed", func(j *Job, _ *rand.Rand) { j.Demand["cpu"] = 24_000 - j.Demand["ram"] }},
		{"100 tenants", func(j *Job, rng *rand.Rand) { j.Tenant = fmt.Sprint(rng.IntN(100)) }},
		{"some gangs", func(j *Job, rng *rand.Rand) { j.Gang = rng.IntN(10) == 0 }},
	} {
		b.Run(c.name, func(b *testing.B) {
			r, rng := newRig(b, Settings{}), rand.New(rand.NewPCG(1, 1))
			var running []Attempt
			var pulls stopwatch
			fill := func(name string) {
				for r.cluster.pools[""].queued < 100_000 {
					j := uniform(fmt.Sprint(r.counts.submissions), 10, 30*time.Second)
					j.Demand = map[string]int64{"ram": 2000 + rng.Int64N(20_000)}
					c.edit(&j, rng)
					r.submit(j)
				}
				for more := true; more; {
					pulls.time(func() error {
						next, ok, err := r.Pull(r.clock, name)
						if more = ok; ok {
							running = append(running, next)
						}
						return err
					})
				}
			}
			for i := range 1000 {
				require.NoError(b, r.Join(r.clock, Node{Name: fmt.Sprint(i), Slots: 16, Capacity: map[string]int64{"ram": 65_536, "cpu": 65_536}}))
				fill(fmt.Sprint(i))
			}
			for pulls = (stopwatch{}); b.Loop(); {
				r.pass(5 * time.Millisecond)
				at := rng.IntN(min(len(running), 1000))
				ending := running[at]
				running[at] = running[0]
				running = running[1:]
				r.succeed(ending)
				fill(ending.Node)
				fill(fmt.Sprint(rng.IntN(1000))) // as with a heartbeat
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(pulls.mean(), "µs/pull")
			b.ReportMetric(float64(len(running)), "running")
		})
	}
}

func BenchmarkSubmit(b *testing.B) {
	for k, count := range []int{10_000, 100_000, 10_000, 100_000} {
		alike := k < 2
		b.Run(fmt.Sprint(count, " jobs, alike=", alike), func(b *testing.B) {
			jobs, rng := make([]Job, count), rand.New(rand.NewPCG(1, 1))
			for i := range jobs {
				if jobs[i] = uniform(fmt.Sprint(i), 1, 0); !alike {
					jobs[i].Tasks[0].Duration, jobs[i].Demand = time.Duration(1+rng.Int64N(1e12)), ram(1+rng.Int64N(1e6))
				}
			}
			for b.Loop() {
				r := newRig(b, Settings{})
				for _, j := range jobs {
					if err := r.Submit(r.clock, j); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

// BenchmarkKinds runs a task of each of 10,000 kinds, each on another of 10,000 nodes, while the jobs stay active.
func BenchmarkKinds(b *testing.B) {
	for b.Loop() {
		r := newRig(b, anyNodeIsValid)
		for i := range 10_000 {
			require.NoError(b, r.Join(r.clock, Node{Name: fmt.Sprint(i), Slots: 2}))
		}
		for i := range 10_000 {
			r.submit(Job{Name: fmt.Sprint(i), Kind: fmt.Sprint(i), Tasks: make([]Task, 2)})
			r.pull(fmt.Sprint(i))
			r.run(fmt.Sprint(i), time.Second)
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB")
		require.Len(b, r.Snapshot().Nodes[0].Pace, 1)
	}
}

// BenchmarkDeadline reports how long after a deadline of 100 ms Plan returns at worst, for the largest batch on 10,000 nodes.
func BenchmarkDeadline(b *testing.B) {
	for _, size := range []int{256, maxBatch} {
		b.Run(fmt.Sprint("tasks per job=", size), func(b *testing.B) {
			var latest time.Duration
			for seed := uint64(0); b.Loop(); seed++ {
				r, rng := newRig(b, Settings{Batch: maxBatch, Evaluations: pick[int64](rand.New(rand.NewPCG(seed, 2)), 1, 100, 1e6)}), rand.New(rand.NewPCG(seed, 1))
				for i := range 10_000 {
					require.NoError(b, r.Join(r.clock, Node{Name: fmt.Sprint(i), Slots: 4, Hardware: Hardware{CPU: 1 + rng.Float64(), Bandwidth: 1e8}}))
				}
				for k := range maxBatch / size {
					j := uniform(fmt.Sprint(k), size, 0)
					for i := range j.Tasks {
						j.Tasks[i] = Task{Duration: time.Duration(1 + rng.Int64N(1e11)), Input: schedule.Data{Size: 1e9, Nodes: []string{fmt.Sprint(rng.IntN(10_000))}}}
					}
					r.submit(j)
				}
				ctx, cancel := context.WithTimeout(b.Context(), 100*time.Millisecond)
				deadline, _ := ctx.Deadline()
				planned, _ := r.Plan(ctx, r.clock)
				latest = max(latest, time.Since(deadline))
				cancel()
				require.Positive(b, planned)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(latest.Seconds()*1000, "ms-late")
		})
	}
}

// BenchmarkWhole times the calls that look at everything, on the nodes of BenchmarkEvents.
func BenchmarkWhole(b *testing.B) {
	p := newPlant(b, 10)
	var stored bytes.Buffer
	require.NoError(b, p.Save(&stored))
	for _, c := range []struct {
		name string
		call func() error
	}{
		{"Save", func() error { return p.Save(new(bytes.Buffer)) }},
		{"Restore", func() error { _, err := Restore(bytes.NewReader(stored.Bytes()), Settings{}); return err }},
		{"Metrics", func() error { p.Metrics(); return nil }},
		{"Preempt", func() error { p.Preempt(p.clock); return nil }},
		{"Preempt for 100 urgent tasks", func() error {
			p.pass(time.Minute)
			p.submit(urgent(1, demanding("urgent", 100, time.Minute, ram(9))))
			for _, victim := range p.Preempt(p.clock) {
				p.fail(victim)
			}
			_, err := p.Cancel(p.clock, "urgent")
			for _, name := range p.names {
				p.fill(name)
			}
			p.refill()
			return err
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, c.call())
			}
			b.ReportMetric(float64(stored.Len())/1e6, "MB-stored")
		})
	}
}

// BenchmarkScale runs so many jobs to their end on a tenth as many nodes, or on 50. Its time should grow in proportion.
func BenchmarkScale(b *testing.B) {
	for _, c := range []struct {
		name string
		edit func(j *Job)
	}{
		{"gangs", func(j *Job) { j.Gang = true }},
		{"tenants", func(j *Job) { j.Tenant = j.Name }},
		{"tenants with gangs", func(j *Job) { j.Gang, j.Tenant = true, j.Name }},
	} {
		for _, size := range [][2]int{{1000, 50}, {10_000, 50}, {1000, 100}, {10_000, 1000}} {
			b.Run(fmt.Sprint(c.name, "/", size[0], " jobs on ", size[1], " nodes"), func(b *testing.B) {
				for b.Loop() {
					runJobs(b, size[0], size[1], c.edit)
				}
			})
		}
	}
}

func runJobs(b *testing.B, jobs, size int, edit func(*Job)) {
	b.Helper()
	all, rng := nodes(size, Node{Name: "n", Slots: 8, Capacity: ram(16)}), rand.New(rand.NewPCG(1, 1))
	r := newRig(b, Settings{}, all...)
	for k := range jobs {
		j := uniform(fmt.Sprint(k), 2+rng.IntN(6), time.Minute)
		j.Demand = ram(1 + rng.Int64N(9))
		edit(&j)
		r.submit(j)
	}
	due := map[int][]Attempt{}
	for tick := 0; len(r.tracker.jobs) > 0; tick++ {
		r.pass(10 * time.Second)
		for _, a := range due[tick] {
			r.succeed(a)
		}
		for _, n := range all {
			for _, a := range r.fill(n.Name) {
				end := tick + 4 + rng.IntN(5)
				due[end] = append(due[end], a)
			}
		}
	}
}

// BenchmarkLog times a job of one task, from its submission to its success, with a log on the disk.
func BenchmarkLog(b *testing.B) {
	r := openRig(b, filepath.Join(b.TempDir(), "state"), Settings{})
	require.NoError(b, r.Join(r.clock, a))
	for b.Loop() {
		r.submit(uniform("j", 1, time.Second))
		r.run("a", time.Second)
	}
}
