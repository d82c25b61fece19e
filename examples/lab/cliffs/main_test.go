package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryShapeAndObjectiveIsRaced(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), strings.Fields("-problems 18 -time 0 -evaluations 50"), &out))
	for _, shape := range shapes {
		for _, objective := range objectives {
			assert.Contains(t, out.String(), shape.name+", "+objective.name)
		}
	}
	assert.Contains(t, out.String(), "of the 18 where that has a plan")
}
