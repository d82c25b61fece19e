package metasched_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/pintest"
	"github.com/metasched/metasched/internal/testproblem"
)

func TestSeededResultsAreThePinnedOnes(t *testing.T) {
	problems := []struct {
		name string
		metasched.Problem
	}{
		{"free", testproblem.Makespan(40, 5, 1)},
		{"position", testproblem.Seating(30)},
		{"order", testproblem.Sorting(30)},
		{"adjacency", testproblem.Grid(6)},
		{"violation", testproblem.Quotas()},
	}
	pintest.Check(t, func(lines *strings.Builder) {
		for _, solver := range librarySolvers {
			for _, problem := range problems {
				pin := func(how string, p metasched.Problem, evaluations int64) {
					result, err := solver.Solve(t.Context(), p, metasched.Options{Seed: 7, Evaluations: evaluations})
					if err != nil {
						require.ErrorIs(t, err, metasched.ErrInfeasible)
					}
					digest := pintest.Hash(fmt.Sprint(result.Elite, result.Violation, result.Iterations))
					fmt.Fprintf(lines, "%-31s %-9s %-6s %s  %v\n", solver.name, problem.name, how, digest, result.Stats)
				}
				pin("plain", problem.Problem, 4000)
				pin("costly", testproblem.Batched(problem.Problem, metasched.Costly{}, nil), 700)
			}
		}
	})
}
