package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMoreWeightBuysSuccessWithTime(t *testing.T) {
	main()
	all, err := plans(t.Context())
	require.NoError(t, err)
	assert.Less(t, all[1].Makespan, all[0].Makespan)
	assert.Greater(t, all[2].Success, all[0].Success)
	for k := 2; k < len(all); k++ {
		assert.Greater(t, all[k].Success, all[k-1].Success)
		assert.Greater(t, all[k].Makespan, all[k-1].Makespan)
	}
}
