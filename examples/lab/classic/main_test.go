package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
)

// Each of these is small enough to solve by hand.
func smallFiles() map[string]string {
	return map[string]string{
		// The rim of a rectangle of 3 by 4, with a city halfway along each long side.
		"rim.tsp": "\ufeffNAME: rim\r\nDIMENSION : 6\r\nEDGE_WEIGHT_TYPE: EUC_2D\r\nNODE_COORD_SECTION\r\n1 0 0\r\n2 3 4\r\n3 0 2\r\n4 3 0\r\n5 0 4e0\r\n6 3 2\r\nEOF\r\n",
		// Flows of 5 from 0 to 1 and of 1 from 1 to 2. The sites 2, 0, 1 make that 5·1 + 1·2.
		"line.qap": "3\n0 5 0\n0 0 1\n0 0 0\n\n0 2 9\n9 0 9\n1 9 0\n",
		// Johnson's rule gives the order 1, 2, 0.
		"two.fsp": "jobs, machines:\n3 2 0 0 0\ntimes:\n5 1 3\n1 2 5\n",
		// Agent 0 is cheaper, but has room only for job 2, or for the two others.
		"few.gap": "2 3\n1 1 1\n3 4 9\n2 2 4\n1 1 1\n4 3\n",
	}
}

func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

// output runs the program and returns what it prints, with single spaces.
func output(ctx context.Context, args string) (string, error) {
	var stdout strings.Builder
	err := run(ctx, strings.Fields(args), &stdout, io.Discard)
	return strings.Join(strings.Fields(stdout.String()), " "), err
}

func TestEverySolverFindsTheOptimaOfSmallFiles(t *testing.T) {
	inFolder(t, smallFiles())
	for file, want := range map[string]float64{"rim.tsp": 14, "line.qap": 7, "two.fsp": 10, "few.gap": 8} {
		problem, err := readProblem(file)
		require.NoError(t, err)
		for _, solver := range solvers() {
			for _, plain := range []bool{false, true} {
				text, err := output(t.Context(), fmt.Sprintf("-json -evaluations 2000 -plain=%v -solver %s %s", plain, solver.Name, file))
				require.NoError(t, err, "%s on %s", solver.Name, file)
				var got struct {
					Cost float64
					Best []int
				}
				require.NoError(t, json.Unmarshal([]byte(text), &got))
				require.NoError(t, problem.Check(got.Best))
				assert.Equal(t, []float64{want, want}, []float64{got.Cost, problem.Cost(got.Best)}, "%s on %s", solver.Name, file)
			}
		}
	}
}

func TestTheWalkersAgreeWithTheCosts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	figures := func(count int, figure func(k int) int) string {
		var text strings.Builder
		for k := range count {
			fmt.Fprint(&text, " ", figure(k))
		}
		return text.String()
	}
	random := func(int) int { return rng.IntN(100) }
	for _, n := range []int{2, 3, 4, 5, 6, 7, 30} {
		symmetric := func(k int) int { return (k/n + 1) * (k%n + 1) % 7 }
		for k, c := range []struct {
			parse func(string) (metasched.Problem, error)
			text  string
		}{
			{parseTour, fmt.Sprintf("DIMENSION: %d\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION%s", n+2, figures(3*(n+2), random))},
			{parseQuadratic, fmt.Sprint(n, figures(2*n*n, random))},
			{parseQuadratic, fmt.Sprint(n, figures(n*n, symmetric), figures(n*n, random))},
			{parseQuadratic, fmt.Sprint(n, figures(n*n, random), figures(n*n, symmetric))},
			{parseFlowShop, fmt.Sprint(n, " 4 0 0 0", figures(4*n, random))},
			{parseAssignment, fmt.Sprint("3 ", n, figures(6*n, random), figures(3, func(int) int { return 17 * n }))},
		} {
			problem, err := c.parse(c.text)
			require.NoError(t, err)
			assert.NoError(t, sa.CheckWalker(problem, 1, 5000), "problem %d, of size %d", k, n)
		}
	}
}

func TestTheTableMeasuresFromTheRecords(t *testing.T) {
	files := smallFiles()
	files["records.csv"], files["full.gap"] = "best_known,file\n8,classic/two.fsp\n,rim.tsp\n", "1 2\n1 1\n5 5\n9\n"
	inFolder(t, files)
	text, err := output(t.Context(), "-evaluations 500 -seeds 2 -solver sa,ga -records records.csv two.fsp rim.tsp")
	require.NoError(t, err)
	assert.Equal(t, "% above best sa ga two.fsp 8 25.00 ± 0.00 25.00 ± 0.00 rim.tsp 14 0.00 ± 0.00 0.00 ± 0.00 mean 12.50 ± 0.00 12.50 ± 0.00", text)
	text, err = output(t.Context(), "-seeds 2 full.gap")
	require.NoError(t, err)
	assert.Contains(t, text, "2 of 2 infeasible")
}

func TestBadInputNamesItsCause(t *testing.T) {
	inFolder(t, map[string]string{
		"short.qap": "2 1 2 3", "long.gap": "1 1 1 1 1 1", "word.fsp": "1 2 0 0 0\n3 x", "huge.qap": "99999999",
		"geo.tsp": "EDGE_WEIGHT_TYPE: GEO", "nan.tsp": "DIMENSION: 1\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 NaN 0",
		"full.gap": "1 2\n1 1\n5 5\n9\n", "columns.csv": "file,best\n",
	})
	for args, want := range map[string]string{
		"":                              "no files",
		"notes.txt":                     "ends in .tsp",
		"short.qap":                     "ends early, want an entry of the first matrix",
		"long.gap":                      "more than its sizes say",
		"word.fsp":                      `a time is "x"`,
		"huge.qap":                      "from 1 to 5000",
		"geo.tsp":                       "want EUC_2D",
		"nan.tsp":                       "city 1 is at",
		"-json full.gap":                "a violation of 1 is left",
		"-json full.gap full.gap":       "one solver and one file",
		"full.gap -json":                "put the flags first",
		"-solver tabu full.gap":         `-solver has "tabu"`,
		"-time -1s full.gap":            "Time is -1s",
		"-records columns.csv full.gap": "want the columns",
	} {
		_, err := output(t.Context(), args)
		assert.ErrorContains(t, err, want, args)
	}
}
