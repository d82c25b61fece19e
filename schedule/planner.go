package schedule

import (
	"cmp"
	"slices"
	"time"

	"github.com/metasched/metasched/internal/parallel"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// A planner holds what every step of one call needs. No step changes it: each takes
// values and returns one.
type planner struct {
	model  *model.Model
	scorer *scorer
	clock  clock.Clock
}

func newPlanner(p *Problem, c clock.Clock) (planner, error) {
	m, err := compile(p, c)
	if err != nil {
		return planner{}, err
	}
	return planner{model: m, scorer: newScorer(p, m.RiskPrice), clock: c}, nil
}

// A solution is an assignment that has passed the check, with its plan. The zero value is none.
type solution struct {
	assignment model.Assignment
	plan       Plan
	checkTime  time.Duration
}

func (s solution) exists() bool { return s.plan.Assignment != nil }

// check is the only way from an assignment to a plan.
func (pl planner) check(a model.Assignment) (solution, error) {
	began := time.Now()
	plan, err := pl.scorer.score(a.Node, pl.model.SlotsOf(a))
	return solution{a, plan, time.Since(began)}, err
}

// better returns the better of two solutions, and of equal ones the first.
func (pl planner) better(a, b solution) solution {
	if b.exists() && (!a.exists() || pl.scorer.checker.problem.compare(b.plan, a.plan) < 0) {
		return b
	}
	return a
}

// The work up to which a rule is cheap enough to run whatever the time limit:
// tasks·nodes for longest-first, and tasks²·nodes for the quadratic ones.
const (
	cheapLinear    = 1 << 20
	cheapQuadratic = 1 << 17
)

// greedyIncumbent returns the best solution of the rules that there is time for.
func (pl planner) greedyIncumbent() (solution, error) {
	m := pl.model
	pairs := float64(m.Tasks) * float64(m.Nodes)
	always, ifTime := pl.clock.Unstoppable(), pl.clock.Share(pricing.TimeShare)
	if pairs <= cheapLinear {
		ifTime = always
	}
	runs := []ruleRun{{greedy.MCT, always}, {greedy.FIFO, always}, {greedy.LongestFirst, ifTime}}
	if pairs*float64(m.Tasks) <= cheapQuadratic {
		runs = append(runs, ruleRun{greedy.MinMin, always}, ruleRun{greedy.MaxMin, always}, ruleRun{greedy.Sufferage, always})
	}
	best, err := pl.bestOf(runs...)
	if best.plan.crowded() {
		packed, _ := pl.bestOf(ruleRun{greedy.SmallestFirst, ifTime})
		best = pl.better(best, packed)
	}
	return best, err
}

type ruleRun struct {
	rule  greedy.Rule
	clock clock.Clock
}

// bestOf runs rules in parallel. A poor one may overflow a Duration where a better one does
// not, so there is an error only if all fail.
func (pl planner) bestOf(runs ...ruleRun) (best solution, err error) {
	solutions, errs := make([]solution, len(runs)), make([]error, len(runs))
	parallel.For(pl.clock.Workers(), len(runs), func(k int) {
		if c := runs[k].clock; !c.Expired() {
			if a, done := runs[k].rule(pl.model, c); done && !c.Expired() {
				solutions[k], errs[k] = pl.check(a)
			}
		}
	})
	for _, s := range solutions {
		best = pl.better(best, s)
	}
	if best.exists() {
		return best, nil
	}
	return best, cmp.Or(errs...)
}

// price relaxes the problem of the tasks that the incumbent places.
func (pl planner) price(incumbent solution, needPairs bool) (*pricing.Result, *pricing.Pairs) {
	crowded := incumbent.plan.crowded()
	return pricing.Relax(pl.model, pl.clock, pricing.Request{
		Placed: incumbent.assignment.Placed(), Incumbent: incumbent.plan.Objective * timing.Second,
		Prune: !crowded, NeedPairs: needPairs || crowded,
	})
}

// withOwnBound is withBound for a plan that did not come from a search.
func (pl planner) withOwnBound(plan Plan) (Plan, error) {
	incumbent, err := pl.greedyIncumbent()
	if err != nil {
		return Plan{}, err
	}
	prices, pairs := pl.price(incumbent, false)
	return pl.withBound(plan, prices, pairs != nil)
}

// withBound returns plan with its bound, and with the error of a context that ended.
func (pl planner) withBound(plan Plan, prices *pricing.Result, listed bool) (Plan, error) {
	bound := prices.Bound
	switch placed := (model.Assignment{Node: plan.Assignment}).Placed(); {
	case prices.Covers(placed):
	case listed && pl.clock.Expired():
		bound = prices.BoundFor(pl.model, placed)
	default:
		own, _ := pricing.Relax(pl.model, pl.clock, pricing.Request{Placed: placed, Incumbent: plan.Objective * timing.Second})
		bound = own.Bound
	}
	if plan.Bound = bound / timing.Second; plan.Objective <= plan.Bound*(1+pricing.Rounding) {
		plan.Bound = plan.Objective
	}
	return plan, pl.clock.Err()
}

// compare is below 0 if a is the better plan: it leaves out fewer tasks of the
// highest priority at which the two differ, or else has the lower objective.
func (p *Problem) compare(a, b Plan) int {
	missing := func(plan Plan) []int {
		var priorities []int
		for _, u := range plan.Unplaced {
			priorities = append(priorities, p.Tasks[u.Task].Priority)
		}
		slices.Sort(priorities)
		slices.Reverse(priorities)
		return priorities
	}
	return cmp.Or(slices.Compare(missing(a), missing(b)), cmp.Compare(a.Objective, b.Objective))
}
