package place

import (
	"math"
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/bound"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A planner holds what every step of one call needs. No step changes it.
type planner struct {
	problem *Problem
	index   *index
	model   *model.Model
	tasks   []int // the problem's index of each of the model's tasks
}

func newPlanner(p *Problem) (planner, error) {
	x, err := p.resolve()
	if err != nil {
		return planner{}, err
	}
	m, tasks := compile(p, x)
	return planner{problem: p, index: x, model: m, tasks: tasks}, nil
}

// onRejection hears of every placement of the package's own that fails the check. That is
// a fault of the package, which tests must not let pass.
var onRejection = func(error) {}

// check is the only way from a state to a plan.
func (pl planner) check(s *state.State) (Plan, error) {
	assignment := slices.Clone(pl.index.current)
	devices := make([][]int, len(pl.problem.Tasks))
	for i := range devices {
		devices[i] = slices.Clone(pl.problem.Tasks[i].CurrentDevices)
	}
	for k, i := range pl.tasks {
		if s.Node[k] != assignment[i] {
			assignment[i] = s.Node[k]
			devices[i] = listCards(s.Cards[k])
		}
	}

	plan, err := pl.evaluate(assignment, devices)
	if err != nil {
		onRejection(err)
	}
	return plan, err
}

// listCards turns a bit for each card into a list of their indices.
func listCards(cards uint64) (list []int) {
	for ; cards != 0; cards &= cards - 1 {
		list = append(list, bits.TrailingZeros64(cards))
	}
	return list
}

// rounding is the share by which a bound may fall short of an objective that it equals.
const rounding = 1e-9

// evaluate checks and scores a plan, and adds its bounds.
func (pl planner) evaluate(assignment []int, devices [][]int) (Plan, error) {
	plan, err := check(pl.problem, pl.index, assignment, devices)
	if err != nil {
		return Plan{}, err
	}

	plan.Bound = bound.Of(pl.model, func(k int) bool { return assignment[pl.tasks[k]] != model.None })
	// A plan from elsewhere may move tasks that the model takes as fixed, and so beat its bound.
	if plan.Bound*(1+rounding) >= plan.Objective {
		plan.Bound = plan.Objective
	}
	plan.ValueBound = pl.valueBound(&plan)
	return plan, nil
}

// valueBound adds to a plan's value every task that is left out and fits a node. Each raises the bound, however small
// its value is beside the sum, so that the gap is not 0.
func (pl planner) valueBound(plan *Plan) float64 {
	value := plan.Value
	for k, i := range pl.tasks {
		if plan.Assignment[i] == model.None && !pl.model.Tasks[k].Unplaceable {
			value = max(value+pl.problem.Tasks[i].value(), math.Nextafter(value, math.Inf(1)))
		}
	}
	return value
}
