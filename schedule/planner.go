package schedule

import (
	"errors"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// A planner holds what every step of one call needs. No step changes it: each takes
// values and returns one.
type planner struct {
	problem  *Problem
	model    *model.Model
	scorer   *Scorer
	clock    clock.Clock
	previous *model.Assignment // where the previous plan had the tasks; nil without one
}

// newPlanner validates and compiles a problem. previous may be nil.
func newPlanner(p *Problem, previous *Plan, c clock.Clock) (planner, error) {
	if err := p.Validate(); err != nil {
		return planner{}, err
	}
	locations, err := p.locationsIn(previous)
	if err != nil {
		return planner{}, err
	}
	m, err := compile(p, locations, c)
	if err != nil {
		return planner{}, err
	}

	pl := planner{problem: p, model: m, scorer: newScorer(p, m.RiskPrice), clock: c}
	if previous != nil {
		pl.previous = new(assignmentOf(m, locations))
	}
	return pl, nil
}

// A solution is an assignment that has passed the check, with its plan. The zero value is none.
type solution struct {
	assignment model.Assignment
	plan       Plan
	checkTime  time.Duration
}

func (s solution) exists() bool { return s.plan.Assignment != nil }

// onRejection is called for every assignment of the package's own that breaks a constraint. That is
// a fault of the package, which tests must not let pass.
var onRejection = func(error) {}

// check is the only way from an assignment to a plan. With an error it returns no solution,
// so that the best one that has passed stands.
func (pl planner) check(a model.Assignment) (solution, error) {
	began := time.Now()
	plan, err := pl.scorer.score(a.Node, pl.model.SlotsOf(a))
	if err != nil && !errors.As(err, new(overflowError)) {
		onRejection(err)
	}
	return solution{assignment: a, plan: plan, checkTime: time.Since(began)}, err
}

// better returns the better of two solutions, and of equal ones the first.
func (pl planner) better(a, b solution) solution {
	if !b.exists() {
		return a
	}
	if !a.exists() || pl.beats(b, a, 0) {
		return b
	}
	return a
}

// rounding is the share by which the objectives of equally good plans may differ, since their
// terms are added in another order.
const rounding = 1e-12

// beats reports whether a is better than b: it leaves out fewer tasks of the highest priority at which
// the two differ, or else has an objective that is lower by more than the share margin.
func (pl planner) beats(a, b solution, margin float64) bool {
	if order := slices.Compare(pl.unplacedPriorities(a), pl.unplacedPriorities(b)); order != 0 {
		return order < 0
	}
	return pl.objective(a)*(1+margin) < pl.objective(b)
}

// objective returns what the planner minimises: the plan's objective, plus the cost of its moves if the
// planner charges for them.
func (pl planner) objective(s solution) float64 {
	return s.plan.Objective + pl.model.MoveCosts(s.assignment)/timing.Second
}

// unplacedPriorities returns the priorities of the tasks that a solution leaves out, highest first.
func (pl planner) unplacedPriorities(s solution) []int {
	var priorities []int
	for _, u := range s.plan.Unplaced {
		priorities = append(priorities, pl.problem.Tasks[u.Task].Priority)
	}
	slices.Sort(priorities)
	slices.Reverse(priorities)
	return priorities
}
