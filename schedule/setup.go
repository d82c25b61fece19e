package schedule

import (
	"cmp"
	"slices"
	"time"

	"github.com/metasched/metasched/internal/parallel"
)

// A setup is what is known about a problem before any search: the survey, then the
// plan of the best cheap heuristic, then prices and the bound that they prove.
type setup struct {
	*model
	survey
	clock                clock
	taskNames, nodeNames []string

	floor      Plan
	floorDraft draft
	planTime   time.Duration // what it takes to turn a draft into a plan
	market     *market       // of the tasks that floor places; nil until there is a floor
}

func newSetup(p Problem, c clock) (*setup, error) {
	m, err := newModel(p)
	if err != nil {
		return nil, err
	}
	s := &setup{model: m, survey: m.survey(c), clock: c}
	for i := range p.Tasks {
		s.taskNames = append(s.taskNames, p.Tasks[i].Name)
	}
	for j := range p.Nodes {
		s.nodeNames = append(s.nodeNames, p.Nodes[j].Name)
	}
	return s, m.err()
}

// The work up to which a heuristic is cheap enough to run whatever the time limit:
// tasks·nodes for longest-first, and tasks²·nodes for the quadratic ones.
const (
	cheapLinear    = 1 << 20
	cheapQuadratic = 1 << 17
)

// prepare finds the floor and prices the tasks that it places.
func (s *setup) prepare() error {
	pairs := float64(len(s.Tasks)) * float64(len(s.Nodes))
	always, ifTime := s.clock.unstoppable(), s.clock.share(pricingShare)
	if pairs <= cheapLinear {
		ifTime = always
	}
	runs := []heuristicRun{{mct, always}, {fifo, always}, {longestFirst, ifTime}}
	if pairs*float64(len(s.Tasks)) <= cheapQuadratic {
		runs = append(runs, heuristicRun{minMin, always}, heuristicRun{maxMin, always}, heuristicRun{sufferage, always})
	}
	if err := s.raiseFloor(runs...); s.floor.Assignment == nil {
		return err
	}
	if s.floor.crowded() {
		_ = s.raiseFloor(heuristicRun{smallestFirst, ifTime}) // there is a floor already
	}

	// No plan that beats the floor has a task that finishes after this.
	deadline := infinity
	if s.makespanWeight > 0 && !s.floor.crowded() {
		deadline = s.floor.Objective * second / s.makespanWeight * (1 + rounding)
	}
	s.market = s.newMarket(s.floor.placed(), deadline)
	s.market.settle(s.clock, s.floor.Objective*second)
	return s.err()
}

type heuristicRun struct {
	fill  heuristic
	clock clock
}

// raiseFloor runs heuristics in parallel and keeps the best plan. A poor one may overflow a
// Duration where a better one does not, so its error matters only if there is no floor.
func (s *setup) raiseFloor(runs ...heuristicRun) error {
	drafts, plans, errs := make([]draft, len(runs)), make([]Plan, len(runs)), make([]error, len(runs))
	took := make([]time.Duration, len(runs))
	parallel.For(s.clock.workers, len(runs), func(k int) {
		c := runs[k].clock
		if b := s.newBoard(); !c.expired() && runs[k].fill(b, s.survey, c) && !c.expired() {
			began := time.Now()
			plans[k], errs[k] = s.planOf(b.draft)
			drafts[k], took[k] = b.draft, time.Since(began)
		}
	})
	for k, plan := range plans {
		if plan.Assignment != nil && (s.floor.Assignment == nil || s.compare(plan, s.floor) < 0) {
			s.floor, s.floorDraft, s.planTime = plan, drafts[k], took[k]
		}
	}
	return cmp.Or(errs...)
}

// bounded returns plan with its bound, and with the error of a context that ended.
func (s *setup) bounded(plan Plan) (Plan, error) {
	if s.market == nil {
		if err := s.prepare(); err != nil {
			return Plan{}, err
		}
	}
	k := s.market
	if placed := plan.placed(); !slices.Equal(placed, k.placed) {
		k = s.newMarket(placed, infinity)
		if old := s.market; old.listed && s.clock.expired() {
			// There is no time for new prices, but any prices prove something.
			k.prices, k.cheapest, k.lowestCost = old.prices, old.cheapest, old.lowestCost
			k.prove()
		} else {
			k.settle(s.clock, plan.Objective*second)
		}
	}
	plan.Bound = k.bound / second
	if plan.Objective <= plan.Bound*(1+rounding) {
		plan.Bound = plan.Objective
	}
	return plan, cmp.Or(s.err(), s.clock.err())
}
