package place

import (
	"math"
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/bound"
	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A planner holds what every step of one call needs. No step changes it.
type planner struct {
	problem *Problem
	index   *index
	model   *model.Model
	tasks   []int // the problem's index of each of the model's
}

func newPlanner(p *Problem) (planner, error) {
	x, err := p.resolve()
	if err != nil {
		return planner{}, err
	}
	m, tasks := compile(p, x)
	return planner{p, x, m, tasks}, nil
}

// greedy returns the state that a rule gives, unless stop, which may be nil, cuts it short.
func (pl planner) greedy(rule greedy.Rule, stop func() bool) *state.State {
	s := state.New(pl.model)
	greedy.NewPlacer(s, rule).Fill(greedy.Hint{}, stop)
	s.Commit()
	s.Refresh()
	return s
}

// onRejection hears of every placement of the package's own that fails the check. That is
// a fault of the package, which tests must not let pass.
var onRejection = func(error) {}

// check is the only way from a state to a plan.
func (pl planner) check(s *state.State) (Plan, error) {
	assignment, devices := slices.Clone(pl.index.current), make([][]int, len(pl.problem.Tasks))
	for i := range devices {
		devices[i] = slices.Clone(pl.problem.Tasks[i].CurrentDevices)
	}
	for k, i := range pl.tasks {
		if s.Node[k] != assignment[i] {
			assignment[i], devices[i] = s.Node[k], nil
			for cards := s.Cards[k]; cards != 0; cards &= cards - 1 {
				devices[i] = append(devices[i], bits.TrailingZeros64(cards))
			}
		}
	}
	plan, err := pl.evaluate(assignment, devices)
	if err != nil {
		onRejection(err)
	}
	return plan, err
}

// rounding is the share by which a bound may fall short of an objective that it equals.
const rounding = 1e-9

func (pl planner) evaluate(assignment []int, devices [][]int) (Plan, error) {
	plan, err := check(pl.problem, pl.index, assignment, devices)
	if err != nil {
		return Plan{}, err
	}
	plan.Bound = bound.Of(pl.model, func(k int) bool { return assignment[pl.tasks[k]] != model.None })
	// A plan from elsewhere may move tasks that the model holds fast, and so beat its bound.
	if plan.Bound*(1+rounding) >= plan.Objective {
		plan.Bound = plan.Objective
	}
	plan.ValueBound = plan.Value
	for k, i := range pl.tasks {
		if assignment[i] == model.None && !pl.model.Tasks[k].Unplaceable {
			plan.ValueBound = max(plan.ValueBound+pl.problem.Tasks[i].value(), math.Nextafter(plan.ValueBound, math.Inf(1)))
		}
	}
	return plan, nil
}
