package chart_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/place"
)

func drawUsage(t *testing.T, p place.Problem, plan place.Plan) element {
	t.Helper()
	usage, err := chart.FromPlace(p, plan)
	require.NoError(t, err)
	return parse(t, usage.WriteSVG)
}

// shares reads how far the gauges of a resource are filled: for each node that has it, before and then after the plan.
func shares(svg element, resource string) []float64 {
	var shares []float64
	marks := svg.plot().Children
	for k, mark := range marks {
		if mark.Class != "gauge" || !strings.Contains(mark.Tooltip, "\n"+resource+": ") {
			continue
		}
		share := 0.0
		if k+1 < len(marks) && strings.HasPrefix(marks[k+1].Class, "used") {
			frame, level := mark.Children[0], marks[k+1].Children[0]
			share = level.Width * level.Height / (frame.Width * frame.Height)
		}
		shares = append(shares, share)
	}
	return shares
}

func TestGaugesShowTheLoadBeforeAndAfter(t *testing.T) {
	for _, nodes := range []int{3, 48, 49, 1500} {
		p, plan := randomPlacement(1, nodes)
		want := make([]float64, 2*nodes)
		for i, task := range p.Tasks {
			current := slices.IndexFunc(p.Nodes, func(n place.Node) bool { return n.Name == task.Current })
			want[current] += float64(task.Demand["cpu"]) / 32
			want[nodes+plan.Assignment[i]] += float64(task.Demand["cpu"]) / 32
		}
		for k := range want {
			want[k] = min(want[k], 1)
		}

		svg := drawUsage(t, p, plan)
		assert.InDeltaSlice(t, want, shares(svg, "cpu"), 0.002)
		assert.Len(t, svg.shapes("freed"), freedMarks(p, nodes))
		requireApart(t, svg.shapes("gauge"))
		assert.Less(t, max(svg.Width, svg.Height), 1300.0)
	}
}

// freedMarks counts the marks for the nodes that randomPlacement empties: one in a table, and one in each grid.
func freedMarks(p place.Problem, nodes int) int {
	freed := 0
	for j := 0; j+1 < nodes; j += 5 {
		if !p.Nodes[j].Drain {
			freed++
		}
	}
	if nodes > 48 {
		return 2 * freed
	}
	return freed
}

// untidyCluster has an overfull node, one to drain, and one with little on it.
func untidyCluster() place.Problem {
	p := place.Problem{Objective: place.Objective{MaxMoves: 5, MovePrice: 0.01}}
	for _, name := range []string{"ash", "birch", "cedar", "elm", "fir", "oak"} {
		p.Nodes = append(p.Nodes, place.Node{Name: name, Capacity: map[string]int64{"cpu": 16, "memory": 64}})
	}
	p.Nodes[2].Drain = true
	p.Nodes[5].Devices = make([]place.Device, 2)

	add := func(node string, cpu, memory int64) {
		p.Tasks = append(p.Tasks, place.Task{Current: node, Demand: map[string]int64{"cpu": cpu, "memory": memory}})
	}
	add("ash", 6, 30)
	add("ash", 5, 24)
	add("ash", 3, 18)
	add("birch", 4, 10)
	add("birch", 4, 12)
	add("cedar", 5, 16)
	add("cedar", 3, 8)
	add("elm", 2, 6)
	add("fir", 5, 20)
	add("fir", 4, 14)
	add("oak", 6, 24)
	p.Tasks[10].Devices = place.DeviceDemand{Count: 1}
	p.Tasks[10].CurrentDevices = []int{0}
	add("", 2, 12)
	p.Tasks[11].Devices = place.DeviceDemand{Count: 1, Share: 500}
	return p
}

func solve(t *testing.T, p place.Problem) place.Plan {
	t.Helper()
	plan, err := place.Solve(t.Context(), p, nil, metasched.Options{})
	require.NoError(t, err)
	return plan
}

func TestNodesAreMarked(t *testing.T) {
	p := untidyCluster()
	plan := solve(t, p)
	svg := drawUsage(t, p, plan)

	assert.Equal(t, []string{"ash"}, svg.names("overfull")[:1], "before the plan")
	assert.NotContains(t, svg.texts(), "Overfull: ash")
	assert.Equal(t, []string{"cedar"}, svg.names("to-drain"))
	assert.Equal(t, []string{"cedar"}, svg.names("drained"))
	assert.Equal(t, []string{"elm"}, svg.names("freed"))
	assert.Equal(t, []float64{1, 0, 1, 0.5}, shares(svg, "cards"))
	assert.Subset(t, svg.texts(), []string{
		fmt.Sprintf("12 tasks placed, with %d moves", len(plan.Moves)),
		"Before: 6 of 6 nodes in use",
		fmt.Sprintf("After: %d of 6 nodes in use", plan.NodesUsed),
		"112%",
	})
}

func TestWhatIsStillWrongIsListed(t *testing.T) {
	p := untidyCluster()
	p.Objective.MaxMoves = 0
	p.Tasks = append(p.Tasks, place.Task{Name: "<giant>", Demand: map[string]int64{"cpu": 99}})
	svg := drawUsage(t, p, solve(t, p))

	assert.Subset(t, svg.texts(), []string{"Overfull: ash", "Not drained: cedar", "Left out: <giant>"})
	assert.Equal(t, []string{"used", "overfull", "to be drained"}, svg.legend())
}

func TestADaemonKeepsNoNodeInUseAndOtherLoadDoes(t *testing.T) {
	one := map[string]int64{"cpu": 1}
	four := map[string]int64{"cpu": 4}
	p := place.Problem{
		Nodes: []place.Node{
			{Name: "a", Capacity: four},
			{Name: "b", Capacity: four, Used: one},
			{Name: "c", Capacity: four},
		},
		Tasks: []place.Task{
			{Current: "a", Demand: one, Daemon: true},
			{Current: "a", Demand: one},
			{Current: "b", Demand: one},
		},
	}
	svg := drawUsage(t, p, place.Plan{Assignment: []int{0, 2, 2}})

	assert.Equal(t, []string{"a"}, svg.names("freed"))
	assert.InDeltaSlice(t, []float64{0.5, 0.5, 0, 0.25, 0.25, 0.5}, shares(svg, "cpu"), 0.001)
}

func TestOfManyResourcesTheFullestAreShown(t *testing.T) {
	p := place.Problem{
		Nodes: []place.Node{{Capacity: map[string]int64{}}},
		Tasks: []place.Task{{Demand: map[string]int64{}}},
	}
	for k := range int64(10) {
		p.Nodes[0].Capacity[fmt.Sprint("r", k)] = 1000
		p.Tasks[0].Demand[fmt.Sprint("r", k)] = 990 + k
	}
	texts := drawUsage(t, p, place.Plan{Assignment: []int{0}}).texts()

	assert.Subset(t, texts, []string{"r2", "r9", "99%", "Resources not shown: r1, r0"})
	assert.NotContains(t, texts, "100%", "no gauge is quite full")
	assert.NotContains(t, texts, "Before: 0 of 1 node in use")
}

var update = flag.Bool("update", false, "draw the manual's picture again")

//go:generate go test -run TestTheManualsPicture . -update
func TestTheManualsPicture(t *testing.T) {
	const path = "../../docs/place.svg"
	p := untidyCluster()
	usage, err := chart.FromPlace(p, solve(t, p))
	require.NoError(t, err)
	var svg bytes.Buffer
	require.NoError(t, usage.WriteSVG(&svg))
	if *update {
		require.NoError(t, os.WriteFile(path, svg.Bytes(), 0o644))
	}

	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(stored, svg.Bytes()), "%s is out of date: run go generate ./schedule/chart", path)
}
