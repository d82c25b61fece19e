package workflow

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/bound"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// A planner holds what every step of one call needs. No step changes it.
type planner struct {
	problem *Problem
	checker checker
	model   *model.Model
	layout  *serial.Layout

	makespanBound  int64
	objectiveBound float64 // in seconds
}

// newPlanner validates and compiles a problem, and proves its bounds.
func newPlanner(p *Problem) (planner, error) {
	g, err := p.resolve()
	if err != nil {
		return planner{}, err
	}
	m, err := compile(p, g)
	if err != nil {
		return planner{}, err
	}
	terms, now := bound.Time(m), float64(m.Now)
	scale := m.Weights.Makespan*max(float64(terms.Makespan)-now, 0) + m.Weights.Response*max(terms.Response-now*float64(len(m.Tasks)), 0)
	m.Weights.Risk = p.Objective.Risk * cmp.Or(scale, timing.Second)
	return planner{p, newChecker(p, g), m, serial.NewLayout(m), terms.Makespan, terms.Objective(m) / timing.Second}, nil
}

// heft returns the schedule that every other has to beat. If that reaches the horizon, the error names where.
func (pl planner) heft(g *serial.Generator) (*model.Schedule, error) {
	s := g.HEFT()
	if s.Makespan >= model.Horizon {
		s = g.BeforeClosing()
	}
	if i := slices.Index(s.Finish, model.Horizon); i >= 0 {
		return s, pl.problem.invalidTask(i, errHorizon)
	}
	return s, nil
}

// onRejection hears of every schedule of the package's own that fails the check. That is
// a fault of the package, which tests must not let pass.
var onRejection = func(error) {}

// check is the only way from a schedule to a plan.
func (pl planner) check(s *model.Schedule) (Plan, error) {
	plan, err := pl.checker.begin(s.Node, durations(s.Start))
	if err == nil {
		plan, err = pl.complete(plan, pl.model.AssignSlots(s))
	}
	if err != nil {
		onRejection(err)
	}
	return plan, err
}

// rounding is the share by which two sums of the same terms may differ.
const rounding = 1e-12

func (pl planner) complete(plan Plan, slots []int) (Plan, error) {
	plan, err := pl.checker.complete(plan, slots, pl.model.Weights.Risk/timing.Second)
	if plan.Bound = pl.objectiveBound; plan.Objective <= plan.Bound*(1+rounding) && plan.Objective >= plan.Bound*(1-rounding) || err != nil {
		plan.Bound = plan.Objective
	}
	return plan, err
}
