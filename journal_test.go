package metasched_test

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/sa"
)

func journalPath(tb testing.TB) string {
	tb.Helper()
	return filepath.Join(tb.TempDir(), "journal")
}

func TestAJournalCutAnywhereResumesExactly(t *testing.T) {
	longtest.Only(t)
	const evaluations, record = 300, 5 + 8 + 5 // 20 values of 2 bits, a cost, a flag and a checksum
	plain := tasks()
	plain.Violation = func(x []int) float64 { return math.Abs(float64(x[0] - x[1])) }
	options := metasched.Options{Evaluations: evaluations, Workers: 3, Starts: [][]int{make([]int, 20)}}
	for k, solver := range allSolvers {
		settings := metasched.Costly{Journal: journalPath(t), Batch: 8, Unchecked: true}
		unbroken := solve(t, solver, testproblem.Batched(plain, settings, nil), options)
		whole, err := os.ReadFile(settings.Journal)
		require.NoError(t, err)
		header := len(whole) - evaluations*record
		for cut := 7 * k; cut < len(whole); cut += 241 {
			require.NoError(t, os.WriteFile(settings.Journal, whole[:cut], 0o600))
			var seen tally
			resumed := solve(t, solver, testproblem.Batched(plain, settings, seen.note), options)
			require.Equal(t, answer(unbroken), answer(resumed), "%s, cut at %d", solver.name, cut)
			kept := max(cut-header, 0) / record
			require.Equal(t, []int{kept, evaluations - kept}, []int{int(resumed.Replayed), seen.total}, "%s, cut at %d", solver.name, cut)
		}
	}
}

func TestALargerBudgetReusesAllOfTheJournal(t *testing.T) {
	longtest.Only(t)
	for _, solver := range allSolvers {
		for _, plain := range []metasched.Problem{testproblem.Makespan(30, 4, 1), testproblem.Grid(4)} {
			problem := testproblem.Batched(plain, metasched.Costly{Journal: journalPath(t)}, nil)
			var last metasched.Result
			for _, budget := range []int64{1, 50, 256, 300, 1000, 2500} {
				result := solve(t, solver, problem, metasched.Options{Evaluations: budget})
				require.Equal(t, []int64{budget, last.Evaluations}, []int64{result.Evaluations, result.Replayed}, solver.name)
				last = result
			}
			fresh := solve(t, solver, testproblem.Batched(plain, metasched.Costly{}, nil), metasched.Options{Evaluations: 2500})
			assert.Equal(t, answer(fresh), answer(last), solver.name)
		}
	}
}

func TestAJournalOfAnotherSearchSparesCallsAndOnlyBettersTheAnswer(t *testing.T) {
	plain, options := testproblem.Knapsack(10, 1), metasched.Options{Evaluations: 300}
	problem := testproblem.Batched(plain, metasched.Costly{Journal: journalPath(t)}, nil)
	first := solve(t, testproblem.RandomSearch{}, problem, options)
	result := solve(t, ga.Solver{}, problem, options)
	assert.Positive(t, result.Replayed)
	alone := solve(t, ga.Solver{}, testproblem.Batched(plain, metasched.Costly{}, nil), options)
	assert.Equal(t, min(first.Cost, alone.Cost), result.Cost)
	assert.Equal(t, []int64{alone.Evaluations, alone.Iterations}, []int64{result.Evaluations, result.Iterations})
	assert.Equal(t, result.Cost, solve(t, sa.Solver{}, problem, metasched.Options{Seed: 5, Evaluations: 1}).Cost)
}

func TestAFullTableIsEmptiedAndStillResumesExactly(t *testing.T) {
	for _, solver := range allSolvers {
		for _, memory := range []int64{1, 30_000} {
			settings, options := metasched.Costly{Journal: journalPath(t), Memory: memory, Unchecked: true}, metasched.Options{Evaluations: 900, Workers: 3}
			unbroken := solve(t, solver, testproblem.Batched(tasks(), settings, nil), options)
			assert.Equal(t, tasks().Cost(unbroken.Best), unbroken.Cost)
			info, err := os.Stat(settings.Journal)
			require.NoError(t, err)
			require.NoError(t, os.Truncate(settings.Journal, info.Size()-100*18))
			var seen tally
			resumed := solve(t, solver, testproblem.Batched(tasks(), settings, seen.note), options)
			assert.Equal(t, answer(unbroken), answer(resumed), solver.name)
			assert.Equal(t, 100, seen.total, "%s in %d bytes", solver.name, memory)
		}
	}
}

func TestTheJournalOfAnotherProblemIsRefused(t *testing.T) {
	path, options := journalPath(t), metasched.Options{Evaluations: 5}
	solve(t, ga.Solver{}, testproblem.Batched(testproblem.Seating(5), metasched.Costly{Journal: path, Name: "v1"}, nil), options)
	for want, problem := range map[string]metasched.Problem{
		`name "v1", want name "v2"`: testproblem.Batched(testproblem.Seating(5), metasched.Costly{Journal: path, Name: "v2"}, nil),
		"shape 1, want shape 2":     testproblem.Batched(testproblem.Sorting(5), metasched.Costly{Journal: path, Name: "v1"}, nil),
		"want sizes [3 3 3]":        testproblem.Batched(testproblem.Seating(3), metasched.Costly{Journal: path, Name: "v1"}, nil),
	} {
		_, err := ga.Solver{}.Solve(t.Context(), problem, options)
		assert.ErrorIs(t, err, metasched.ErrJournal)
		assert.ErrorContains(t, err, want)
	}
}

// The child hangs in the middle of a round, with all its workers in calls, and is killed there.
func TestAKilledProcessLosesOnlyTheCallsUnderWay(t *testing.T) {
	const finished, workers = 333, 4
	options := metasched.Options{Evaluations: 600, Workers: workers}
	if path := os.Getenv("CHILD_JOURNAL"); path != "" {
		var calls atomic.Int64
		solver := fiveSolvers[slices.IndexFunc(fiveSolvers, func(s named) bool { return s.name == os.Getenv("CHILD_SOLVER") })]
		solve(t, solver, testproblem.Batched(tasks(), metasched.Costly{Journal: path}, func(context.Context, []int) error {
			if call := calls.Add(1); call > finished {
				if call == finished+workers {
					fmt.Println("hanging")
				}
				time.Sleep(time.Minute)
			}
			return nil
		}), options)
		return
	}
	for _, solver := range fiveSolvers {
		problem := testproblem.Batched(tasks(), metasched.Costly{Journal: journalPath(t)}, nil)
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "CHILD_JOURNAL="+problem.Costly.Journal, "CHILD_SOLVER="+solver.name)
		out, err := child.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		line, _ := bufio.NewReader(out).ReadString('\n')
		require.Equal(t, "hanging\n", line)

		_, err = solver.Solve(t.Context(), problem, options)
		assert.ErrorContains(t, err, "another search is writing it")
		require.NoError(t, child.Process.Kill())
		require.Error(t, child.Wait())

		resumed := solve(t, solver, problem, options)
		assert.EqualValues(t, finished, resumed.Replayed, solver.name)
		assert.Equal(t, answer(solve(t, solver, testproblem.Batched(tasks(), metasched.Costly{}, nil), options)), answer(resumed), solver.name)
	}
}

func TestAJournalOfOtherLongSizesNamesTheDifference(t *testing.T) {
	path := journalPath(t)
	search := func(sizes []int) error {
		problem := metasched.Problem{Sizes: sizes, Cost: func([]int) float64 { return 0 }, Costly: &metasched.Costly{Journal: path}}
		_, err := ga.Solver{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 1})
		return err
	}
	sizes := slices.Repeat([]int{3}, 600)
	require.NoError(t, search(sizes))
	assert.ErrorContains(t, search(sizes[1:]), "it has 600 Sizes, want 599")
	sizes[599] = 4
	assert.ErrorContains(t, search(sizes), "its Sizes[599] is 3, want 4")
}
