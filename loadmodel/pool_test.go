package loadmodel

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNodesAndResourcesThatHaveGoneAreForgotten(t *testing.T) {
	c, err := NewController(Settings{})
	require.NoError(t, err)
	for i := range 100 {
		name := strconv.Itoa(i)
		_, err := c.Decide(Observation{Nodes: []Node{{Name: name, State: Active, Capacity: Resources{Other: map[string]float64{name: 1}}}}})
		require.NoError(t, err)
	}
	assert.Len(t, c.members.byName, 1)
	assert.Len(t, c.pools, 4)
}
