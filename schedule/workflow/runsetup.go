package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow/internal/execution"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// RunOptions say how a workflow is run. The zero value suits most.
type RunOptions struct {
	_ [0]func()

	// MaxFailures is how often a task may fail before it is given up, so 1 means no retry. It also limits how often
	// a task's output may be lost. 0 means 3. A retry avoids the nodes on which the task has failed, if it can.
	MaxFailures int

	// RetryDelay is how long a task waits after its first failure. It doubles with each further one, up to 1,024
	// times as long. Nil means a second.
	RetryDelay *time.Duration

	// Search limits the search for the first plan, as in [Solve]. With neither Time nor Evaluations, that takes up to
	// a second, and about a hundredth of a short run's expected time. Its Seed seeds the later plans too.
	Search metasched.Options

	// Effort scales the work of the later plans, up to 1,000. 0 means 1, which spends about 2 ms for each job that
	// ends. The work is counted, not timed. Lower it for tasks that take only milliseconds, or for a quick [Simulate].
	Effort float64
}

func (o *RunOptions) validate() error {
	const maxEffort = 1000
	var err error
	switch effortInRange := o.Effort >= 0 && o.Effort <= maxEffort; {
	case o.MaxFailures < 0:
		err = fmt.Errorf("its MaxFailures is %d, want at least 0", o.MaxFailures)
	case !effortInRange:
		err = fmt.Errorf("its Effort is %v, want 0 to %d", o.Effort, maxEffort)
	case o.RetryDelay != nil:
		err = checkTime("RetryDelay", *o.RetryDelay)
	}
	if err != nil {
		return metasched.Invalidf("workflow: RunOptions: %w", err)
	}
	return nil
}

// A runSetup holds what all runs of a problem have in common. Nothing changes it.
type runSetup struct {
	problem *Problem // without milestones, and without Begun
	graph   *graph
	config  execution.Config

	first    []execution.Entry
	finished map[int]*Attempt // by task, before the run
}

func newRunSetup(ctx context.Context, given *Problem, options RunOptions) (*runSetup, error) {
	const defaultMaxFailures = 3
	if err := cmp.Or(options.validate(), given.Validate()); err != nil {
		return nil, err
	}
	if err := given.checkResumption(); err != nil {
		return nil, err
	}
	p := given.forRunning()
	first, err := firstPlan(ctx, p, options.Search)
	if err != nil {
		return nil, err
	}

	s := &runSetup{problem: new(*first.problem), graph: first.checker.graph, finished: map[int]*Attempt{}}
	s.problem.Tasks = slices.Clone(p.Tasks)
	for i := range s.problem.Tasks {
		if t := &s.problem.Tasks[i]; t.Begun != nil {
			s.finished[i] = t.Begun
			t.Begun = nil
		}
	}

	c := newCompiler(s.problem, s.graph)
	c.model.Weights.Risk = first.model.Weights.Risk
	s.config = execution.Config{
		Model:       c.model,
		Pair:        c.model.Tabulate(c.pair, maxPairs),
		IsMilestone: given.milestones(c.model),
		MaxPairs:    maxPairs,
		MaxFailures: cmp.Or(options.MaxFailures, defaultMaxFailures),
		RetryDelay:  int64(*cmp.Or(options.RetryDelay, new(time.Second))),
		Effort:      cmp.Or(options.Effort, 1),
	}
	s.first = s.entriesOf(first)
	return s, nil
}

// milestones returns a func that reports whether a row of a model takes no time on a node.
func (p *Problem) milestones(m *model.Model) func(row, node int) bool {
	return func(row, node int) bool {
		attempt, ok, err := p.attempt(m.TaskOf(row), m.ModeIndex(row), node, &m.Nodes[node].Timing)
		return err == nil && ok && attempt.Time == 0
	}
}

// checkResumption refuses finishes without a Now, since those tasks would count as unfinished and run again.
func (p *Problem) checkResumption() error {
	for i := range p.Tasks {
		begun := p.Tasks[i].Begun
		if p.Now == 0 && begun != nil && begun.Finish != nil && *begun.Finish > p.latestStart() {
			const text = "its Begun.Finish is %v and Problem.Now is 0, want the time at which the run resumes in Now"
			return p.invalidTask(i, fmt.Errorf(text, *begun.Finish))
		}
	}
	return nil
}

// shortestJob is the time that a run expects of a task whose time is 0.
const shortestJob = time.Millisecond

// forRunning returns a valid problem in which no task is a milestone, and only the tasks that have finished have begun.
func (p *Problem) forRunning() *Problem {
	changed := *p
	changed.Tasks = slices.Clone(p.Tasks)
	for i := range changed.Tasks {
		t := &changed.Tasks[i]
		if t.Begun != nil && (t.Begun.Finish == nil || *t.Begun.Finish > p.latestStart()) {
			t.Begun = nil
		}
		if t.Begun != nil {
			changed.Now = max(changed.Now, *t.Begun.Finish)
		}

		t.Modes = slices.Clone(t.Modes)
		for k := range t.Modes {
			mode := &t.Modes[k]
			mode.Duration, mode.Times = withoutZeros(mode.Duration, mode.Times)
		}
		if len(t.Modes) == 0 {
			t.Duration, t.Times = withoutZeros(t.Duration, t.Times)
		}
	}

	if timeOf := p.Time; timeOf != nil {
		changed.Time = func(task, node int) (time.Duration, bool) {
			run, ok := timeOf(task, node)
			return cmp.Or(run, shortestJob), ok
		}
	}
	return &changed
}

// withoutZeros returns a Duration and Times with shortestJob in place of each 0 that counts.
func withoutZeros(duration time.Duration, times []time.Duration) (time.Duration, []time.Duration) {
	if len(times) == 0 {
		return cmp.Or(duration, shortestJob), times
	}
	if slices.Contains(times, 0) {
		times = slices.Clone(times)
		for j := range times {
			times[j] = cmp.Or(times[j], shortestJob)
		}
	}
	return duration, times
}

// firstPlan searches as [Solve] does, and takes the nearest schedule if that misses only deadlines.
func firstPlan(ctx context.Context, p *Problem, options metasched.Options) (*steps, error) {
	run := &steps{forRun: true}
	_, err := run.solve(ctx, p, nil, options)
	if failure, ok := errors.AsType[*InfeasibleError](err); ok && len(failure.Budgets) == 0 {
		err = ctx.Err()
	}
	return run, err
}

// entriesOf returns the best schedule of a search in the terms of the run's model, in which no task has begun.
func (s *runSetup) entriesOf(first *steps) []execution.Entry {
	m := s.config.Model
	modes := first.modesOf(first.best)
	entries := make([]execution.Entry, len(m.Tasks))
	for i := range entries {
		e := execution.Entry{Row: i, Node: first.best.Node[i], Slot: model.None, Start: first.best.Start[i]}
		mode := modeOf(modes, i)
		if begun := s.finished[i]; begun != nil {
			mode = begun.Mode
		} else {
			e.Slot = first.model.Machines[first.best.Machine[i]].Slot
		}
		if t := &m.Tasks[i]; t.Modes != nil {
			e.Row = t.Modes[mode].Row
		}
		entries[i] = e
	}
	return entries
}

func (s *runSetup) newRunner(seed uint64) *Runner {
	run := execution.New(s.config, seed)
	byFinish := func(a, b int) int {
		return cmp.Or(cmp.Compare(*s.finished[a].Finish, *s.finished[b].Finish), a-b)
	}
	for _, i := range slices.SortedFunc(maps.Keys(s.finished), byFinish) {
		begun := s.finished[i]
		planned := s.first[i]
		run.Restore(execution.Attempt{
			Task:   i,
			Row:    planned.Row,
			Node:   planned.Node,
			Slot:   max(begun.Slot, 0) % s.config.Model.Nodes[planned.Node].Slots,
			Start:  int64(begun.Start),
			Finish: int64(*begun.Finish),
		})
	}
	run.Adopt(s.first)
	return &Runner{setup: s, run: run}
}
