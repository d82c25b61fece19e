package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheExcessIsOverTheOptimum(t *testing.T) {
	best := filepath.Join(t.TempDir(), "best.csv")
	require.NoError(t, os.WriteFile(best, []byte("file,lower_bound,best_known,best_heuristic\na/testdata/items.vbp,2,2,3\nb/items.vbp,1,1,1\n"), 0o600))
	var out strings.Builder
	require.NoError(t, run([]string{"-best", best, "-time", "0", "../../../schedule/place/instance/testdata"}, &out))
	assert.Equal(t, "testdata: 0.00% above the optimum, reached in 1 of 1 runs; best fit 0.0%; the best published heuristic 50.0%\n", out.String())
}
