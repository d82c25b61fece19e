package main

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

func TestOneDrawOfTheSweepHasEverySize(t *testing.T) {
	instances := sweep(101, 1)
	require.Len(t, instances, 120)
	var nodes []int
	for _, in := range instances[:30] {
		p, err := in.load()
		require.NoError(t, err)
		assert.Len(t, p.Tasks, in.perNode*len(p.Nodes), in.name)
		assert.LessOrEqual(t, len(p.Tasks), 4096, in.name)
		nodes = append(nodes, len(p.Nodes))
	}
	assert.Subset(t, nodes, []int{8, 16, 32, 64, 128, 256})
}

func TestAStructureSortsWhatItsNameSays(t *testing.T) {
	got := map[string][3]bool{} // whether task 0, task 1, and task 1 on the even nodes are sorted
	for _, st := range structures() {
		matrix := spreads()[0].matrix(rand.New(rand.NewPCG(1, 1)), st, size{2, 40}, false)
		var even []float64
		for pair := range slices.Chunk(matrix[1], 2) {
			even = append(even, pair[0])
		}
		got[st.name] = [3]bool{slices.IsSorted(matrix[0]), slices.IsSorted(matrix[1]), slices.IsSorted(even)}
	}
	assert.Equal(t, map[string][3]bool{
		"consistent": {true, true, true}, "semi-rows": {true, false, false}, "semi-columns": {false, false, true}, "inconsistent": {},
	}, got)
}

func TestTheSweepHasItsOwnPicture(t *testing.T) {
	s, path := settings{entries: []entry{{solver{name: "default"}, time.Second, 2}}}, filepath.Join(t.TempDir(), "sweep.png")
	var results []result
	for _, in := range sweep(1, 1)[:2] {
		results = append(results, newResult(in, [][]answer{runsOf(100, 100+float64(in.perNode))}))
	}
	points := s.sweepPanel("", bySet(results), func(s summary) float64 { return s.aboveBest.worst }).Lines[0].Points
	require.Len(t, points, 2)
	assert.InDeltaSlice(t, []float64{2, 2, 5, 5}, []float64{points[0].X, points[0].Y.Value, points[1].X, points[1].Y.Value}, 1e-9)
	require.NoError(t, s.plot(path, results))
	assert.FileExists(t, path)
}

func TestACapLeavesEachTaskItsFastestNode(t *testing.T) {
	p, err := schedule.FromMatrix([][]float64{{1, 2, 3}, {9, 7, 8}}, time.Second)
	require.NoError(t, err)
	var allowed []bool
	for k := range 6 {
		_, ok := capped(p, 2*time.Second).Time(k/3, k%3)
		allowed = append(allowed, ok)
	}
	assert.Equal(t, []bool{true, true, false, false, true, false}, allowed)
}

// On each of these shapes, prices lose their balance unless one of the guards in package pricing holds them.
func TestPricesStayInBalanceOnTheHardestShapes(t *testing.T) {
	for _, c := range []struct {
		name string
		draw uint64
		gap  float64
	}{
		{"semi-rows-near-zero-real-2560x256", 101, 0.15},
		{"semi-rows-narrow-real-1280x256", 101, 0.07},
		{"semi-rows-wide-real-2560x256", 4, 0.15},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			instances := sweep(c.draw, 1)
			problem, err := instances[slices.IndexFunc(instances, func(i instance) bool { return strings.Contains(i.name, c.name) })].load()
			require.NoError(t, err)
			plan, err := schedule.Solve(t.Context(), problem, nil, metasched.Options{})
			require.NoError(t, err)
			require.Less(t, plan.Gap(), c.gap)
		})
	}
}
