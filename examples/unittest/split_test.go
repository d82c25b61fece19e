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

var timings = map[string]time.Duration{
	"api":      312 * time.Second,
	"auth":     95 * time.Second,
	"billing":  247 * time.Second,
	"cache":    41 * time.Second,
	"cli":      128 * time.Second,
	"db":       305 * time.Second,
	"email":    33 * time.Second,
	"export":   176 * time.Second,
	"import":   181 * time.Second,
	"queue":    89 * time.Second,
	"search":   263 * time.Second,
	"storage":  204 * time.Second,
	"ui":       298 * time.Second,
	"webhooks": 60 * time.Second,
}

func split(t *testing.T, options metasched.Options) schedule.Plan {
	t.Helper()
	plan, err := Split(t.Context(), timings, 4, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Budget a test in evaluations, never in time. The result then depends on the seed alone: not on the workers, the load
// on the machine or the race detector.
func TestASeedAndACountRepeatExactly(t *testing.T) {
	first := split(t, metasched.Options{Seed: 7, Evaluations: 5000})
	again := split(t, metasched.Options{Seed: 7, Evaluations: 5000, Workers: 4})
	if !slices.Equal(first.Assignment, again.Assignment) {
		t.Errorf("one run gave %v and another %v", first.Assignment, again.Assignment)
	}
}

// Assert on quality, not on one assignment: a later version of the library may find another that is as good. The gap
// is proven, so it needs no known answer.
func TestThePlanIsNearTheOptimum(t *testing.T) {
	for seed := range uint64(3) {
		plan := split(t, metasched.Options{Seed: seed, Evaluations: 5000})
		if plan.Gap() > 0.01 {
			t.Errorf("seed %d: the gap is above 1%%:\n%v", seed, plan)
		}
	}
}

// If you write a solver, or compose one, solvertest checks it against the contracts.
func TestOurSolverKeepsTheContracts(t *testing.T) {
	solvertest.Check(t, hybrid.Then(ga.Solver{Population: 20}, sa.Solver{}))
}
