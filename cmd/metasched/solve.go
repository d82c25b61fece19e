package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/cmd/metasched/internal/lists"
	"github.com/metasched/metasched/cmd/metasched/internal/report"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/chart"
)

var solveCommand = command{
	name: "solve",
	help: `Gives independent tasks to nodes, so that the last one finishes soonest. FILE is one of:
  - a list of tasks, with the columns task and duration, and perhaps kind, pin, priority, count, cpu or memory.
    It needs -nodes. A duration is 90 (seconds), 2m or 0:01:30.
  - a table of times in any unit, with a row for each task and a column for each node.
  - a schedule.Problem in JSON.
`,
	addFlags: addSolveFlags,
	load:     loadSolve,
}

var solvers = map[string]metasched.Solver{
	"default": nil,
	"sa":      sa.Solver{},
	"ga":      ga.Solver{},
	"aco":     aco.Solver{},
	"mag":     hybrid.MAG{},
	"acosa":   hybrid.ACOSA{},
}

var heuristics = map[string]func(context.Context, schedule.Problem) (schedule.Plan, error){
	"fifo":      schedule.FIFO,
	"mct":       schedule.MCT,
	"longest":   schedule.LongestFirst,
	"minmin":    schedule.MinMin,
	"maxmin":    schedule.MaxMin,
	"sufferage": schedule.Sufferage,
}

func addSolveFlags(c *config) {
	c.addTimelineFlags()
	c.solver = "default"
	names := slices.Concat(slices.Sorted(maps.Keys(solvers)), slices.Sorted(maps.Keys(heuristics)))
	c.flags.Func("solver", "the `method`: one of "+strings.Join(names, ", "), func(name string) error {
		if !slices.Contains(names, name) {
			return fmt.Errorf("want one of %s", strings.Join(names, ", "))
		}
		c.solver = name
		return nil
	})
}

func loadSolve(c *config, src *source) (job, error) {
	var (
		p       schedule.Problem
		reading lists.Reading
		err     error
	)
	switch {
	case src.isJSON():
		p, reading, err = c.readScheduleJSON(src)
	case c.isTaskList(src):
		p, reading, err = readTaskList(c, src, lists.Schedule)
	default:
		return c.loadTimes(src)
	}
	if err != nil {
		return job{}, err
	}

	var w workload
	for _, t := range p.Tasks {
		w.addTask(t.Duration, t.Times)
	}
	for _, n := range p.Nodes {
		w.addNode(n.Slots)
	}
	times := report.Times{Unit: reading.Unit, Start: c.lists.Start}
	solve := func(ctx context.Context, options metasched.Options) (result, error) {
		plan, err := c.schedule(ctx, p, options)
		if err != nil {
			return result{}, src.named(err)
		}
		r := result{
			Report:    report.Schedule{Solver: c.solver, Plan: plan, Figures: report.FiguresOf(plan), Times: times},
			shortfall: leftOut(len(plan.Unplaced), len(p.Tasks)),
		}
		return r.withTimeline(func() (chart.Timeline, error) {
			timeline, err := chart.FromSchedule(p, plan)
			return dated(timeline, times), err
		}), nil
	}
	return job{Reading: reading, contents: w.String(), describeCost: describeObjective, solve: solve}, w.checkSize()
}

func (c *config) readScheduleJSON(src *source) (schedule.Problem, lists.Reading, error) {
	p, reading, err := readProblem[schedule.Problem](src)
	switch {
	case err != nil:
	case len(p.Nodes) > 0:
		err = c.refuse(ownNodes, nodeFlags...)
	case !c.lists.Cluster.IsSet():
		err = fmt.Errorf("%s has no Nodes, so it needs -nodes: a count, or a file that lists them", src.name())
	default:
		err = lists.AddScheduleNodes(&p, c.lists, &reading)
	}
	return p, reading, err
}

// schedule runs the heuristic or the solver that -solver names.
func (c *config) schedule(ctx context.Context, p schedule.Problem, options metasched.Options) (schedule.Plan, error) {
	heuristic, isHeuristic := heuristics[c.solver]
	if !isHeuristic {
		plan, err := schedule.Solve(ctx, p, solvers[c.solver], options)
		return plan, unlessInterrupted(err, plan.Assignment)
	}
	began := time.Now()
	plan, err := heuristic(ctx, p)
	plan.Stats.Elapsed = time.Since(began)
	return plan, unlessInterrupted(err, plan.Assignment)
}
