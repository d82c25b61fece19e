package lists

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/sheet"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/workflow"
)

func tasksFile(text string) File { return File{Name: "tasks.csv", Text: text} }

func onNodes(text string) Options {
	return Options{Cluster: Cluster{File: &File{Name: "nodes.csv", Text: text}}}
}

var twoNodes = Options{Cluster: Cluster{Count: 2}}

func amounts(t *testing.T, text string) Amounts {
	t.Helper()
	var a Amounts
	require.NoError(t, a.Add("-flag", text))
	return a
}

func after(names ...string) []workflow.Dependency {
	var parents []workflow.Dependency
	for _, name := range names {
		parents = append(parents, workflow.Dependency{Task: name})
	}
	return parents
}

func TestEveryWayOfWritingAListGivesTheSameProblem(t *testing.T) {
	want := []workflow.Task{
		{Name: "a", Duration: 90 * time.Second},
		{Name: "b", Duration: 2 * time.Minute},
		{Name: "c", Duration: time.Minute, After: after("a", "b")},
	}
	for form, text := range map[string]string{
		"clean":           "task,duration,after\na,90,\nb,2m,\nc,0:01:00,\"a,b\"\n",
		"other spellings": "Depends On,JOB,Run time\n,a,90\n-,b,2 min\nb; a,c,60\n",
		"title":           "Tasks for the 24\" line, \"draft\"\nExported,2027\n\n,,\ntask,duration,after\na,90\n\n,,\nb,120\nc,60,a b",
		"semicolons":      "sep=;\r\nTask;Duration (min);After\r\na;1,5;\r\nb;2;\r\nc;1;a, b\r\n",
		"tabs":            "task\tduration_s\tafter\t\t\ra\t90\t\t\t\rb\t120\t\t\t\rc\t60\ta,b\t\t\r",
		"spaces":          "task duration after\na   90\nb  120\nc   60 \"a b\"\n",
		"padding":         " task , minutes , after \n a , 1.5 , \n b\u00a0, 2 , \n c , 1 , \"a, b\" \n",
		"total":           "task,duration,after\na,90\nb,120\nSubtotal,210\nc,60,a|b\nTOTAL:,270,\n",
		"sum":             "task,duration,after\na,90\nb,120\nc,60,a|b\nSum,4m30s,\n",
		"ids":             "ID,Name,Duration,Predecessors\n1,a,90,\n2,b,120,\n3,c,60,\"1.0,2\"\nTotal,,270,\n",
		"pandas":          ",task,duration,after\n0,a,90.0,\n1,b,120.0,\n2,c,60.0,\"a,b\"\n",
		"unknown name":    "scene,duration,after\n# a comment\na,90\nb,120\nc,60,\"a,b\"\n",
		"successors":      "task,duration,successors\na,90,c\nb,120,c\nc,60,\n",
		"both ways":       "task,duration,after,before\na,90,,c\nb,120,,c\nc,60,a,\n",
		"markdown":        "| task | duration | after |\n|---|---:|---|\n| a | 90 | |\n| b | 2m | |\n| c | 1m | a, b |\n",
		"empty priority":  "task,duration,priority,after\na,90\nb,120\nc,60,,\"a,b\"\n",
	} {
		p, _, err := Workflow(tasksFile(text), Options{})
		require.NoError(t, err, form)
		assert.Equal(t, want, p.Tasks, form)
	}
}

func TestAListWithoutQuotesLosesNoDependency(t *testing.T) {
	_, _, err := Workflow(tasksFile("task,duration,after,notes\na,1,,\nb,2,,\nc,3,a,b\n"), Options{})
	require.ErrorContains(t, err, `line 4: the task "b" stands in the unused column beside "after"`)
	_, _, err = Schedule(tasksFile("task,duration,before\na,1,b\nb,2,\n"), twoNodes)
	assert.ErrorContains(t, err, `solve cannot honour the column "before"`)
}

func TestNamesThatLookLikeSomethingElseAreTasks(t *testing.T) {
	text := "task,duration,after\nnone,1,\n\"cut, trim\",2,none\nTotal recall,4,\nsum,7,\"cut, trim, Total recall\"\n"
	p, _, err := Workflow(tasksFile(text), Options{})
	require.NoError(t, err)
	require.Len(t, p.Tasks, 4)
	assert.Equal(t, after("none"), p.Tasks[1].After)
	assert.Equal(t, after("cut, trim", "Total recall"), p.Tasks[3].After)
}

func TestOtherNumbersSettleTheDecimalMark(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"task,duration\na,\"1,234\"\nb,2.5\n": 1234 * time.Second,
		"task;duration\na;1.234\nb;2,5\n":     1234 * time.Second,
		"task;duration\na;1.234\nb;2.5\n":     1234 * time.Millisecond,
		"task;duration\na;1,234\n":            1234 * time.Millisecond,
		"duration\n1,5\n2,5\n":                1500 * time.Millisecond,
	} {
		p, _, err := Schedule(tasksFile(text), twoNodes)
		require.NoError(t, err, text)
		assert.Equal(t, want, p.Tasks[0].Duration, text)
	}
}

func TestAWorkflowWithEveryColumn(t *testing.T) {
	options := onNodes("node,speed,slots,kinds,Cores,RAM (GiB),zone\nbig,2,4,\"io, math\",8,32,a\nTotal,,4,,8,32\n")
	options.Shared = amounts(t, "Licence=2")
	options.Start = time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC)
	text := "task,duration (h),release,due,weight,deadline,kind,pin,cpu,memory,licence,owner\n" +
		"a,2,2027-03-02,2027-03-02,3,50,io,big,0.5,512Mi,1,Ann\n"
	p, reading, err := Workflow(tasksFile(text), options)
	require.NoError(t, err)

	assert.Equal(t, workflow.Problem{
		Tasks: []workflow.Task{{
			Name: "a", Kind: "io", Pin: "big", Duration: 2 * time.Hour,
			Release: 15 * time.Hour, Due: new(39 * time.Hour), DueWeight: 3, Deadline: new(50 * time.Hour),
			Demand: map[string]int64{"cpu (thousandths)": 500, "memory": 512 << 20, "licence": 1},
		}},
		Nodes: []workflow.Node{{
			Name: "big", Speed: 2, Slots: 4, Kinds: []string{"io", "math"},
			Capacity: map[string]int64{"cpu (thousandths)": 8000, "memory": 32 << 30},
		}},
		Shared: map[string]int64{"licence": 2},
	}, p)
	assert.Equal(t, time.Hour, reading.Unit)
	assert.Equal(t, []string{
		`nodes.csv: line 3: the row "Total" is left out, as a total`,
		`nodes.csv: columns not used: "zone"`,
		`tasks.csv: columns not used: "owner"`,
	}, reading.Notes)
}

func TestATableOfTimesMayHaveDependencies(t *testing.T) {
	p, _, err := Workflow(tasksFile("task,cpu,gpu,after,notes\na,10,-,,slow\nb,8,2m,a,\n"), Options{})
	require.NoError(t, err)
	assert.Equal(t, []workflow.Node{{Name: "cpu"}, {Name: "gpu"}}, p.Nodes)
	assert.Equal(t, []workflow.Task{
		{Name: "a", Times: []time.Duration{10 * time.Second, workflow.Never}},
		{Name: "b", Times: []time.Duration{8 * time.Second, 2 * time.Minute}, After: after("a")},
	}, p.Tasks)
}

func TestABatchWithCountsAndPriorities(t *testing.T) {
	p, _, err := Schedule(tasksFile("job,time,priority,count\na,5,high,2\nb,6,-3,\nc,1,1,0\n"), onNodes("Nodes\nname\nx\ny\n"))
	require.NoError(t, err)
	assert.Equal(t, []schedule.Node{{Name: "x"}, {Name: "y"}}, p.Nodes)
	assert.Equal(t, []schedule.Task{
		{Name: "a-0", Duration: 5 * time.Second, Priority: 1},
		{Name: "a-1", Duration: 5 * time.Second, Priority: 1},
		{Name: "b", Duration: 6 * time.Second, Priority: -3},
	}, p.Tasks)
}

func TestAPlacementWithEveryColumn(t *testing.T) {
	options := onNodes("name,count,demand:ports,gpu,zone,labels,cost,drain\nn,2,4,2,a,ssd,0,\nold,1,4,,b,,2.5,yes\n")
	text := "service,replicas,ports,gpu,current,apart,spread,labels,value\n" +
		"web,2,1,0.6,\"n-1, n-1\",yes,Zone,\"ssd, zone=a\",2\n"
	p, _, err := Place(tasksFile(text), options)
	require.NoError(t, err)

	assert.Equal(t, place.Task{
		Name: "web-1", Value: 2, Demand: map[string]int64{"ports": 1}, Labels: map[string]string{"group": "web"},
		Devices: place.DeviceDemand{Count: 1, Share: 600}, Current: "n-1", CurrentDevices: []int{1},
		Selector: place.Selector{{Key: "ssd"}, {Key: "zone", Values: []string{"a"}}},
	}, p.Tasks[1])
	assert.Equal(t, place.Node{
		Name: "n-0", Capacity: map[string]int64{"ports": 4}, Labels: map[string]string{"zone": "a", "ssd": ""},
		Devices: make([]place.Device, 2), Cost: new(0.0),
	}, p.Nodes[0])
	assert.True(t, p.Nodes[2].Drain)
	assert.Equal(t, []place.Rule{
		{Name: "web apart", Kind: place.Apart, Tasks: place.Match("group", "web")},
		{Name: "web spread by zone", Kind: place.Spread, Tasks: place.Match("group", "web"), Key: "zone"},
	}, p.Rules)
}

func TestRoundingNeverOverfillsANode(t *testing.T) {
	options := Options{Cluster: Cluster{Capacity: amounts(t, "cpu=1.00000009")}}
	p, _, err := Place(tasksFile("name,cpu\na,0.33333334\nb,0.07\n"), options)
	require.NoError(t, err)
	const name = "cpu (millionths)"
	assert.Len(t, p.Nodes, 2)
	assert.Equal(t, []int64{333_334, 70_000, 1_000_000},
		[]int64{p.Tasks[0].Demand[name], p.Tasks[1].Demand[name], p.Nodes[0].Capacity[name]})
}

func TestFaultsNameTheirLineAndTheirFix(t *testing.T) {
	const header = "title\n\ntask,duration,after\n"
	sized := Options{Cluster: Cluster{Count: 1, Capacity: amounts(t, "memory=32,gpu=2")}}
	nineOClock := Options{Start: time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC)}
	for _, c := range []struct {
		planner planner
		text    string
		options Options
		want    string
	}{
		{forWorkflow, header + "a,1\nb,2\na,3\n", Options{}, `tasks.csv: line 6: "a" is also on line 4`},
		{forWorkflow, header + "a,1\nb,2,c\n", Options{}, `line 5: after has "c", which is no task's name`},
		{forWorkflow, header + "a,1\nb,2,A\n", Options{}, `write "a"`},
		{forWorkflow, header + "x,1,a\na,1,b\nb,2,a\n", Options{}, `cycle: "a" (line 5) after "b" (line 6) after "a"`},
		{forWorkflow, header + "a,1,a\n", Options{}, `line 4: tasks wait for each other in a cycle`},
		{forWorkflow, header + "a,1:30\n", Options{}, `line 4: duration is "1:30", which may be hours or minutes`},
		{forWorkflow, header + "a,\"1,234\"\n", Options{}, `line 4: duration is "1,234"`},
		{forWorkflow, header + "a,-1\n", Options{}, `line 4: duration is "-1", want at least 0`},
		{forWorkflow, header + "a\n", Options{}, `line 4: duration is "", want a duration`},
		{forWorkflow, header + "a,1\nb,1\nc,1,a,b\n", Options{}, `line 6 has 4 cells, but the header has 3`},
		{forWorkflow, header + "a,1,\"\nb,1\n", Options{}, `line 4 has a quote`},
		{forWorkflow, header + "caf\xe9,1\n", Options{}, `line 4 is not UTF-8`},
		{forWorkflow, header, Options{}, `there are no tasks`},
		{forWorkflow, "id,task,time,after\n1,2,5\n2,1,5\n3,c,5,1\n", Options{}, `the name of one task and the id of another`},
		{forWorkflow, "task,time,duration\na,1,2\n", Options{}, `"time" and "duration" mean the same`},
		{forWorkflow, "task,duration (sprints)\na,1\n", Options{}, `unknown unit`},
		{forWorkflow, "task,after,guess\na,,5\n", Options{}, `no column is headed "duration"`},
		{forWorkflow, "task,time,due\na,1,2027-03-01\n", Options{}, `say when the plan starts`},
		{forWorkflow, "task,time,due date\na,1,46451\n", Options{}, `number for a date`},
		{forWorkflow, "task,time (min),due\na,1,17:00\n", Options{}, `may be hours or minutes`},
		{forWorkflow, "task,time,due\na,1,17:00:00\n", nineOClock, `may be a time of day`},
		{forWorkflow, "task,time,weight\na,1,2\n", Options{}, `needs a column "due"`},
		{forWorkflow, "task,time,due,weight\na,1,2,0\n", Options{}, `want a number above 0`},
		{forWorkflow, "task,time,priority\na,1,2\n", Options{}, `use metasched solve or place`},
		{forWorkflow, "task,time,demand:licence\na,1,2\n", Options{}, `line 2: the task demands licence, which no node has`},
		{forWorkflow, "task,time,node\na,1,x\n", Options{}, `line 2: it names the node "x"`},
		{forSolve, "task,time,node\na,1,x\n", twoNodes, `line 2: there is no node "x"`},
		{forSolve, "task,time,after\na,1\nb,1,a\n", twoNodes, `solve cannot honour the column "after": use metasched workflow`},
		{forSolve, "task,time,due\na,1,2\n", twoNodes, `the column "due": use metasched workflow`},
		{forSolve, "task,time\na,1\n", Options{}, `needs -nodes`},
		{forSolve, "task,time\na,1\n", onNodes("name,speed\nx,0\n"), `nodes.csv: line 2: speed is "0"`},
		{forSolve, "task,time\na,1\n", onNodes("name,count\nx,2\nx-1,1\n"), `nodes.csv: line 3: "x-1" is also on line 2`},
		{forSolve, "task,time\na,1\n", onNodes("name,count\nx,60000\ny,60000\n"), `over 100000 nodes`},
		{forSolve, "task,time,count\na,1,900000\nb,1,900000\n", twoNodes, `line 3: the list has over 1000000 tasks`},
		{forPlace, "name,memory,due\na,1,2\n", sized, `place cannot honour the column "due"`},
		{forPlace, "name,memory\na,1GB\n", sized, `-flag: memory has no unit, but it is in bytes in tasks.csv: line 2`},
		{forPlace, "name,memory\na,n/a\n", sized, `line 2: memory is "n/a"`},
		{forPlace, "name,memory\na,1\nSource: our wiki\n", sized, `line 3: name is "Source: our wiki", and the row has nothing`},
		{forPlace, "name,gpu\na,1.5\n", sized, `line 2: gpu is 1.5`},
		{forPlace, "name,memory,labels\na,1,app=web\n", sized, `the label "app", which no node has`},
		{forPlace, "name,memory,apart\na,1,yes\n", sized, `need a column "replicas" or "group"`},
		{forPlace, "name,replicas,apart\na,2,rack\n", sized, `line 2: apart is "rack"`},
	} {
		var err error
		switch c.planner {
		case forSolve:
			_, _, err = Schedule(tasksFile(c.text), c.options)
		case forWorkflow:
			_, _, err = Workflow(tasksFile(c.text), c.options)
		case forPlace:
			_, _, err = Place(tasksFile(c.text), c.options)
		}
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAListIsToldFromATableOfTimes(t *testing.T) {
	for text, isList := range map[string]bool{
		"task,duration,priority\na,1,2\n":            true,
		"scene,a,b,after\nx,1,2,\n":                  true,
		"task,cpu,memory\na,1,2\n":                   true,
		"duration\n5\n7\n":                           true,
		"task,cpu,gpu\na,1,2\n":                      false,
		"machine,x,y\na,1,2\n":                       false,
		"scene,a,b\nrelease,1,2\ntime,3,4\n":         false,
		"Time\nscene,a,b\nx,1,2\n":                   false,
		"Minutes\nscene\ta\tb\nx\t1\t2\n":            false,
		"Task time for each machine\n1 2 3\n4 5 6\n": false,
		"2 2\n1\n2\n3\n4\n":                          false,
	} {
		assert.Equal(t, isList, HeadingOf(text, 0).IsTaskList(), text)
	}
}

// chain returns a list in which each task waits for the next.
func chain(tasks int) File {
	var text strings.Builder
	text.WriteString("task,duration,after\n")
	for i := range tasks - 1 {
		fmt.Fprintf(&text, "t%d,1.5,t%d\n", i, i+1)
	}
	fmt.Fprintf(&text, "t%d,1.5,\n", tasks-1)
	return tasksFile(text.String())
}

func TestALongChain(t *testing.T) {
	const tasks = 100_000
	p, _, err := Workflow(chain(tasks), Options{})
	require.NoError(t, err)
	require.Len(t, p.Tasks, tasks)
	assert.Equal(t, after("t99999"), p.Tasks[tasks-2].After)
}

func TestTooManyRowsAreRefused(t *testing.T) {
	_, _, err := Workflow(tasksFile("duration\n"+strings.Repeat("1\n", sheet.MaxRows+1)), Options{})
	assert.ErrorContains(t, err, "over 1000000 rows")
}

func BenchmarkReadChain(b *testing.B) {
	file := chain(100_000)
	for b.Loop() {
		_, _, err := Workflow(file, Options{})
		require.NoError(b, err)
	}
}

func FuzzLists(f *testing.F) {
	f.Add("id,task,duration (h),after,due,cpu\n1,a,\"1,5\",,2027-03-01,2\n2,b,1:30,1,5m,\nTotal,,3\n")
	f.Add("name;replicas;gpu;current;apart;labels\na;2;0,5;n;yes;zone=a\n")
	f.Fuzz(func(t *testing.T, text string) {
		options := onNodes("name,cpu,gpu,zone\nn,4,1,a\n")
		if p, _, err := Workflow(tasksFile(text), options); err == nil {
			assert.NotEmpty(t, p.Tasks)
		}
		if p, _, err := Place(tasksFile(text), options); err == nil {
			assert.NotEmpty(t, p.Tasks)
		}
	})
}
