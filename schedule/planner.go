package schedule

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// A planner holds what every step of one call needs. No step changes it: each takes
// values and returns one.
type planner struct {
	problem *Problem
	model   *model.Model
	scorer  *Scorer
	clock   clock.Clock
	home    *model.Assignment // where an earlier plan had the tasks; nil without one
}

// newPlanner validates and compiles a problem. previous may be nil.
func newPlanner(p *Problem, previous *Plan, c clock.Clock) (planner, error) {
	if err := p.Validate(); err != nil {
		return planner{}, err
	}
	homes, err := p.homesIn(previous)
	if err != nil {
		return planner{}, err
	}
	m, err := compile(p, homes, c)
	if err != nil {
		return planner{}, err
	}
	pl := planner{problem: p, model: m, scorer: newScorer(p, m.RiskPrice), clock: c}
	if previous != nil {
		pl.home = new(assignmentOf(m, homes))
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

// onRejection hears of every assignment of the package's own that breaks a constraint. That is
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
	return solution{a, plan, time.Since(began)}, err
}

// better returns the better of two solutions, and of equal ones the first.
func (pl planner) better(a, b solution) solution {
	if b.exists() && (!a.exists() || pl.problem.compare(b.plan, a.plan, 0) < 0) {
		return b
	}
	return a
}

// rounding is the share by which the objectives of equally good plans may differ, since their
// terms are added in another order.
const rounding = 1e-12

// compare is below 0 if a is the better plan: it leaves out fewer tasks of the
// highest priority at which the two differ, or else has an objective that is lower by more
// than the given share.
func (p *Problem) compare(a, b Plan, margin float64) int {
	missing := func(plan Plan) []int {
		var priorities []int
		for _, u := range plan.Unplaced {
			priorities = append(priorities, p.Tasks[u.Task].Priority)
		}
		slices.Sort(priorities)
		slices.Reverse(priorities)
		return priorities
	}
	return cmp.Or(slices.Compare(missing(a), missing(b)), cmp.Compare(a.Objective*(1+margin), b.Objective))
}
