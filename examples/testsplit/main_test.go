package main

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheShardsRunEveryPackageOnce(t *testing.T) {
	main()
	var all []string
	for shard := range 4 {
		packages, load, err := part(t.Context(), shard, 4, 1+shard)
		require.NoError(t, err)
		assert.InDelta(t, 608*time.Second, load, float64(10*time.Second), "a quarter of the 2,432 s")
		all = append(all, packages...)
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(timings)), all)
}
