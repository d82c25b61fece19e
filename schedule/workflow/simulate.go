package workflow

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/parallel"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/workflow/internal/execution"
)

// A Simulation says how wrong the estimates are, and how often to try. Failures come from the problem's own
// [Node.Failures] and [Node.Link]. The zero value takes the estimates as exact.
type Simulation struct {
	_ [0]func()

	// Runs is the number of runs, up to ten million. 0 means 200, which gives a share to within 0.07 or better.
	Runs int

	// Noise multiplies each job's run time by a log-normal factor whose mean is 1. It is the standard deviation of the
	// factor's logarithm, up to 10, so 0.3 is about 30%. 0 means none.
	Noise float64

	// Factor, if not nil, draws a further factor for a job's run time, such as 4 for one job in twenty. It is at
	// least 0. Take all random numbers from rng. With several workers, it is called from several goroutines at once.
	Factor func(rng *rand.Rand, job Job) float64 `json:",omitzero"`
}

// A Forecast is what came of simulated runs. Shares are from 0 to 1, and tasks are indices into the problem's.
type Forecast struct {
	_ [0]func()

	// Success is the share of the runs in which every task finished.
	Success float64

	// Makespans holds the makespan of each such run, in rising order. Median and P95 are their 50th and 95th
	// percentiles, by nearest rank, or 0 if there are none.
	Makespans   []time.Duration
	Median, P95 time.Duration

	// OnTime holds, for each task, the share of all runs in which it finished, and was late for neither its Due nor
	// its Deadline.
	OnTime []float64

	// Critical holds, for each task, the share of all runs in which it was on the critical path.
	Critical []float64

	// TaskNames holds the problem's names, by index.
	TaskNames []string
}

// String summarises the forecast: its makespans, and the tasks that are critical in most runs. The text is for people,
// and its layout may change.
func (f Forecast) String() string {
	text := fmt.Sprintf("makespan: median %v, 95th percentile %v", items.Brief(f.Median), items.Brief(f.P95))
	if f.Success < 1 {
		text += fmt.Sprintf("\nall tasks finish in %.1f%% of the runs", 100*f.Success)
	}

	var critical []int
	for i, share := range f.Critical {
		if share > 0.5 {
			critical = append(critical, i)
		}
	}
	if len(critical) > 0 {
		text += "\nmostly critical: " + listTasks(f.TaskNames, critical, ", ")
	}
	return text
}

// Simulate runs a workflow many times under a [Runner], with drawn times and failures, and so forecasts what [Run]
// would do with the same options. A failure that a node does not recover from, or one of a transfer, fails the job.
//
// All runs begin from one first plan. Each then takes about 2 ms of work for each job, times the options' Effort.
// Search.Workers is how many runs are made at once. Unless Search.Time is set, the forecast depends on nothing but the
// arguments. If ctx ends, there is none.
func Simulate(ctx context.Context, p Problem, simulation Simulation, options RunOptions) (Forecast, error) {
	const defaultRuns = 200
	if err := simulation.validate(); err != nil {
		return Forecast{}, metasched.Invalidf("workflow: the simulation: %w", err)
	}
	setup, err := newRunSetup(ctx, &p, options)
	if err != nil {
		return Forecast{}, err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	runs := cmp.Or(simulation.Runs, defaultRuns)
	total := newTally(setup.problem)
	parallel.For(options.Search.Workers, runs, func(k int) {
		if ctx.Err() != nil {
			return
		}
		t := newTrial(setup, simulation, rand.New(rand.NewPCG(options.Search.Seed, uint64(k))))
		if err := t.play(ctx); err != nil {
			cancel(err)
			return
		}
		total.add(t.runner.run)
	})
	if ctx.Err() != nil {
		return Forecast{}, errorOf(ctx)
	}
	return total.forecast(runs, setup.graph.taskNames), nil
}

// errorOf returns why a simulation's context has ended: an invalid factor, or else the caller's context.
func errorOf(ctx context.Context) error {
	if cause, ok := context.Cause(ctx).(factorError); ok { //nolint:errorlint // it is never wrapped
		return malformed(cause)
	}
	return ctx.Err()
}

func (s *Simulation) validate() error {
	const maxRuns, maxNoise = 10_000_000, 10
	switch noiseInRange := s.Noise >= 0 && s.Noise <= maxNoise; {
	case s.Runs < 0 || s.Runs > maxRuns:
		return fmt.Errorf("its Runs is %d, want 0 to %d", s.Runs, maxRuns)
	case !noiseInRange:
		return fmt.Errorf("its Noise is %v, want 0 to %d", s.Noise, maxNoise)
	}
	return nil
}

// A tally counts what has come of some runs. Goroutines may add to it at once, and their order does not matter.
type tally struct {
	problem *Problem

	lock             sync.Mutex
	makespans        []time.Duration
	onTime, critical []int // by task
}

func newTally(p *Problem) *tally {
	return &tally{problem: p, onTime: make([]int, len(p.Tasks)), critical: make([]int, len(p.Tasks))}
}

func (t *tally) add(run *execution.Run) {
	t.lock.Lock()
	defer t.lock.Unlock()

	complete := true
	var makespan time.Duration
	for i := range t.problem.Tasks {
		if status, _ := run.Status(i); status != execution.Finished {
			complete = false
			continue
		}
		finish := time.Duration(run.Latest(i).Finish)
		makespan = max(makespan, finish)
		if !t.problem.Tasks[i].isLate(finish) {
			t.onTime[i]++
		}
	}
	if complete {
		t.makespans = append(t.makespans, makespan)
	}
	for _, i := range run.CriticalPath() {
		t.critical[i]++
	}
}

func (t *tally) forecast(runs int, taskNames []string) Forecast {
	shares := func(counts []int) []float64 {
		shares := make([]float64, len(counts))
		for i, count := range counts {
			shares[i] = float64(count) / float64(runs)
		}
		return shares
	}

	slices.Sort(t.makespans)
	return Forecast{
		Success:   float64(len(t.makespans)) / float64(runs),
		Makespans: t.makespans,
		Median:    percentile(t.makespans, 50),
		P95:       percentile(t.makespans, 95),
		OnTime:    shares(t.onTime),
		Critical:  shares(t.critical),
		TaskNames: taskNames,
	}
}

// percentile returns the least of some sorted times that so many percent of them do not exceed, or 0 if there are none.
func percentile(sorted []time.Duration, percent float64) time.Duration {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[int(math.Ceil(float64(len(sorted))*percent/100))-1]
}
