package place

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/place/internal/bound"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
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

// gracePolls is how often a step that has to be finished may ask whether to stop, after it should have. That is some
// 15 ms of work, and enough for all of a problem with a thousand tasks.
const gracePolls = 128

// afterGrace returns a func for a [model.Poll], which says to stop once stop has said so gracePolls times.
func afterGrace(stop func() bool) func() bool {
	left := gracePolls
	return func() bool {
		if left > 0 && stop() {
			left--
		}
		return left == 0
	}
}

// whenCancelled returns the func that stops the steps which no time limit does.
func whenCancelled(c clock.Clock) func() bool {
	return afterGrace(func() bool { return c.Err() != nil })
}

// untimed returns the clock of a call that has no options.
func untimed(ctx context.Context) clock.Clock { return clock.Start(ctx, 0, 1) }

// onRejection hears of every placement of the package's own that fails the check. That is
// a fault of the package, which tests must not let pass.
var onRejection = func(error) {}

// check is the only way from a state to a plan.
func (pl planner) check(s *state.State, c clock.Clock) (Plan, error) {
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

	plan, err := pl.evaluate(assignment, devices, func() *state.State { return s }, c)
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

// cardBits is the reverse of listCards.
func cardBits(list []int) (cards uint64) {
	for _, card := range list {
		cards |= 1 << card
	}
	return cards
}

// stateOf returns the state of a plan in which each task has passed its own check.
func (pl planner) stateOf(assignment []int, devices [][]int) *state.State {
	s := state.New(pl.model)
	for k, i := range pl.tasks {
		if assignment[i] != s.Node[k] {
			s.Put(k, assignment[i], cardBits(devices[i]))
		}
	}
	return s
}

// rounding is the share by which a bound may fall short of a figure that it equals.
const rounding = 1e-9

// evaluate checks and scores a plan, and adds its bounds. It calls getState at most once, for the plan's state.
func (pl planner) evaluate(assignment []int, devices [][]int, getState func() *state.State, c clock.Clock) (Plan, error) {
	var s *state.State
	proposeWaves := func() [][]int {
		s = getState()
		return pl.wavesOf(s)
	}
	proposed := proposal{assignment: assignment, devices: devices, waves: proposeWaves}
	plan, err := check(pl.problem, pl.index, proposed, whenCancelled(c))
	if err != nil {
		return Plan{}, err
	}

	s.Refresh()
	bounds := bound.Of(s)
	plan.Bound = roundToReached(bounds.Objective, plan.Objective)
	plan.PenaltyBound = roundToReached(bounds.Penalty, plan.Penalty)
	plan.ValueBound = valueBound(s, plan.Value)
	return plan, nil
}

// wavesOf returns the problem's tasks that move in a state, wave by wave.
func (pl planner) wavesOf(s *state.State) [][]int {
	split := waves.NewSequencer(pl.model).Split(s)
	for _, wave := range split {
		for k, i := range wave {
			wave[k] = pl.tasks[i]
		}
	}
	return split
}

// roundToReached returns a lower bound, or the figure itself if the two differ only by rounding.
func roundToReached(bound, figure float64) float64 {
	if bound*(1+rounding) >= figure {
		return figure
	}
	return bound
}

// valueBound adds to a plan's value every task that a better plan might gain. Each raises the bound, however small its
// value is beside the sum, so that the gap is not 0.
func valueBound(s *state.State, value float64) float64 {
	for _, i := range bound.Gainable(s) {
		value = max(value+s.Model.Tasks[i].Worth, math.Nextafter(value, math.Inf(1)))
	}
	return value
}
