package main

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
)

func TestEachStepGains(t *testing.T) {
	g := randomGraph()
	problem := metasched.Problem{Sizes: slices.Repeat([]int{slots}, exams), Cost: g.clashes}
	before := math.Inf(1)
	for _, step := range steps(g) {
		step.add(&problem)
		after := meanCost(problem)
		assert.Less(t, after, before, step.name)
		before = after
	}
	assert.NoError(t, sa.CheckWalker(problem, 1, 1000))
}
