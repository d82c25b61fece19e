package place_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/schedule/place"
)

func TestOnNodeYieldsTheTasksOfOneNode(t *testing.T) {
	plan := place.Plan{Assignment: []int{2, 0, -1, 2, 2}}
	assert.Equal(t, []int{0, 3, 4}, slices.Collect(plan.OnNode(2)))
	assert.Empty(t, slices.Collect(plan.OnNode(1)))
	assert.Empty(t, slices.Collect(plan.OnNode(-1)), "a task that is left out is on no node")
	for task := range plan.OnNode(2) {
		assert.Zero(t, task)
		break
	}
}
