package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheExcessIsOverTheBestKnown(t *testing.T) {
	best := filepath.Join(t.TempDir(), "best.csv")
	require.NoError(t, os.WriteFile(best, []byte("file,best_known\na/flexible.fjs,4\nproject.sm,7\nshop.jsp,6\nfork.json,4\n"), 0o644))
	report := func(args ...string) string {
		var out strings.Builder
		require.NoError(t, run(append(args, "-best", best, "-time", "0", "../../../schedule/workflow/instance/testdata"), &out))
		return out.String()
	}
	assert.Contains(t, report("-half", "tune"), "12.50% above the best known, reached in 1 of 2 runs") // optima of 5 and 7
	for change := range changes {
		assert.Contains(t, report("-change", change), "of 4 runs")
	}
}
