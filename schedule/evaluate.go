package schedule

import (
	"context"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
)

// Evaluate checks and scores an assignment from any source: a node for each task,
// or -1 to leave it out, and its slot on that node. slots may be nil if every node
// that is used has one slot.
//
// Given a plan's Assignment and Slots it returns the same plan, without Stats. The
// bound is the same too, unless the plan was made under a time limit or its context
// ended. Proving it takes about twenty looks at every pair of task and node. If you
// have no use for it, a [Scorer] is much faster.
func Evaluate(ctx context.Context, p Problem, assignment, slots []int) (Plan, error) {
	pl, err := newPlanner(&p, nil, clock.Start(ctx, 0, 1))
	if err != nil {
		return Plan{}, err
	}
	plan, err := pl.scorer.score(assignment, slots)
	if err != nil {
		return Plan{}, err
	}
	return pl.proveBound(plan)
}

// A Scorer checks and scores any number of assignments for one problem, and proves no
// bound. Goroutines may share it.
type Scorer struct {
	checker              checker
	riskPrice            float64
	taskNames, nodeNames []string
}

// NewScorer validates p and returns its scorer. What p refers to must not change while the
// scorer is in use. If [Objective.Risk] is set, it takes one look at every pair of task and
// node, to find the price of risk.
func NewScorer(p Problem) (*Scorer, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if p.Objective.Risk == 0 {
		return newScorer(&p, 0), nil
	}
	m, err := compile(&p, nil, clock.Start(context.Background(), 0, 1))
	if err != nil {
		return nil, err
	}
	return newScorer(&p, m.RiskPrice), nil
}

// Score returns what [Evaluate] does, but with a Bound of 0. It looks only at the pairs that
// the assignment uses, and at the pairs of the tasks that it leaves out, to give their reasons.
func (s *Scorer) Score(assignment, slots []int) (Plan, error) {
	plan, err := s.score(assignment, slots)
	plan.TaskNames = slices.Clone(plan.TaskNames)
	plan.NodeNames = slices.Clone(plan.NodeNames)
	return plan, err
}
