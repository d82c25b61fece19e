package main

import (
	"context"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Of the 8 schedules the best is 0 1 0, with a makespan of 5. FIFO gives 0 1 1, and 8.
const smallInstance = "3 2\n3\n4\n4\n2\n2\n6\n"

// inFolder moves the test into a new folder that holds the files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

// output runs the program and returns what it prints, with single spaces.
func output(ctx context.Context, args string) (string, error) {
	var stdout strings.Builder
	err := run(ctx, strings.Fields(args), &stdout, io.Discard)
	return strings.Join(strings.Fields(stdout.String()), " "), err
}

func TestFilesAgainstRecords(t *testing.T) {
	inFolder(t, map[string]string{
		"=set/small":   smallInstance,
		"=set/.hidden": "not an instance",
		"records.csv":  "\ufefffile,best_known,lp_bound\r\n=set/small, 5.5,4\r\nother,,\r\n",
	})
	text, err := output(t.Context(), "-solvers default,fifo -budgets 20ms -seeds 2 -records records.csv -save best =set")
	require.NoError(t, err)
	assert.Contains(t, text, "=set default 20ms 2/2 25.0000 ± 0.0000")
	assert.Contains(t, text, "=set fifo - 1/1 100.0000")
	assert.Contains(t, text, "=set default 20ms 2/2 (100%) 1/1 (100%) 1/1 (100%) 1/1 (100%)")
	assert.Contains(t, text, "=set fifo - 0/1 (0%)")
	assert.FileExists(t, "out/benchmark.png")

	table, err := os.ReadFile("out/benchmark.csv")
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 4)
	assert.Equal(t, []string{"'=set/small", "default", "0.02", "2", "2", "5", "4", "25", "5.5", ""}, rows[2][:10])

	saved, err := filepath.Glob("best/*")
	require.NoError(t, err)
	require.Equal(t, []string{filepath.Join("best", "=set-small-5.000.txt")}, saved)
	schedule, err := os.ReadFile(saved[0])
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(string(schedule), ":\n0 1 0\n"), string(schedule))
}

func TestEverySolverRunsOnAFamily(t *testing.T) {
	inFolder(t, nil)
	names := strings.Split(strings.TrimSuffix(solverNames(), ", "+highsName), ", ")
	text, err := output(t.Context(), "-budgets 2ms -seeds 1 -draws 2 -each -families func-speeds:30x3 -solvers "+strings.Join(names, ","))
	require.NoError(t, err)
	for _, name := range names {
		assert.Regexp(t, `func-speeds:30x3 `+name+` \S+ 2/2 \d`, text)
		assert.Regexp(t, `func-speeds/30x3-2 `+name+` \S+ 1/1 \d`, text)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	inFolder(t, map[string]string{
		"small":        smallInstance,
		"short":        "3 2\n1\n",
		"nowhere.csv":  "a,b\n1,2\n-,-\n",
		"columns.csv":  "file,best\nsmall,1\n",
		"number.csv":   "file,lp_bound,best_known\nsmall,4,soon\n",
		"stranger.csv": "file,lp_bound,best_known\nall,4,5\n",
	})
	t.Setenv("PATH", "")
	for args, want := range map[string]string{
		"":                              "no instances",
		"short":                         "short",
		"nowhere.csv":                   "task 1 can run on no node",
		"small -seeds 3":                "put the flags first",
		"-seeds 0 small":                "-seeds is 0",
		"-budgets 10 small":             `-budgets has "10"`,
		"-solvers tabu small":           `-solvers has "tabu"`,
		"-solvers highs small":          "not found",
		"-save best small":              "-save needs -records",
		"-records columns.csv small":    "want file, lp_bound and best_known",
		"-records number.csv small":     `best_known of "small" is "soon"`,
		"-records stranger.csv small":   "none of the instances",
		"-families wide":                `-families has "wide"`,
		"-families sweep:10x2":          "with no size",
		"-families narrow:10":           "want a size such as",
		"-families narrow:100000x10000": "want at most",
	} {
		_, err := output(t.Context(), args)
		assert.ErrorContains(t, err, want, args)
	}
}
