package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const packings = "../../schedule/place/instance/testdata/"

func TestItemsGetTwoNodes(t *testing.T) {
	p := planOf(t, "", "place", packings+"items.vbp")
	assert.Equal(t, 2.0, p.Bound)
	assert.ElementsMatch(t, p.Assignment[:2], p.Assignment[2:4])
	assert.NotEqual(t, p.Assignment[0], p.Assignment[1])
}

func TestPodsGetTheirCards(t *testing.T) {
	p := planOf(t, "", "place", "-nodes", packings+"nodes.csv", packings+"pods.csv")
	assert.Equal(t, []int{0, 1, 1, -1}, p.Assignment)
	assert.ElementsMatch(t, [][]int{{}, {0}, {1}, {}}, p.Devices)
	require.Len(t, p.Unplaced, 1)
	assert.Contains(t, p.Unplaced[0].Reason, "0 of 2 nodes fit")
}

func TestAListOfServicesGoesOnOpenbsNodes(t *testing.T) {
	p := planOf(t, "name,cpu,memory\na,4.5,10Gi\n", "place", "-nodes", packings+"nodes.csv", "-")
	assert.Equal(t, "small", p.Nodes[p.Assignment[0]])
}

func TestTheBoundHoldsForDemandsBelowZero(t *testing.T) {
	assert.Equal(t, 1.0, planOf(t, "1\n10\n2\n6 2\n-2 1\n", "place", "-").Bound)
}

func TestTheSampleKeepsItsReplicasApart(t *testing.T) {
	p := planOf(t, "", "place", "-nodes", "testdata/nodes.csv", "testdata/services.csv")
	require.Empty(t, p.Unplaced)
	zones := []string{"a", "b", "b", "c", "c"}
	assert.NotEqual(t, zones[p.Assignment[0]], zones[p.Assignment[1]], "the databases")
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(p.Assignment[2:5]))), 3, "the web servers")
	assert.Equal(t, 3, p.NodesUsed)
}

func TestACapacityAloneGivesAsManyNodesAsItTakes(t *testing.T) {
	const list = "name,replicas,cpu\na,5,2.5\nb,5,1.5\n"
	assert.Equal(t, 5, planOf(t, list, "place", "-capacity", "cpu=4", "-").NodesUsed)
	assert.Equal(t, 10, planOf(t, list, "place", "-capacity", "cpu=4", "-nodes", "10", "-balance", "-").NodesUsed)
}

func TestSharesOfAGPUAreNotSplitBetweenCards(t *testing.T) {
	p := planOf(t, "name,replicas,gpu\na,3,0.6\n", "place", "-nodes", "1", "-capacity", "gpu=2", "-")
	assert.Len(t, p.Unplaced, 1)
}

func TestANodeIsDrainedOnlyWithMoves(t *testing.T) {
	const list = "name,cpu,current node\nweb,1,old\n"
	nodes := tempFile(t, "nodes.csv", "name,cpu,drain\nold,4,yes\nnew,4,\n")

	o := succeed(t, list, "place", "-nodes", nodes, "-json", "-")
	assert.Equal(t, []string{"old is to be drained, and keeps 1 of its tasks"}, decode(t, o.out).Violations)
	assert.Contains(t, o.err, "-moves N")

	p := planOf(t, list, "place", "-nodes", nodes, "-moves", "1", "-")
	assert.Empty(t, p.Violations)
	assert.Equal(t, []struct{ Task, From, To, Wave int }{{0, 0, 1, 1}}, p.Moves)
	assert.Equal(t, "task,node,cards,from,wave,unplaced\nweb,new,,old,1,\n",
		succeed(t, list, "place", "-nodes", nodes, "-moves", "1", "-csv", "-").out)
	assert.Contains(t, succeed(t, list, "place", "-nodes", nodes, "-moves", "1", "-").out,
		"wave 1: move web from old to new\n1 of 1 tasks on 1 of 2 nodes")
}
