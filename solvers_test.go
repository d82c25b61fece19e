package metasched_test

import (
	"context"
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/sa"
)

// The solvers that this package's tests run.

type named struct {
	name string
	metasched.Solver
}

var fiveSolvers = []named{{"ga", ga.Solver{}}, {"aco", aco.Solver{}}, {"sa", sa.Solver{}}, {"MAG", hybrid.MAG{}}, {"ACOSA", hybrid.ACOSA{}}}

// librarySolvers adds other settings, most of which plan by the budget.
var librarySolvers = append(slices.Clone(fiveSolvers), []named{
	{"ga with survivors", ga.Solver{Survivors: new(40)}},
	{"sa with reheats and chains", sa.Solver{Reheats: new(2), Chains: 3}},
	{"sa with temperatures", sa.Solver{StartTemperature: 2, EndTemperature: 0.1, Chains: 40}},
	{"MAG with a share and a mutation", hybrid.MAG{GAShare: 0.4, Mutation: ga.Solver{}}},
	{"ACOSA with rounds", hybrid.ACOSA{Rounds: 3}},
	{"Race", hybrid.Race{ga.Solver{}, sa.Solver{}, aco.Solver{}}},
	{"ls", ls.Solver{}},
	{"Then", hybrid.Then(ga.Solver{}, hybrid.Then(aco.Solver{}, hybrid.MAG{}), sa.Solver{}).WithShares(1, 2, 3)},
}...)

// allSolvers adds solvers such as users write.
var allSolvers = append(slices.Clone(librarySolvers), []named{
	{"single evaluations", testproblem.RandomSearch{}},
	{"calls of Cost", searcher(shrinkingSteps)},
	{"calls of Evaluate", searcher(ownBatches)},
	{"a phase that copies the problem", hybrid.Then(ga.Solver{}, wrapper{sa.Solver{}, func(*metasched.Problem) {}})},
}...)

// A searcher is a solver made of its search func.
type searcher func(*metasched.Run) error

func (s searcher) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	return metasched.Search(ctx, p, o, s)
}

// shrinkingSteps redraws ever fewer positions of the best vector as the budget goes, and calls Cost itself.
func shrinkingSteps(run *metasched.Run) error {
	p := run.Problem()
	x := make([]int, len(p.Sizes))
	for run.Next() {
		p.Draw(run.Rand(), x)
		if best := run.Best(); best != nil && p.Shape == metasched.ShapeFree && p.Repair == nil {
			copy(x, best[:int(run.Used()*float64(len(x)-1))])
		}
		keep(run, x, p.Cost(x))
		run.Count(1, 0)
	}
	return nil
}

// ownBatches is random search that calls Evaluate itself.
func ownBatches(run *metasched.Run) error {
	p := run.Problem()
	for run.Next() {
		xs := make([][]int, run.Batch())
		for k := range xs {
			xs[k] = make([]int, len(p.Sizes))
			p.Draw(run.Rand(), xs[k])
		}
		costs, err := p.Evaluate(context.Background(), xs)
		for k, x := range xs {
			keep(run, x, costs[k])
		}
		if run.Count(int64(len(xs)), 0); err != nil {
			return err
		}
	}
	return nil
}

func keep(run *metasched.Run, x []int, cost float64) {
	if violation := run.Problem().Violation; cost < math.Inf(1) && (violation == nil || violation(x) == 0) {
		run.Keep(x, cost)
	}
}

// A wrapper runs a solver on a changed problem.
type wrapper struct {
	inner  metasched.Solver
	change func(*metasched.Problem)
}

func (w wrapper) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	w.change(&p)
	return w.inner.Solve(ctx, p, o)
}
