package main

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/workflow"
)

func TestTheListWaitsForAFasterWorker(t *testing.T) {
	p := workflow.Problem{Nodes: workers(1, 3), Tasks: []workflow.Task{
		{Name: "a", Duration: 6 * time.Minute},
		{Name: "b", Duration: 3 * time.Minute},
		{Name: "c", Duration: 6 * time.Minute},
	}}
	w, err := newWorld(t.Context(), p, 0, workflow.RunOptions{})
	require.NoError(t, err)
	makespan, err := simulate(t.Context(), w, scenario{}.draw(w, 0), newList)
	require.NoError(t, err)
	assert.Equal(t, 4*time.Minute, makespan) // a and then c on the fast worker
}

// figures returns the mean in each column of a table with one row.
func figures(t *testing.T, args string) (means []float64) {
	t.Helper()
	var out strings.Builder
	require.NoError(t, run(t.Context(), strings.Fields(args), &out))
	cells := strings.Split(strings.Split(out.String(), "\n")[2], "|")
	for _, cell := range cells[2 : len(cells)-1] {
		mean, err := strconv.ParseFloat(strings.Fields(cell)[0], 64)
		require.NoError(t, err)
		means = append(means, mean)
	}
	return means
}

const quick = "-graphs 12 -runs 1 -evaluations 300 -effort 0.2 "

func TestTheRunnerKeepsALeadThatAFollowedPlanLoses(t *testing.T) {
	const common = quick + "-scenarios noise "
	assert.Positive(t, figures(t, common+"-sets builds -policy follow")[0])
	assert.Negative(t, figures(t, common+"-sets builds")[0])
	assert.Less(t, figures(t, common+"-sets affinity")[0], -8.0)
}

func TestTheRunnerLearnsThatAllTasksAreSlow(t *testing.T) {
	assert.Less(t, figures(t, quick+"-sets affinity -scenarios slower")[0], -12.0)
}

func TestALargeRunKeepsTasksOnTheNodesThatSuitThem(t *testing.T) {
	const rarePlans = "-sets affinity -tasks 1000 -graphs 3 -runs 1 -evaluations 1 -effort 0.005 -scenarios noise"
	assert.Less(t, figures(t, rarePlans)[0], -8.0)
}

func TestEveryPolicyFinishesEveryShapeWithALostNode(t *testing.T) {
	for policy := range policies {
		for shape := range shapes {
			args := "-tasks 15 -graphs 1 -runs 1 -evaluations 10 -scenarios lost -sets " + shape + " -policy " + policy
			assert.Len(t, figures(t, args), 1)
		}
	}
}
