package schedule

import (
	"math"
	"slices"
	"time"

	"golang.org/x/exp/constraints"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// FromMatrix returns the problem in which task i takes times[i][j] units on node j.
// +Inf means "cannot run there". The times are copied and rounded to nanoseconds.
// They become each task's [Task.Times]. Set names, slots and the like on the result.
func FromMatrix[T constraints.Integer | constraints.Float](times [][]T, unit time.Duration) (Problem, error) {
	if unit <= 0 {
		return Problem{}, metasched.Invalidf("schedule: the unit is %v, want more than 0", unit)
	}
	if len(times) == 0 {
		return Problem{}, nil
	}

	tasks, nodes := len(times), len(times[0])
	for i, row := range times {
		if len(row) != nodes {
			return Problem{}, metasched.Invalidf("schedule: times[%d] has %d values, want %d as in times[0]",
				i, len(row), nodes)
		}
	}

	p := Problem{Tasks: make([]Task, tasks), Nodes: make([]Node, nodes)}
	table := make([]time.Duration, 0, tasks*nodes)
	for i, row := range times {
		for j, value := range row {
			d, ok := timing.Round(float64(value) * float64(unit))
			switch {
			case math.IsInf(float64(value), 1):
				d = Never
			case !ok:
				return Problem{}, metasched.Invalidf(
					"schedule: times[%d][%d] is %v, want 0 to %.4g units of %v, or +Inf",
					i, j, value, float64(math.MaxInt64)/float64(unit), unit)
			}
			table = append(table, d)
		}
		p.Tasks[i].Times = slices.Clip(table[i*nodes:])
	}
	return p, nil
}
