package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

var policies = map[string]newPolicy{
	"runner": newRunner,
	"follow": func(ctx context.Context, s *state) (policy, error) { return newFollower(ctx, s, false) },
	"replan": func(ctx context.Context, s *state) (policy, error) { return newFollower(ctx, s, true) },
}

// A runner leaves every decision to the library.
type runner struct {
	*state
	runner *workflow.Runner
	jobs   map[int]workflow.Job // by task
}

func newRunner(ctx context.Context, s *state) (policy, error) {
	r, err := workflow.NewRunner(ctx, s.Problem, s.options)
	return &runner{state: s, runner: r, jobs: map[int]workflow.Job{}}, err
}

func (r *runner) finished(task int) error { return r.runner.Report(r.now, r.jobs[task], nil) }
func (r *runner) lost(node int) error     { return r.runner.LoseNode(r.now, node) }

func (r *runner) decide(context.Context) (time.Duration, error) {
	jobs, wake := r.runner.Next(r.now)
	for _, job := range jobs {
		r.jobs[job.Task] = job
		if err := r.start(job.Task, slices.Index(r.slots, slot{node: job.Node, number: job.Slot})); err != nil {
			return 0, err
		}
	}
	return wake, nil
}

// A follower keeps each task in its planned slot and its turn there. It calls Replan when a node is lost, and perhaps
// at each finish.
type follower struct {
	*state
	plan         workflow.Plan
	atEachFinish bool
	evaluations  int64 // of the replan that is due, or 0
}

func newFollower(ctx context.Context, s *state, atEachFinish bool) (policy, error) {
	plan, err := workflow.Solve(ctx, s.Problem, nil, s.options.Search)
	return &follower{state: s, plan: plan, atEachFinish: atEachFinish}, err
}

func (f *follower) finished(int) error {
	if f.atEachFinish {
		f.evaluations = 1000
	}
	return nil
}

func (f *follower) lost(int) error {
	f.evaluations = 10_000
	return nil
}

func (f *follower) decide(ctx context.Context) (time.Duration, error) {
	if f.evaluations > 0 {
		plan, err := workflow.Replan(ctx, f.present(), f.plan, nil, metasched.Options{Evaluations: f.evaluations})
		if err != nil {
			return 0, err
		}
		f.plan = plan
		f.evaluations = 0
	}

	for slot, at := range f.slots {
		var queue []int
		for i, t := range f.tasks {
			if !t.running && !t.done && f.plan.Assignment[i] == at.node && f.plan.Slots[i] == at.number {
				queue = append(queue, i)
			}
		}
		if len(queue) == 0 || f.occupant[slot] != none {
			continue
		}
		next := slices.MinFunc(queue, func(a, b int) int { return cmp.Compare(f.plan.Start[a], f.plan.Start[b]) })
		if !f.ready(next) {
			continue
		}
		if err := f.start(next, slot); err != nil {
			return 0, err
		}
	}
	return workflow.Never, nil
}

// present returns the problem with what has happened so far.
func (f *follower) present() workflow.Problem {
	p := f.Problem
	p.Now = f.now
	p.Tasks = slices.Clone(p.Tasks)
	p.Nodes = slices.Clone(p.Nodes)
	if f.gone != none {
		p.Nodes[f.gone].Closed = true
	}
	for i, t := range f.tasks {
		if !t.running && !t.done {
			continue
		}
		at := f.slots[t.slot]
		begun := &workflow.Attempt{Node: p.Nodes[at.node].Name, Slot: at.number, Start: min(t.start, f.now)}
		if t.done {
			begun.Finish = new(t.finish)
		}
		p.Tasks[i].Begun = begun
	}
	return p
}
