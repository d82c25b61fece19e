package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachStepGains(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))

	var clashes []float64
	for line := range strings.Lines(out.String()) {
		var mean float64
		_, err := fmt.Sscanf(line, "%f clashes", &mean)
		require.NoError(t, err)
		clashes = append(clashes, mean)
	}
	assert.Len(t, clashes, 5)
	assert.IsDecreasing(t, clashes)
}
