package unittest

import (
	"slices"
	"testing"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/solvertest"
)

func assign(t *testing.T, options metasched.Options) schedule.Plan {
	t.Helper()
	var jobs []time.Duration
	for i := range 30 {
		jobs = append(jobs, time.Duration(100+i*i*7%113)*time.Second)
	}
	plan, err := Assign(t.Context(), jobs, []float64{1, 1.5, 2.5, 3}, nil, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Budget a test in evaluations, never in time. The result then depends on the seed alone:
// not on the workers, the load on the machine or the race detector.
func TestASeedAndACountRepeatExactly(t *testing.T) {
	first := assign(t, metasched.Options{Seed: 7, Evaluations: 200})
	again := assign(t, metasched.Options{Seed: 7, Evaluations: 200, Workers: 4})
	if !slices.Equal(first.Assignment, again.Assignment) {
		t.Errorf("one run gave %v and another %v", first.Assignment, again.Assignment)
	}
}

// Assert on quality, not on one assignment: a later version of the library may find another
// that is as good. The gap is proven, so it needs no known answer.
func TestThePlanIsNearTheOptimum(t *testing.T) {
	for seed := range uint64(3) {
		if plan := assign(t, metasched.Options{Seed: seed}); plan.Gap() > 0.01 {
			t.Errorf("seed %d: the gap is above 1%%:\n%v", seed, plan)
		}
	}
}

// If you write a solver, or compose one, solvertest checks it against the contracts.
func TestOurSolverKeepsTheContracts(t *testing.T) {
	solvertest.Check(t, hybrid.Then(ga.Solver{Population: 20}, sa.Solver{}))
}
