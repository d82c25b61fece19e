package workflow

import (
	"cmp"
	"slices"
	"time"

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
	infeasible     bool    // whether it is proven that there is no plan
}

// newPlanner validates and compiles a problem, and proves its bounds.
func newPlanner(p *Problem) (planner, error) {
	g, err := p.resolve()
	if err != nil {
		return planner{}, err
	}
	p, err = p.settled(g)
	if err != nil {
		return planner{}, err
	}
	return compilePlanner(p, g)
}

// compilePlanner is newPlanner for a problem that is resolved and settled.
func compilePlanner(p *Problem, g *graph) (planner, error) {
	m, err := compile(p, g)
	if err != nil {
		return planner{}, err
	}

	terms := bound.Time(m)
	m.Weights.Risk = p.Objective.Risk * riskScale(m, terms)
	return planner{
		problem:        p,
		checker:        newChecker(p, g),
		model:          m,
		layout:         serial.NewLayout(m),
		makespanBound:  terms.Makespan,
		objectiveBound: terms.Objective(m) / timing.Second,
		infeasible:     terms.Infeasible,
	}, nil
}

// riskScale returns the τ of [Objective.Risk], in nanoseconds.
func riskScale(m *model.Model, terms bound.Terms) float64 {
	now := float64(m.Now)
	makespan := max(float64(terms.Makespan)-now, 0)
	response := max(terms.Response-now*float64(len(m.Tasks)), 0)
	return cmp.Or(m.Weights.Makespan*makespan+m.Weights.Response*response, timing.Second)
}

// heft returns the schedule that every other has to beat, which may have a violation. If that schedule reaches the
// horizon, it comes with an error that names the task.
func (pl planner) heft(g *serial.Generator) (*model.Schedule, error) {
	s := g.HEFT()
	if !s.Feasible() && pl.model.HasDeadlines() {
		if urgent := g.UrgentFirst(); urgent.Violation < s.Violation {
			s = urgent
		}
	}
	if i := slices.Index(s.Finish, model.Horizon); i >= 0 {
		return s, pl.problem.invalidTask(i, errHorizon)
	}
	return s, nil
}

// onRejection is called whenever a schedule that the package has made fails the check. That is a fault of the package,
// which tests must not let pass.
var onRejection = func(error) {}

// check turns a schedule into a plan. For a schedule with a violation it returns an [InfeasibleError].
func (pl planner) check(s *model.Schedule) (Plan, error) {
	if s.Violation > 0 {
		return Plan{}, pl.explain(s)
	}

	plan, err := pl.planOf(s)
	if err != nil {
		onRejection(err)
	}
	return plan, err
}

// checkButDeadlines returns the plan of a schedule that breaks only the tasks' deadlines, and otherwise the zero plan.
// The plan has no bound, since that counts on the deadlines.
func (pl planner) checkButDeadlines(s *model.Schedule) Plan {
	if s.Makespan >= model.Horizon {
		return Plan{}
	}
	pl.checker.softDeadlines = true
	pl.objectiveBound = 0
	plan, _ := pl.planOf(s)
	return plan
}

func (pl planner) planOf(s *model.Schedule) (Plan, error) {
	plan, err := pl.checker.checkEach(s.Node, pl.modesOf(s), durations(s.Start))
	if err != nil {
		return Plan{}, err
	}
	if pl.model.Transfers {
		plan.Assigned = pl.checker.assignmentTimes(plan.Assignment)
	}
	return pl.complete(plan, pl.model.AssignSlots(s))
}

// modesOf returns the modes of a generated schedule, as the problem counts them, or nil if no task has a choice.
func (pl planner) modesOf(s *model.Schedule) []int {
	if s.Mode == nil {
		return nil
	}
	modes := make([]int, len(s.Mode))
	for i := range modes {
		mode, fixed := pl.problem.Tasks[i].fixedMode()
		if !fixed && !pl.checker.graph.isUnplaced(i) {
			mode = pl.model.Tasks[i].Modes[s.Mode[i]].Index
		}
		modes[i] = mode
	}
	return modes
}

// rounding is the share by which two sums of the same terms may differ.
const rounding = 1e-12

// complete finishes the check of a plan from checkEach, and gives the plan its bound.
func (pl planner) complete(plan Plan, slots []int) (Plan, error) {
	plan, err := pl.checker.checkTogether(plan, slots, pl.model.Weights.Risk/timing.Second)
	if err != nil {
		return Plan{}, err
	}

	plan.Bound = pl.objectiveBound
	meetsBound := plan.Bound*(1-rounding) <= plan.Objective && plan.Objective <= plan.Bound*(1+rounding)
	if meetsBound {
		plan.Bound = plan.Objective // so that the gap is exactly 0
	}
	return plan, nil
}

func durations(times []int64) []time.Duration {
	converted := make([]time.Duration, len(times))
	for i, t := range times {
		converted[i] = time.Duration(t)
	}
	return converted
}
