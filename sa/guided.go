package sa

import (
	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/surrogate"
)

// asksForAnnealing reports whether a setting is made that only a Metropolis chain has a use for.
func (s Solver) asksForAnnealing() bool {
	return s.StartTemperature > 0 || s.EndTemperature > 0 || s.Cooling != nil || s.Reheats != nil || s.Chains > 0
}

// followModel runs rounds whose steps a model chooses, until the run ends.
func followModel(run *metasched.Run) {
	size := run.Batch()
	if run.Problem().Costly.Async { // each trial is then chosen as late as can be
		size = 1
	}
	xs := make([][]int, size)
	for k := range xs {
		xs[k] = make([]int, len(run.Problem().Sizes))
	}
	costs := make([]float64, size)
	guide := surrogate.New(run)
	for run.Next() {
		guide.Learn()
		for _, x := range xs {
			guide.Propose(x)
		}
		run.EvaluateNew(xs, costs, nil, func(k, _ int) { guide.Propose(xs[k]) })
	}
}
