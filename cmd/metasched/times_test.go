package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/etc"
)

func TestEverySolverReportsAPlanThatAddsUp(t *testing.T) {
	matrix, err := etc.ReadFile("testdata/render.csv", etc.ReadOptions{})
	require.NoError(t, err)
	for _, solver := range slices.AppendSeq(slices.Collect(maps.Keys(solvers)), maps.Keys(heuristics)) {
		p := planOf(t, "", "solve", "-solver", solver, "testdata/render.csv")
		loads := make([]float64, 3)
		for i, j := range p.Assignment {
			loads[j] += matrix.Times[i][j]
			assert.Equal(t, matrix.Times[i][j], p.Finish[i]-p.Start[i], solver)
		}
		assert.Equal(t, solver, p.Solver)
		assert.Equal(t, slices.Max(loads), p.Makespan, solver)
		assert.Positive(t, p.Bound, solver)
		assert.LessOrEqual(t, p.Bound, p.Makespan, solver)
	}
}

func TestTimesOfAnySizeKeepTheirUnit(t *testing.T) {
	for exponent, unit := range map[string]float64{"e-12": 1e-12, "": 1, "e25": 1e25} {
		input := strings.ReplaceAll("3 2\n3#\n1e99\n5#\n4#\n2#\n9#\n", "#", exponent)
		p := planOf(t, input, "solve", "-gantt", tempFile(t, "plan.svg", ""), "-")
		assert.Equal(t, []int{0, 1, 0}, p.Assignment)
		assert.InEpsilon(t, 5*unit, p.Makespan, 1e-12)
		assert.InEpsilon(t, 5*unit, p.Bound, 1e-12)
		assert.InEpsilon(t, 4*unit, p.Finish[1], 1e-12)
		assert.Nil(t, p.Tasks)
	}
}

func TestExtremeTimes(t *testing.T) {
	for input, want := range map[string]float64{
		"1e308,1e308\n1e308,1e308\n": 1e308,
		"1e308,1\n2,1e308\n":         2,
		"1e308,-\n3,5e-324\n":        1e308,
		"5e-324,1\n5e-324,1e308\n":   1e-323,
		"0,0\n0,1e308\n":             0,
	} {
		for _, solver := range []string{"default", "minmin"} {
			p := planOf(t, input, "solve", "-solver", solver, "-")
			assert.Equal(t, want, p.Makespan, input)
			assert.LessOrEqual(t, p.Bound, want, input)
			succeed(t, input, "solve", "-solver", solver, "-")
		}
	}
	assert.Contains(t, call(t, "2 1\n1e308\n1e308\n", "solve", "-").err, "the times on node 0 add up to more than")
}

func TestTransposeTakesRowsAsNodes(t *testing.T) {
	p := planOf(t, "machine,x,y,time\na,4,9,3\nb,9,6,8\n", "solve", "-transpose", "-")
	assert.Equal(t, []int{0, 1, 0}, p.Assignment)
	assert.Equal(t, []float64{7, 6}, p.Loads)
	assert.Equal(t, []string{"x", "y", "time"}, p.Tasks)
	assert.Equal(t, []string{"a", "b"}, p.Nodes)
}

func TestNodesCountsTheColumnsOfABareList(t *testing.T) {
	assert.Equal(t, []float64{1.5, 2.5}, planOf(t, "1.5\n9\n9\n2.5\n", "solve", "-nodes", "2", "-").Loads)
}

func TestTheTableShowsTasksBarsAndWhatIsLeftOut(t *testing.T) {
	o := succeed(t, "task,a,b,notes\nx,4,9,slow\ny,9,2,\nz,-,-,\n", "solve", "-")
	assert.Contains(t, o.out, "task  node  start  finish\nx     a     0      4\ny     b     0      2\n")
	assert.Contains(t, o.out, "b     "+strings.Repeat("█", 20)+"·")
	assert.Contains(t, o.out, "left out z: fits nowhere\nmakespan 4, lower bound 4, gap 0.000%")
	assert.Contains(t, o.err, `columns not used: "notes"`)
	assert.Contains(t, o.err, "leaves out 1 of 3 tasks")
}

func TestAListOfTasksIsNeverATableOfTimes(t *testing.T) {
	const list = "task,duration,priority\na,30,1\nb,20,2\nc,10,3\n"
	assert.Contains(t, call(t, list, "solve", "-").err, "needs -nodes")
	p := planOf(t, list, "solve", "-nodes", "2", "-")
	assert.Equal(t, []string{"node 0", "node 1"}, p.Nodes)
	assert.Equal(t, []float64{30, 30}, p.Loads)

	assert.Equal(t, []string{"duration", "priority"}, planOf(t, list, "solve", "-node-names", "-").Nodes)
}

func TestSolveNeverDropsDependencies(t *testing.T) {
	for flag, input := range map[string]string{
		"-seed=0":     "scene,x,y,after\na,1,2,\nb,3,4,a\n",
		"-node-names": "scene,x,y,Depends on\na,1,2,\nb,3,4,a\n",
		"-transpose":  "node,a,b\nx,1,3\ny,2,4\nafter,,a\n",
	} {
		o := call(t, input, "solve", flag, "-")
		assert.Equal(t, exitBadInput, o.code, flag)
		assert.Contains(t, o.err, "use metasched workflow", flag)
	}
}

func TestTheUnitsInATablesHeadingsCount(t *testing.T) {
	const hours = "task,Ann (h),Bob (h)\na,1,2\nb,4,3\n"
	assert.InDelta(t, 3, planOf(t, hours, "solve", "-").Makespan, 1e-9)
	assert.InDelta(t, 3*3600, planOf(t, hours, "workflow", "-").Makespan, 1e-9)

	const mixed = "task,Ann (h),Bob (min)\na,1,30\nb,2,45\n"
	assert.InDelta(t, 60, planOf(t, mixed, "solve", "-").Makespan, 1e-9)
	assert.Contains(t, succeed(t, mixed, "solve", "-").err, "in units of 1m")
	assert.InDelta(t, 3600, planOf(t, mixed, "workflow", "-").Makespan, 1e-9)

	const sizes = "task,vm (S),vm (M)\na,4,2\n"
	assert.InDelta(t, 2, planOf(t, sizes, "solve", "-").Makespan, 1e-9)

	late := planOf(t, "task,Ann (h),Bob (h),due\na,2,3,1\n", "workflow", "-").Late
	require.Len(t, late, 1)
	assert.InDelta(t, 3600, late[0].By, 1e-9)

	for _, table := range []string{"task,Ann (h),Bob\na,1,2\n", "task,Ann (h),Bob,due\na,1,2,3\n"} {
		assert.Contains(t, call(t, table, "workflow", "-").err, `"Bob" has none`)
	}
}

func TestAListWithUnknownHeadingsGetsAdvice(t *testing.T) {
	const list = "Aufgabe;Dauer\na;1\nb;2\n"
	assert.Contains(t, succeed(t, list, "solve", "-").err, ifTaskList)
	assert.Contains(t, call(t, list, "workflow", "-nodes", "testdata/nodes.csv", "-").err, ifTaskList)
}
