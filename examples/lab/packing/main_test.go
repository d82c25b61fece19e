package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/place"
)

func TestTheExcessIsOverTheOptimum(t *testing.T) {
	const records = `file,lower_bound,best_known,best_heuristic
a/testdata/items.vbp,2,2,3
b/items.vbp,1,1,1
`
	best := filepath.Join(t.TempDir(), "best.csv")
	require.NoError(t, os.WriteFile(best, []byte(records), 0o600))

	var out strings.Builder
	require.NoError(t, run([]string{"-best", best, "-time", "0", "../../../schedule/place/instance/testdata"}, &out))
	const want = "testdata: 0.00% above the optimum, reached in 1 of 1 runs; " +
		"best fit 0.0%; the best published heuristic 50.0%\n"
	assert.Equal(t, want, out.String())
}

func TestEachSortOfGeneratorGivesALine(t *testing.T) {
	var out strings.Builder
	const some = "planted/large|threes$|busy|damaged/large"
	args := []string{"-generated", some, "-clusters", "1", "-time", "0", "-evaluations", "1"}
	require.NoError(t, run(args, &out))
	assert.Equal(t, 4, strings.Count(out.String(), "% above"))
}

func TestAPlantedPlanMeetsTheBound(t *testing.T) {
	for name, f := range profiles {
		f.nodes = min(f.nodes, 60)
		p, assignment, devices := f.plant(1)
		plan, err := place.Evaluate(t.Context(), p, assignment, devices)
		require.NoError(t, err, name)
		assert.Zero(t, plan.Gap(), name)
		assert.NotEmpty(t, p.Rules, name)
	}
}
