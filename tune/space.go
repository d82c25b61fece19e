package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/vector"
)

// A Space turns the values of some settings into vectors, and back. It is safe for concurrent use.
type Space struct {
	axes  []axis
	known []metasched.Trial
}

// An axis is one position of the vectors.
type axis struct {
	definition
	steps []float64 // nil for a choice
}

func newAxis(d definition) axis {
	if d.Kind == kindChoice {
		return axis{definition: d}
	}
	return axis{definition: d, steps: d.steps()}
}

func (a axis) size() int { return len(a.steps) + len(a.Choices) }

func (a axis) value(index int) string {
	if a.Kind == kindChoice {
		return a.Choices[index]
	}
	return formatNumber(a.steps[index])
}

// index returns the number of a choice, or of the nearest step. It returns false if the setting cannot take the value.
func (a axis) index(text string) (int, bool) {
	if a.Kind == kindChoice {
		index := slices.Index(a.Choices, text)
		return index, index >= 0
	}
	number, ok := a.parse(text)
	if !ok {
		return 0, false
	}
	above, found := slices.BinarySearch(a.steps, number)
	if !found && number-a.steps[above-1] < a.steps[above]-number {
		return above - 1, true
	}
	return above, true
}

// NewSpace returns the space of some settings. Its errors match [metasched.ErrInvalid].
//
// Searches in it start from the known trials, such as those of [ReadJournal], as [metasched.Costly.Known] describes.
// Each must have a value for just these settings. A value between two steps becomes a step itself, so a trial keeps
// its exact values. Trials with a value that the settings do not allow are left out, and it is an error if all are.
func NewSpace(settings []Setting, known ...Trial) (*Space, error) {
	definitions := make([]definition, len(settings))
	for i, setting := range settings {
		definitions[i] = setting.definition
	}
	s, err := newSpace(definitions)
	if err != nil {
		return nil, metasched.Invalidf("tune: %w", err)
	}

	var allowed []Trial
	for k, trial := range known {
		if err := s.checkNames(trial.Values); err != nil {
			return nil, metasched.Invalidf("tune: known trial %d: %w", k, err)
		}
		if _, err := s.encode(trial.Values); err == nil {
			allowed = append(allowed, trial)
		}
	}
	if len(known) > 0 && len(allowed) == 0 {
		_, err := s.encode(known[0].Values)
		return nil, metasched.Invalidf("tune: the settings allow none of the known trials; in the first, %w", err)
	}
	for i := range s.axes {
		s.axes[i] = s.axes[i].including(allowed)
	}
	for _, trial := range allowed {
		x, _ := s.encode(trial.Values) // as above
		s.known = append(s.known, metasched.Trial{Vector: x, Cost: trial.Cost})
	}
	return s, nil
}

func newSpace(definitions []definition) (*Space, error) {
	if len(definitions) == 0 {
		return nil, errors.New("there are no settings, want at least one")
	}
	s := new(Space)
	names := map[string]bool{}
	for i, d := range definitions {
		if err := d.validate(); err != nil {
			return nil, fmt.Errorf("setting %d, %q: %w", i, d.Name, err)
		}
		if names[d.Name] {
			return nil, fmt.Errorf("two settings are named %q", d.Name)
		}
		names[d.Name] = true
		s.axes = append(s.axes, newAxis(d))
	}
	return s, nil
}

// including returns the axis with a step for the value of each trial.
func (a axis) including(trials []Trial) axis {
	if a.Kind == kindChoice {
		return a
	}
	for _, trial := range trials {
		number, _ := a.parse(trial.Values[a.Name])
		if _, found := slices.BinarySearch(a.steps, number); !found {
			a.Extra = append(a.Extra, number)
		}
	}
	slices.Sort(a.Extra)
	a.Extra = slices.Compact(a.Extra)
	return newAxis(a.definition)
}

// Problem returns the problem of finding the values for which trial returns the lowest cost. Its vectors have a
// position for each setting, in their order. Up to [metasched.Options.Workers] trials run at once, and an error from
// one is treated as an error from [metasched.Problem.Evaluate].
//
// The problem gets a copy of costly, with the known trials added, and with the settings added to its Name. So a journal
// is refused once a range changes. If trial is nil, set the problem's Evaluate yourself.
func (s *Space) Problem(
	trial func(context.Context, Values) (float64, error), costly metasched.Costly,
) metasched.Problem {
	costly.Name = s.describe(costly.Name)
	costly.Known = slices.Concat(costly.Known, s.known)
	problem := metasched.Problem{Sizes: s.sizes(), Costly: &costly}
	for _, a := range s.axes {
		problem.Ordered = append(problem.Ordered, a.Kind != kindChoice)
	}
	if trial == nil {
		return problem
	}
	problem.Evaluate = func(ctx context.Context, xs [][]int) ([]float64, error) {
		costs := make([]float64, len(xs))
		for k, x := range xs {
			cost, err := trial(ctx, s.Decode(x))
			if err != nil {
				return nil, fmt.Errorf("trial of %v: %w", s.Decode(x), err)
			}
			costs[k] = cost
		}
		return costs, nil
	}
	return problem
}

func (s *Space) sizes() []int {
	sizes := make([]int, len(s.axes))
	for i, a := range s.axes {
		sizes[i] = a.size()
	}
	return sizes
}

// Decode returns the values that a vector of the space's problem stands for, such as [metasched.Result.Best]. It
// returns nil for nil, and panics for a vector of another space.
func (s *Space) Decode(x []int) Values {
	if x == nil {
		return nil
	}
	if err := vector.Check(x, s.sizes(), false); err != nil {
		panic(fmt.Sprintf("tune: the vector %v", err))
	}
	values := make(Values, len(x))
	for i, a := range s.axes {
		values[a.Name] = a.value(x[i])
	}
	return values
}

// Encode returns the vector that is nearest to some values, such as the ones in use today, for
// [metasched.Options.Starts]. Its errors match [metasched.ErrInvalid].
func (s *Space) Encode(values Values) ([]int, error) {
	x, err := s.encode(values)
	if err := cmp.Or(s.checkNames(values), err); err != nil {
		return nil, metasched.Invalidf("tune: %w", err)
	}
	return x, nil
}

func (s *Space) encode(values Values) ([]int, error) {
	x := make([]int, len(s.axes))
	for i, a := range s.axes {
		var ok bool
		x[i], ok = a.index(values[a.Name])
		if !ok {
			return nil, fmt.Errorf("setting %q is %q, want %s", a.Name, values[a.Name], a.allowed())
		}
	}
	return x, nil
}

// checkNames returns an error unless values has each setting, of the right type, and nothing else.
func (s *Space) checkNames(values Values) error {
	others := maps.Clone(values)
	for _, a := range s.axes {
		text, ok := values[a.Name]
		if !ok {
			return fmt.Errorf("setting %q has no value", a.Name)
		}
		if _, err := strconv.ParseFloat(text, 64); err != nil && a.Kind != kindChoice {
			return fmt.Errorf("setting %q is %q, want %s", a.Name, text, a.allowed())
		}
		delete(others, a.Name)
	}
	if len(others) > 0 {
		return fmt.Errorf("there is no setting %q", slices.Min(slices.Collect(maps.Keys(others))))
	}
	return nil
}
