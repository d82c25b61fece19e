package metasched_test

import (
	"context"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/sa"
)

// The tests of results that are older than a search: those of its journal, and Costly.Known.

// dials has three numbers and a choice. Its optimum is 0.
func dials() metasched.Problem {
	return metasched.Problem{
		Sizes:   []int{1000, 1000, 1000, 3},
		Ordered: []bool{true, true, true, false},
		Cost: func(x []int) float64 {
			return math.Abs(float64(x[0]-300)) + math.Abs(float64(x[1]-700)) + math.Abs(float64(x[2]-123)) + float64(50*x[3])
		},
	}
}

func withCost(p metasched.Problem, change func(cost float64) float64) metasched.Problem {
	cost := p.Cost
	p.Cost = func(x []int) float64 { return change(cost(x)) }
	return p
}

func readJournal(t *testing.T, path string) metasched.Journal {
	t.Helper()
	journal, err := metasched.ReadJournal(path)
	require.NoError(t, err)
	return journal
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// The release c40e5f9 wrote the file, with sa on dials. Trials failed where x[0] was above 900.
const (
	version1       = "testdata/version1.journal"
	version1Name   = `distance "1"`
	version1Trials = 160
	version1Best   = 59.0
)

func TestAJournalOfVersion1IsRead(t *testing.T) {
	journal := readJournal(t, version1)
	assert.Equal(t, version1Name, journal.Name)
	assert.Equal(t, dials().Sizes, journal.Sizes)
	require.Len(t, journal.Trials, version1Trials)
	for _, trial := range journal.Trials {
		want := dials().Cost(trial.Vector)
		if trial.Vector[0] > 900 {
			want = math.Inf(1)
		}
		assert.Equal(t, want, trial.Cost)
	}
}

func TestAJournalOfVersion1LosesNoResult(t *testing.T) {
	old := readJournal(t, version1).Trials
	resume := func(solver metasched.Solver, plain metasched.Problem, budget int64) (metasched.Result, *tally) {
		settings := metasched.Costly{Journal: journalPath(t), Name: version1Name, Attempts: 1}
		require.NoError(t, os.WriteFile(settings.Journal, readFile(t, version1), 0o600))
		seen := new(tally)
		result := solve(t, solver, testproblem.Batched(plain, settings, seen.note), metasched.Options{Evaluations: budget})
		assert.Equal(t, old, readJournal(t, settings.Journal).Trials[:len(old)])
		return result, seen
	}

	unordered := dials()
	unordered.Ordered = nil // as it was then
	result, seen := resume(sa.Solver{}, unordered, version1Trials)
	assert.Equal(t, []int{version1Trials, 1}, []int{int(result.Replayed), seen.total}, "only the check is new")

	for _, solver := range fiveSolvers {
		result, seen := resume(solver, dials(), 8)
		assert.LessOrEqual(t, result.Cost, version1Best, solver.name)
		again := slices.DeleteFunc(slices.Clone(old), func(trial metasched.Trial) bool { return seen.of(trial.Vector) == 0 })
		assert.Len(t, again, 1, solver.name)
	}

	result, _ = resume(sa.Solver{}, dials(), 24)
	assert.Less(t, result.Cost, version1Best/2, "the model learns from the old trials")
}

func TestASearchAfterAnotherInOneJournalResumesExactly(t *testing.T) {
	settings := metasched.Costly{Journal: journalPath(t), Batch: 4}
	problem := testproblem.Batched(dials(), settings, nil)
	solve(t, testproblem.RandomSearch{}, problem, metasched.Options{Seed: 1, Evaluations: 30})
	first := len(readFile(t, settings.Journal))
	options := metasched.Options{Seed: 2, Evaluations: 24}
	unbroken := solve(t, sa.Solver{}, problem, options)
	whole := readFile(t, settings.Journal)
	for cut := first; cut <= len(whole); cut += 53 {
		require.NoError(t, os.WriteFile(settings.Journal, whole[:cut], 0o600))
		assert.Equal(t, answer(unbroken), answer(solve(t, sa.Solver{}, problem, options)), "cut at %d", cut)
	}
}

func TestTheJournalOfAChangedCostIsRefused(t *testing.T) {
	for _, async := range []bool{false, true} {
		settings, options := metasched.Costly{Journal: journalPath(t), Async: async}, metasched.Options{Evaluations: 20}
		first := solve(t, ga.Solver{}, testproblem.Batched(dials(), settings, nil), options)
		before := readFile(t, settings.Journal)

		var same, rounded, changed tally
		solve(t, ga.Solver{}, testproblem.Batched(dials(), settings, same.note), options)
		nearly := withCost(dials(), func(cost float64) float64 { return math.Nextafter(cost, 0) })
		solve(t, ga.Solver{}, testproblem.Batched(nearly, settings, rounded.note), options)

		other := withCost(dials(), func(cost float64) float64 { return cost * 1.0001 })
		options.Starts = first.Elite
		result, err := ga.Solver{}.Solve(t.Context(), testproblem.Batched(other, settings, changed.note), options)
		require.ErrorIs(t, err, metasched.ErrJournal)
		assert.ErrorContains(t, err, "the cost has changed")
		assert.Nil(t, result.Best)
		assert.Equal(t, []int{1, 1, 3}, []int{same.of(first.Best), rounded.total, changed.total})
		assert.Equal(t, before, readFile(t, settings.Journal))

		settings.Unchecked = true
		options.Starts = nil
		assert.Equal(t, first.Cost, solve(t, ga.Solver{}, testproblem.Batched(other, settings, nil), options).Cost)
	}
}

// The earlier result is the luckiest of 300 equal trials, which is the hardest to confirm.
func TestTheCheckTellsNoiseFromAChange(t *testing.T) {
	const searches = 1000
	rng := rand.New(rand.NewPCG(1, 2))
	check := func(shift float64) (refused int, meanTrials float64) {
		for range searches {
			luckiest := 0.0
			for range 300 {
				luckiest = min(luckiest, rng.NormFloat64())
			}
			known := []metasched.Trial{{Vector: []int{0}, Cost: luckiest}}
			problem := metasched.Problem{Sizes: []int{1}, Costly: &metasched.Costly{Known: known}}
			problem.Cost = func([]int) float64 {
				meanTrials += 1.0 / searches
				return shift + rng.NormFloat64()
			}
			if _, err := (sa.Solver{}).Solve(t.Context(), problem, metasched.Options{Evaluations: 1}); err != nil {
				require.ErrorIs(t, err, metasched.ErrCost)
				refused++
			}
		}
		t.Logf("moved by %v deviations: %d of %d refused, after %.1f trials", shift, refused, searches, meanTrials)
		return refused, meanTrials
	}
	refused, trials := check(0)
	assert.Less(t, refused, searches/100)
	assert.Less(t, trials, 3.0)
	check(10)
	refused, _ = check(20)
	assert.Greater(t, refused, searches*95/100)
}

func TestACheckThatCannotFinishGivesNoAnswer(t *testing.T) {
	settings, options := metasched.Costly{Journal: journalPath(t)}, metasched.Options{Evaluations: 10}
	solve(t, ga.Solver{}, testproblem.Batched(tasks(), settings, nil), options)

	down := func(context.Context, []int) error { return errCrashed }
	result, err := ga.Solver{}.Solve(t.Context(), testproblem.Batched(tasks(), settings, down), options)
	assert.ErrorIs(t, err, errCrashed)
	assert.Nil(t, result.Best)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err = ga.Solver{}.Solve(ctx, testproblem.Batched(tasks(), settings, nil), options)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, metasched.StopContext, result.Stop)
	assert.Nil(t, result.Best)

	settings.Attempts = 2
	_, err = ga.Solver{}.Solve(t.Context(), testproblem.Batched(tasks(), settings, down), options)
	assert.ErrorIs(t, err, errCrashed)
	assert.NotErrorIs(t, err, metasched.ErrJournal, "the journal is sound")
}

func TestKnownResultsCostNothingAndBoundTheAnswer(t *testing.T) {
	path := journalPath(t)
	first := solve(t, sa.Solver{}, testproblem.Batched(tasks(), metasched.Costly{Journal: path}, nil), metasched.Options{Evaluations: 500})
	known := readJournal(t, path).Trials
	for _, solver := range allSolvers {
		var seen tally
		problem := testproblem.Batched(tasks(), metasched.Costly{Known: known}, seen.note)
		result := solve(t, solver, problem, metasched.Options{Seed: 9, Evaluations: 40})
		assert.LessOrEqual(t, result.Cost, first.Cost, solver.name)
		assert.Equal(t, []int{40, 41}, []int{int(result.Evaluations), seen.total}, solver.name)
		again := slices.DeleteFunc(slices.Clone(known), func(trial metasched.Trial) bool { return seen.of(trial.Vector) == 0 })
		assert.Len(t, again, 1, "only the check, in %s", solver.name)
	}
}

func TestAKnownResultThatBreaksANewRuleIsNoAnswer(t *testing.T) {
	plain := dials()
	plain.Violation = func(x []int) float64 { return float64(max(500-x[0], 0)) }
	known := []metasched.Trial{{Vector: []int{300, 700, 123, 0}}, {Vector: []int{500, 700, 123, 0}, Cost: 200}}
	result := solve(t, sa.Solver{}, testproblem.Batched(plain, metasched.Costly{Known: known}, nil), metasched.Options{Evaluations: 10})
	assert.Equal(t, known[1].Vector, result.Best)
}

func TestBadKnownResultsAreRefused(t *testing.T) {
	for want, trial := range map[string]metasched.Trial{
		"Costly.Known[0].Vector":      {Vector: []int{1, 2, 3, 4}},
		"Costly.Known[0].Cost is NaN": {Vector: make([]int, 4), Cost: math.NaN()},
		"Costly.Known[0] has 2 Costs": {Vector: make([]int, 4), Costs: []float64{1, 2}},
	} {
		_, err := sa.Solver{}.Solve(t.Context(), testproblem.Batched(dials(), metasched.Costly{Known: []metasched.Trial{trial}}, nil), ample)
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

func TestReadingAJournalChangesNothingAndNamesAnyDamage(t *testing.T) {
	whole, path := readFile(t, version1), journalPath(t)
	_, err := metasched.ReadJournal(path)
	assert.ErrorIs(t, err, fs.ErrNotExist)

	const record = 4 + 8 + 5
	header := len(whole) - version1Trials*record
	for cut := 0; cut < len(whole); cut += 7 {
		require.NoError(t, os.WriteFile(path, whole[:cut], 0o600))
		journal, err := metasched.ReadJournal(path)
		if cut < header {
			require.ErrorIs(t, err, metasched.ErrJournal)
		} else {
			require.Len(t, journal.Trials, (cut-header)/record)
		}
		require.Equal(t, whole[:cut], readFile(t, path))
	}
	for at := 0; at < len(whole)-record; at += 3 {
		damaged := slices.Clone(whole)
		damaged[at] ^= 4
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		_, err := metasched.ReadJournal(path)
		require.ErrorIs(t, err, metasched.ErrJournal, "byte %d", at)
	}
}

func TestAJournalCanBeReadWhileItIsWritten(t *testing.T) {
	path, calls := journalPath(t), 0
	problem := testproblem.Batched(testproblem.Grid(3), metasched.Costly{Journal: path}, func(context.Context, []int) error {
		journal := readJournal(t, path)
		assert.Len(t, journal.Trials, calls)
		assert.Equal(t, metasched.ShapeAdjacency, journal.Shape)
		calls++
		return nil
	})
	solve(t, ga.Solver{}, problem, metasched.Options{Evaluations: 10})
}

func TestTrialsGivesEachResultOnce(t *testing.T) {
	known := []metasched.Trial{{Vector: []int{300, 700, 123, 1}, Cost: 50}}
	settings := metasched.Costly{Journal: journalPath(t), Known: known}
	var got []metasched.Trial
	solver := searcher(func(run *metasched.Run) error {
		for next := 0; !run.Stopped(); {
			if _, err := run.Sub(testproblem.RandomSearch{}, metasched.Phase{Evaluations: 5}); err != nil {
				return err
			}
			var news []metasched.Trial
			news, next = run.Trials(next)
			got = append(got, news...)
		}
		return nil
	})
	solve(t, solver, testproblem.Batched(dials(), settings, nil), metasched.Options{Evaluations: 20})
	assert.Equal(t, append(known, readJournal(t, settings.Journal).Trials...), got)
}
