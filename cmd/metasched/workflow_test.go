package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/workflow/instance"
)

const shops = "../../schedule/workflow/instance/testdata/"

func TestEachFormatGivesItsOptimum(t *testing.T) {
	for file, want := range map[string]printed{
		"shop.jsp":     {Node: []int{0, 1, 1, 0}, Start: []float64{0, 4, 0, 4}, Makespan: 6, Bound: 6},
		"flexible.fjs": {Node: []int{0, 1, 1}, Start: []float64{0, 3, 0}, Makespan: 5, Bound: 5},
		"project.sm":   {Node: []int{0, 0, 0, 0, 0}, Start: []float64{0, 0, 3, 3, 7}, Makespan: 7, Bound: 7},
		"fork.json":    {Node: []int{1, 1, 0}, Start: []float64{0, 2, 3}, Makespan: 7.25, Bound: 7.25},
		"../../testdata/modes.mm": {
			Node: []int{0, 0, 0, 0}, Mode: []int{0, 1, 0, 0}, Start: []float64{0, 0, 0, 4}, Makespan: 4, Bound: 3,
		},
	} {
		if want.Mode == nil {
			want.Mode = make([]int, len(want.Node))
		}
		p := planOf(t, "", "workflow", "-speeds", "1, 2", "-slots", "1", "-bandwidth", "1000", shops+file)
		assert.Equal(t, want, printed{Node: p.Node, Mode: p.Mode, Start: p.Start, Makespan: p.Makespan, Bound: p.Bound}, file)
	}
}

func TestPackageInstanceGetsThePathAsItWasGiven(t *testing.T) {
	shop := contentOf(t, shops+"shop.jsp")
	for name, choice := range map[string]string{
		"shop": "", "shop.rcp": "", "shop.xyz": "", "shop#1.jsp": "", "first.jsp": "#1", "named.txt": "#ft06",
	} {
		path := tempFile(t, name, shop) + choice
		o := call(t, "", "workflow", path)
		if _, err := instance.ReadFile(path); err != nil {
			assert.Contains(t, o.err, err.Error(), name)
		} else {
			assert.Equal(t, exitOK, o.code, o.err)
		}
	}
}

func TestTheHeadingsOfAProjectDoNotMakeItAList(t *testing.T) {
	project := contentOf(t, shops+"../../testdata/modes.mm")
	withTabs := regexp.MustCompile(` +`).ReplaceAllString(project, "\t")
	assert.Equal(t, 4.0, planOf(t, "", "workflow", tempFile(t, "project.mm", withTabs)).Makespan)
	assert.Equal(t, 5.0, planOf(t, "", "workflow", tempFile(t, "list.dat", "job\tduration\na\t5\n")).Makespan)
}

func TestAChoiceIsNeverIgnoredAndKeepsItsFileSafe(t *testing.T) {
	path := tempFile(t, "tasks.csv", "task,duration\na,1\n")
	assert.Equal(t, exitBadInput, call(t, "", "solve", "-nodes", "1", path+"#1").code)
	assert.Equal(t, exitBadInput, call(t, "", "workflow", path+"#1").code)
	assert.Contains(t, call(t, "", "workflow", "-gantt", path, path+"#1").err, "would overwrite")
}

func TestWfFormatIsKnownByItsContent(t *testing.T) {
	recorded := contentOf(t, shops+"fork.json")
	assert.Contains(t, succeed(t, recorded, "workflow", "-").err, "on 4 nodes with 16 slots in all")
	assert.Contains(t, succeed(t, recorded, "workflow", "-nodes", "2", "-").err, "on 2 nodes\n")
}

func TestWithoutNodesTheCriticalPathDecides(t *testing.T) {
	o := succeed(t, "", "workflow", "testdata/tasks.csv")
	assert.Contains(t, o.err, "any number at once")
	assert.Contains(t, o.out, "late: deploy to staging, by 2m\n"+
		"critical path: fetch sources → build server → unit tests → package → deploy to staging → release\n"+
		"makespan 49m, ")
}

func TestThePlanOfTheSampleKeepsItsOrder(t *testing.T) {
	p := planOf(t, "", "workflow", "-nodes", "testdata/nodes.csv", "testdata/tasks.csv")
	assert.Equal(t, []string{"large", "medium-0", "medium-1", "small-0", "small-1"}, p.Nodes)
	assert.Empty(t, p.Late)

	speeds := []float64{2, 1, 1, 0.5, 0.5}
	minutes := []float64{4, 18, 12, 9, 14, 22, 16, 6, 5, 3, 2}
	parents := [][]int{{}, {0}, {0}, {0}, {1}, {1, 2}, {1}, {4, 2}, {7}, {3}, {8, 5, 6}}
	require.Len(t, p.Start, len(minutes))
	for i := range minutes {
		assert.Equal(t, 60*minutes[i]/speeds[p.Node[i]], p.Finish[i]-p.Start[i], p.Tasks[i])
		for _, parent := range parents[i] {
			assert.GreaterOrEqual(t, p.Start[i], p.Finish[parent], p.Tasks[i])
		}
	}
}

func TestResourcesLimitWhatRunsAtOnce(t *testing.T) {
	const list = "task,duration,demand:crew\na,10,2\nb,10,2\nc,10,2\nd,10,2\n"
	for flags, want := range map[string]float64{
		"-shared crew=4":                     20,
		"-nodes 1 -capacity crew=4":          40,
		"-nodes 1 -capacity crew=5 -slots 9": 20,
		"-nodes 2 -capacity crew=4 -slots 9": 10,
	} {
		assert.Equal(t, want, planOf(t, list, "workflow", append(strings.Fields(flags), "-")...).Makespan, flags)
	}
}

func TestCSVKeepsTheUnitOfTheListAndJSONHasSeconds(t *testing.T) {
	const list = "task,duration (h),after,due\na,1.5,,\nb,2,a,3\n"
	assert.Equal(t, "task,node,start (h),finish (h),slack (h),late (h),slot\na,,0,1.5,0,0,0\nb,,1.5,3.5,0,0.5,0\n",
		succeed(t, list, "workflow", "-csv", "-").out)
	assert.Contains(t, succeed(t, list, "workflow", "-csv", "-start", "2027-03-01 09:00", "-").out,
		"\nb,,2027-03-01 10:30:00,2027-03-01 12:30:00,0,0.5,0\n")

	p := planOf(t, list, "workflow", "-")
	assert.Equal(t, []float64{5400, 12600}, p.Finish)
	require.Len(t, p.Late, 1)
	assert.Equal(t, 1800.0, p.Late[0].By)
}

func TestWorkflowReadsTablesOfTimes(t *testing.T) {
	assert.Equal(t, 2.0, planOf(t, "task,x,y\na,1,9\nb,9,2\n", "workflow", "-").Makespan)
	assert.Equal(t, 3.0, planOf(t, "task,x,y,after\na,1,9,\nb,9,2,a\n", "workflow", "-").Makespan)
	assert.Contains(t, call(t, "1 2 3\n4 5 6\n", "workflow", "-").err, "must be a file with a suffix")
}

func TestAProblemKeepsItsOwnNodes(t *testing.T) {
	const problem = `{"Tasks": [{"Name": "a", "Duration": "1m"}, {"Duration": 60000000000, "After": ["a"]}],
		"Nodes": [{"Name": "fast", "Speed": 2}]}`
	p := planOf(t, problem, "workflow", "-")
	assert.Equal(t, []string{"a", "task 1"}, p.Tasks)
	assert.Equal(t, []float64{30, 60}, p.Finish)
	assert.Contains(t, call(t, problem, "workflow", "-nodes", "3", "-").err, "leave out -nodes")
}

func TestTooManyPairsAreRefused(t *testing.T) {
	o := call(t, "duration\n"+strings.Repeat("1\n", 2000), "workflow", "-nodes", "100000", "-")
	assert.Contains(t, o.err, "2000 tasks and 100000 nodes")
}

func TestSubtotalsAreNoTasks(t *testing.T) {
	const list = "task;duration\na;2\nb;1\nTotal Küche;3\nc;1\nd;4\nZwischensumme;5\nTotal recall;7\nTotaal;15\n"
	assert.Equal(t, []string{"a", "b", "c", "d", "Total recall"}, planOf(t, list, "workflow", "-").Tasks)

	const unlabelled = "task,duration\na,1\nb,1\nc,1\nd,1\ne,1\nall,5\n"
	assert.Len(t, planOf(t, unlabelled, "workflow", "-").Tasks, 6)
	assert.Contains(t, succeed(t, unlabelled, "workflow", "-").err, `"all" is kept, but has the sum of the others`)
}

func TestAMisspeltKindIsNamed(t *testing.T) {
	const problem = `{"Tasks": [{"Kind": "red"}, {"Kind": "blue"}], "Nodes": [{"Setups": [{"From": "Red", "To": "blue"}]}]}`
	assert.Contains(t, succeed(t, problem, "workflow", "-").err, `no task has: ["Red"]`)

	nodes := tempFile(t, "people.csv", "name,skills\nAnn,Edit\nBob,Sound\n")
	o := call(t, "task,duration,skill\ncut,1h,edit\n", "workflow", "-nodes", nodes, "-")
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.err, `line 2: no node accepts the kind "edit", want a column "kind" with one of Edit, Sound`)
}
