package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Equal(t, `all is done after 1m15s
scan      on store slot 1, from 0s to 1m10s
train     on gpu   slot 0, from 20s to 1m10s
compact   on store slot 0, from 50s to 1m15s
export    on gpu   slot 0, from 0s to 20s
preview   is left out: crowded out
transcode is left out: fits nowhere
open cluster.svg in a browser
`, out.String())

	svg, err := os.ReadFile("cluster.svg")
	require.NoError(t, err)
	assert.Contains(t, string(svg), "4 tasks, finishing at 1m15s; 2 left out")
}
