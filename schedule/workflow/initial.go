package workflow

import (
	"cmp"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/search"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// initialSolutions is what a search begins with.
type initialSolutions struct {
	starts []*model.Schedule // best first
	space  *search.Space

	// The first schedule is HEFT's, if that has one. It is checked at once, so if it is feasible there is
	// always a plan.
	first     *model.Schedule
	firstPlan Plan

	// How long it takes to check a plan, and to make a schedule whose tasks are all unassigned.
	checkTime, ruleTime time.Duration
}

// initialSolutions takes a previous plan that may be nil.
func (pl planner) initialSolutions(c clock.Clock, previous *Plan, options metasched.Options) (initialSolutions, error) {
	var initial initialSolutions
	g := serial.NewGenerator(pl.layout)
	began := c.Elapsed()
	heft, heftErr := pl.heft(g)
	initial.ruleTime = c.Elapsed() - began

	var compiled *search.PreviousPlan
	var err error
	if previous != nil {
		compiled = pl.compilePrevious(previous)
		initial.starts = compiled.Repairs(pl.model, pl.layout, heft)
		compiled.TakeOrderFrom(initial.starts[0])
	}
	initial.starts = append(initial.starts, heft)
	for _, assignment := range options.Starts {
		initial.starts = append(initial.starts, g.Assigned(assignment))
	}

	initial.first = heft
	if heftErr != nil { // the user may know better
		initial.first = slices.MinFunc(initial.starts, func(a, b *model.Schedule) int {
			return cmp.Or(cmp.Compare(a.Violation, b.Violation), cmp.Compare(a.Cost, b.Cost))
		})
	}
	if heftErr != nil && initial.first.Makespan >= model.Horizon {
		return initial, heftErr
	}
	initial.checkTime = initial.ruleTime // a guess, while there is no plan to check
	if initial.first.Feasible() {
		began = c.Elapsed()
		initial.firstPlan, err = pl.check(initial.first)
		if err != nil {
			return initial, err
		}
		initial.checkTime = c.Elapsed() - began
	}

	initial.space = search.NewSpace(pl.model, pl.layout, pl.withMovePrice(compiled, initial.first), pl.makespanBound)
	initial.applyRules(c, g, options)
	slices.SortStableFunc(initial.starts, initial.space.Compare)
	return initial, nil
}

// applyRules adds the schedules of the other greedy rules that the budget has room for.
func (initial *initialSolutions) applyRules(c clock.Clock, g *serial.Generator, options metasched.Options) {
	if initial.first.Feasible() && initial.firstPlan.Gap() == 0 {
		return
	}
	rules := slices.Concat(initial.space.Rules(initial.first), g.Rules(initial.first))
	if options.Time == 0 { // a rule is more work than an evaluation, so a small budget gets few
		affordable := 1 + cmp.Or(options.Evaluations, initial.space.DefaultEvaluations())/2
		rules = rules[:min(int64(len(rules)), affordable)]
	}
	g.Interrupt = func() bool { return !c.HasRoomFor(initial.checkTime) }
	for _, rule := range rules {
		if !c.HasRoomFor(initial.ruleTime + initial.checkTime) {
			return
		}
		if s := rule(); s != nil {
			initial.starts = append(initial.starts, s)
		}
	}
}
