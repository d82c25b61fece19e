package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/examples/lab/internal/ablation"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/schedule"
)

// A solver is one way to schedule an instance.
type solver struct {
	name      string
	heuristic bool // takes neither budget nor seed
	solve     func(context.Context, schedule.Problem, metasched.Options) (answer, error)
}

// An answer is what one run produced. Makespan and bound are in seconds.
type answer struct {
	assignment      []int
	makespan, bound float64 // a makespan of +Inf means no schedule
	optimal         bool    // proved by HiGHS
	elapsed         time.Duration
	moves           int64
	memory          uint64 // peak bytes; 0 if unknown
}

func solvers() []solver {
	all := []solver{
		search("default", nil),
		search("ga", ga.Solver{}),
		search("aco", aco.Solver{}),
		search("mag", hybrid.MAG{}),
		search("acosa", hybrid.ACOSA{}),
		{name: "capped", solve: solveCapped},
		heuristic("fifo", schedule.FIFO),
		heuristic("mct", schedule.MCT),
		heuristic("longest", schedule.LongestFirst),
		heuristic("minmin", schedule.MinMin),
		heuristic("maxmin", schedule.MaxMin),
		heuristic("sufferage", schedule.Sufferage),
	}
	for _, variant := range ablation.Variants() {
		all = append(all, search(variant.Name, variant.Solver))
	}
	return append(all, solver{name: highsName, solve: solveWithHighs})
}

func solverNames() string {
	var names []string
	for _, s := range solvers() {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}

func findSolver(name string) (solver, error) {
	if name == highsName {
		if _, err := exec.LookPath(highsName); err != nil {
			return solver{}, fmt.Errorf("-solvers has %s: %w", highsName, err)
		}
	}
	for _, s := range solvers() {
		if s.name == name {
			return s, nil
		}
	}
	return solver{}, fmt.Errorf("-solvers has %q, want some of %s", name, solverNames())
}

func search(name string, method metasched.Solver) solver {
	return solver{name: name, solve: func(ctx context.Context, p schedule.Problem, options metasched.Options) (answer, error) {
		return observe(func() (schedule.Plan, error) { return schedule.Solve(ctx, p, method, options) })
	}}
}

func heuristic(name string, rule func(context.Context, schedule.Problem) (schedule.Plan, error)) solver {
	return solver{name: name, heuristic: true, solve: func(ctx context.Context, p schedule.Problem, _ metasched.Options) (answer, error) {
		return observe(func() (schedule.Plan, error) { return rule(ctx, p) })
	}}
}

// observe measures a call of the library from outside, so that nothing escapes the clock.
func observe(call func() (schedule.Plan, error)) (answer, error) {
	peak := watchMemory()
	began := time.Now()
	plan, err := call()
	elapsed := time.Since(began)
	return answer{
		assignment: plan.Assignment, makespan: plan.Makespan.Seconds(), bound: plan.Bound,
		elapsed: elapsed, moves: plan.Stats.Moves, memory: peak(),
	}, err
}

// verify returns the makespan that schedule.Evaluate gives a complete assignment,
// and the bound that it proves.
func verify(ctx context.Context, p schedule.Problem, assignment []int) (makespan, bound float64, err error) {
	plan, err := schedule.Evaluate(ctx, p, assignment, nil)
	if err == nil && len(plan.Unplaced) > 0 {
		err = fmt.Errorf("the schedule leaves out task %d", plan.Unplaced[0].Task)
	}
	return plan.Makespan.Seconds(), plan.Bound, err
}
