package clustersim

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/dispatch"
)

// A JobResult is what became of one job.
type JobResult struct {
	Type                  string
	Submit, Finish        time.Duration
	Tasks, Failures, Lost int // Failures and Lost count attempts
	Remote                int // attempts at a map that had to fetch their input
}

// Completion returns the time from the job's submission to its end.
func (r JobResult) Completion() time.Duration { return r.Finish - r.Submit }

// A Result is the outcome of a run.
type Result struct {
	// Jobs holds the results in the order of submission.
	Jobs []JobResult

	// Busy is the share of all slots' time, up to the last job's end, that attempts took.
	Busy float64
}

// MeanCompletion returns the mean completion time, in seconds, of the jobs of one
// type, or of all for "". It is NaN if there are none.
func (r Result) MeanCompletion(jobType string) float64 {
	var sum, count float64
	for _, job := range r.Jobs {
		if jobType == "" || job.Type == jobType {
			sum, count = sum+job.Completion().Seconds(), count+1
		}
	}
	return sum / count
}

// stuck is the time without a finished task, while jobs wait, after which a run is
// given up.
const stuck = 24 * time.Hour

// Run plays the jobs on the cluster under a new master until all have finished.
// Messages and planning take no simulated time. A master that overfills a worker,
// runs a task twice or stops making progress is an error.
func Run(ctx context.Context, cluster Cluster, jobs []Job, master Master, seed uint64) (Result, error) {
	s := &simulation{
		cluster: cluster, master: master, seed: seed, offers: stream(seed, forOffers, 0),
		jobs:   slices.SortedStableFunc(slices.Values(jobs), func(a, b Job) int { return cmp.Compare(a.Submit, b.Submit) }),
		stages: map[string]*stage{}, queued: map[string]int{}, results: make([]JobResult, len(jobs)),
	}
	slots := 0
	for i := range cluster.Workers {
		m := &machine{Worker: &cluster.Workers[i], index: i, crashes: stream(seed, forCrashes, i), used: map[string]int{}}
		s.machines = append(s.machines, m)
		slots += m.MapSlots + m.ReduceSlots
		if err := s.boot(m); err != nil {
			return Result{}, err
		}
		s.after(Heartbeat*time.Duration(i)/time.Duration(len(cluster.Workers)), func() error { return s.beat(m) })
	}
	for i := range s.jobs {
		s.after(s.jobs[i].Submit, func() error { return s.arrive(ctx, i) })
	}
	s.after(Heartbeat, func() error { return s.tick(ctx) })
	s.submitReduce = func(job int) error { return s.submit(ctx, job, ReducePool) }

	for s.finished < len(jobs) {
		e := heap.Pop(&s.events).(event)
		s.clock = e.at
		if err := e.do(); err != nil {
			return Result{}, fmt.Errorf("clustersim: at %v: %w", s.clock, err)
		}
	}
	return Result{Jobs: s.results, Busy: s.busy / max(float64(slots)*s.clock.Seconds(), 1)}, nil
}

type simulation struct {
	cluster      Cluster
	jobs         []Job
	master       Master
	seed         uint64
	offers       *rand.Rand
	submitReduce func(job int) error

	clock    time.Duration
	events   events
	serial   uint64
	machines []*machine
	stages   map[string]*stage // the unfinished ones, by name
	queued   map[string]int    // tasks that the master has yet to start, by pool
	news     bool              // whether any were queued since the last offer

	results    []JobResult
	finished   int
	busy       float64
	progressed time.Duration
}

// A stage is the maps or the reduces of a job.
type stage struct {
	job   int
	pool  string
	tasks []dispatch.Task
	work  float64   // the true seconds of a task on a typical worker
	sizes []float64 // of each task, as a factor on that
	luck  uint64    // seeds its attempts
	tries []int
	taken []bool // running or done, as far as the master knows
	left  int
}

// stageName begins with the job's number, from which arrival reads it back: Hadoop's
// FIFO serves both stages of a job by the time at which the job came.
func stageName(job int, pool string) string { return strconv.Itoa(job) + "/" + pool }

func arrival(stageName string) int {
	number, _, _ := strings.Cut(stageName, "/")
	job, _ := strconv.Atoi(number) // any other name comes first
	return job
}

func (s *simulation) now() time.Time { return time.Unix(0, 0).Add(s.clock) }

func (s *simulation) arrive(ctx context.Context, job int) error {
	if len(s.stages) == 0 {
		s.progressed = s.clock
	}
	s.results[job] = JobResult{Type: s.jobs[job].Type.Name, Submit: s.clock}
	if err := s.submit(ctx, job, MapPool); err != nil {
		return err
	}
	return s.offer(nil)
}

func (s *simulation) submit(ctx context.Context, index int, pool string) error {
	job := &s.jobs[index]
	count, handled, read := job.split(pool)
	rng := stream(s.seed, forStage, 2*index)
	if pool == ReducePool {
		rng = stream(s.seed, forStage, 2*index+1)
	}
	nominal := startup + float64(handled)/job.Type.Rate
	st := &stage{
		job: index, pool: pool, work: nominal * logNormal(rng, s.cluster.JobNoise), luck: rng.Uint64(),
		tasks: make([]dispatch.Task, count), tries: make([]int, count), taken: make([]bool, count), left: count,
	}
	for i := range st.tasks {
		size := 1.0
		if s.cluster.Skew > 0 {
			size = logNormal(rng, s.cluster.Skew)
		}
		input := schedule.Data{Size: int64(size * float64(read))} // a reduce fetches all of it
		for pool == MapPool && len(input.Nodes) < min(cmp.Or(s.cluster.Replicas, 3), len(s.machines)) {
			if name := s.machines[rng.IntN(len(s.machines))].Name; !slices.Contains(input.Nodes, name) {
				input.Nodes = append(input.Nodes, name)
			}
		}
		st.tasks[i], st.sizes = dispatch.Task{Duration: seconds(size * nominal), Input: input}, append(st.sizes, size)
	}
	name := stageName(index, pool)
	s.stages[name] = st
	s.enqueue(pool, count)
	s.results[index].Tasks += count
	err := s.master.Submit(s.now(), dispatch.Job{Name: name, Kind: job.Type.Name, Pool: pool, Weights: job.Type.Mix, Tasks: st.tasks})
	if err != nil {
		return err
	}
	_, err = s.master.Plan(ctx, s.now())
	return err
}

// tick is the master's own timer.
func (s *simulation) tick(ctx context.Context) error {
	s.after(Heartbeat, func() error { return s.tick(ctx) })
	if len(s.stages) > 0 && s.clock-s.progressed > stuck {
		return fmt.Errorf("no task has finished for %v", stuck)
	}
	_, lost := s.master.Expire(s.now())
	s.takeBack(lost)
	if _, err := s.master.Plan(ctx, s.now()); err != nil {
		return err
	}
	return cmp.Or(s.offer(nil), ctx.Err())
}

func (s *simulation) takeBack(lost []dispatch.Attempt) {
	for _, a := range lost {
		st := s.stages[a.Job]
		st.taken[a.Task] = false
		s.enqueue(st.pool, 1)
		s.results[st.job].Lost++
	}
}

// report tells the master how an attempt ended, and submits the stage that follows.
func (s *simulation) report(r *running) error {
	st := r.stage
	if r.fails {
		st.taken[r.Task] = false
		s.enqueue(st.pool, 1)
		s.results[st.job].Failures++
		_, err := s.master.Fail(s.now(), r.ID)
		return err
	}
	st.left--
	s.progressed = s.clock
	receipt, err := s.master.Succeed(s.now(), r.ID)
	switch {
	case err != nil:
		return err
	case receipt.Ended != (st.left == 0):
		return fmt.Errorf("stage %s has %d tasks left, but Ended is %t", r.Job, st.left, receipt.Ended)
	case st.left > 0:
		return nil
	}
	delete(s.stages, r.Job)
	if st.pool == MapPool && s.jobs[st.job].Shuffle > 0 {
		return s.submitReduce(st.job)
	}
	s.results[st.job].Finish = s.clock
	s.finished++
	return nil
}
