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
		// Two customers lie 3 and 6 to one side of the depot, and a third 4 to another. A vehicle has room for two.
		"three.vrp": "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nCAPACITY: 10\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 0 4\n4 6 0\n" +
			"DEMAND_SECTION\n1 0\n2 5\n3 5\n4 5\nDEPOT_SECTION\n1\n-1\nEOF\n",
		// With two colours, an odd ring keeps one conflict.
		"ring.col": "c a ring\np edge 5 5\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\ne 1 5\n",
		// The one nurse may work two of three days. That leaves a day uncovered, and the cheapest is the one she wished for.
		"one.txt": "SECTION_HORIZON\n3\nSECTION_SHIFTS\nD,480,\nSECTION_STAFF\n# a comment\nA,D=3,960,0,5,1,1,1\n" +
			"SECTION_SHIFT_ON_REQUESTS\nA,1,D,2\nSECTION_COVER\n0,D,1,100,1\n1,D,1,90,1\n2,D,1,100,1\n",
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
	for file, want := range map[string]float64{
		"rim.tsp": 14, "line.qap": 7, "two.fsp": 10, "few.gap": 8, "three.vrp": 20, "ring.col": 1, "one.txt": 92,
	} {
		problem, err := readProblem(file, 2)
		require.NoError(t, err)
		for _, solver := range solvers() {
			for _, plain := range []bool{false, true} {
				args := fmt.Sprintf("-json -evaluations 2000 -colours 2 -plain=%v -solver %s %s", plain, solver.Name, file)
				text, err := output(t.Context(), args)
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
	demands := func(k int) int { return []int{k/2 + 1, 10 * min(k/2, 1+k%7)}[k%2] } // each after its place
	const routing = "DIMENSION: %d\nEDGE_WEIGHT_TYPE: EUC_2D\nCAPACITY: 150\nNODE_COORD_SECTION%s\nDEMAND_SECTION%s\nDEPOT_SECTION 1 -1"
	for _, n := range []int{2, 3, 4, 5, 6, 7, 30} {
		symmetric := func(k int) int { return (k/n + 1) * (k%n + 1) % 7 }
		for k, c := range []struct {
			parse func(string) (metasched.Problem, error)
			text  string
		}{
			{parseRouting, fmt.Sprintf(routing, n, figures(3*n, random), figures(2*n, demands))},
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

func TestTheTabuSearchCountsItsConflictsAsTheCostDoes(t *testing.T) {
	const vertices = 60
	rng := rand.New(rand.NewPCG(1, 1))
	text := fmt.Sprintf("p edge %d 0\n", vertices)
	for range 700 {
		text += fmt.Sprintf("e %d %d\n", 1+rng.IntN(vertices), 1+rng.IntN(vertices))
	}
	problem, err := parseColouring(text, 5)
	require.NoError(t, err)
	search, x := problem.NewLocalSearch(rng, nil), make([]int, vertices)
	for range 20 {
		problem.Draw(rng, x)
		search.Begin(x)
		search.Advance(1000)
		best, cost := search.Best()
		assert.Equal(t, problem.Cost(best), cost)
		assert.Less(t, cost, problem.Cost(x)/2)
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
		"notes.txt": "Buy milk", "far.col": "p edge 2 1\ne 1 3", "pair.col": "p edge 2 1\ne 1 2",
		"heavy.vrp": strings.Replace(smallFiles()["three.vrp"], "3 5\n", "3 11\n", 1),
		"who.txt":   strings.Replace(smallFiles()["one.txt"], "A,1,D", "B,1,D", 1),
	})
	for args, want := range map[string]string{
		"":                              "no files",
		"notes.md":                      "ends in .tsp",
		"short.qap":                     "ends early, want an entry of the first matrix",
		"long.gap":                      "more than its sizes say",
		"word.fsp":                      `a time is "x"`,
		"huge.qap":                      "from 1 to 5000",
		"geo.tsp":                       "want EUC_2D",
		"nan.tsp":                       "city 1 is at",
		"notes.txt":                     "want a roster",
		"who.txt":                       `there is no nurse "B"`,
		"-colours 2 far.col":            `a vertex is "3"`,
		"pair.col":                      "from -colours or -records",
		"heavy.vrp":                     `the demand of place 3 is "11"`,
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
