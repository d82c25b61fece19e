package main

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAContrastIsPairedBySeed(t *testing.T) {
	ours, theirs, size := line{name: "ours"}, line{name: "theirs"}, measure{name: "size"}
	e := experiment{
		xLabel: "x", xs: []float64{10, 30}, contrasts: []contrast{{ours, theirs}},
		trial: func(_ context.Context, t trial) error {
			t.record(size, ours, t.x*float64(t.seed)-6)
			t.record(size, theirs, t.x*float64(t.seed))
			return nil
		},
	}
	results, err := e.run(t.Context(), 3, 1, func() {})
	require.NoError(t, err)
	var text strings.Builder
	results.print(&text)
	// With t = 4.303 for 2 degrees of freedom, the margin of x, 2x and 3x is 2.484x.
	assert.Contains(t, text.String(), "| theirs | 20 ± 25 | 60 ± 75 | 40 ± 50 |\n")
	assert.Contains(t, text.String(), "| ours against theirs, % | -30.0 ± 0.0 | -10.0 ± 0.0 | -15.0 ± 0.0 |\n")
}
