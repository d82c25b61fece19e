package instance

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

const (
	taillardJobShop = `Nb of jobs, Nb of Machines, Time seed, Machine seed, Upper bound, Lower bound
    2    2  1234  5678   6   6
Times
 3 2
 4 2
Machines
 1 2
 2 1
`
	taillardFlowShop = `number of jobs, number of machines, initial seed, upper bound and lower bound :
    3    2  1234   10    9
processing times :
 5 1 3
 7 2 4
`
	flowPairs = "3 2\n0 5 1 7\n0 1 1 2\n0 3 1 4\n"

	orLibrary = `Two shops for a test. Each
instance has a line of description. Written in
2020 for this package.
 +++++++++
 instance Flow3
 +++++++++
 A 3x2 instance (instance 1)
` + flowPairs + ` +++++++++
 instance tiny
 +++++++++
 2x2 shop
 2 2
 0 3 1 2
 1 4 0 2
++++ EOF ++++
`
	patterson = "\n 5 2\n 4 2\n\n 0 0 0 2 2\n   3\n 3 3 0 1 4\n 2 2 1 1 5\n 4 0 1 1\n 5\n 0 0 0 0\n"

	tardiness = "1 2 3\n4 5 6 7 8\n2 0 9\n10\n"

	flatWorkflow = `{"schemaVersion": "1.2", "workflow": {"jobs": [
 {"name": "split", "id": "01", "category": "cut", "runtime": 4, "parents": [], "files": [
  {"link": "input", "name": "raw", "size": 9000}, {"link": "output", "name": "a", "size": 2000},
  {"link": "output", "name": "b", "size": 500}, {"link": "output", "name": "c", "size": 1000}]},
 {"name": "long", "id": "02", "runtime": 10.5, "parents": ["split"], "files": [
  {"link": "input", "name": "a", "size": 2000}, {"link": "input", "name": "b", "size": 500}]},
 {"name": "short", "id": "03", "runtime": 3, "parents": ["split"], "files": [
  {"link": "input", "name": "c", "size": 1000}]}]}}`
)

// readText reads a text under a file's name, which may end in a choice.
func readText(t *testing.T, name, text string) (workflow.Problem, error) {
	t.Helper()
	folder := t.TempDir()
	file, _, _ := strings.Cut(name, "#")
	require.NoError(t, os.WriteFile(filepath.Join(folder, file), []byte(text), 0o600))
	return ReadFile(filepath.Join(folder, name))
}

func replace(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

type layout struct {
	name, text string
	want       workflow.Problem
}

func shopLayouts() []layout {
	from0 := samples["shop.jsp"].want
	from1 := workflow.Problem{
		Nodes: []workflow.Node{{Name: "machine 1"}, {Name: "machine 2"}},
		Tasks: []workflow.Task{
			{Name: "0.0", Kind: "0", Pin: "machine 1", Duration: 3 * s},
			{Name: "0.1", Kind: "0", Pin: "machine 2", Duration: 2 * s, After: after("0.0")},
			{Name: "1.0", Kind: "1", Pin: "machine 2", Duration: 4 * s},
			{Name: "1.1", Kind: "1", Pin: "machine 1", Duration: 2 * s, After: after("1.0")},
		},
	}
	flow := workflow.Problem{Nodes: from0.Nodes, Tasks: []workflow.Task{
		{Name: "0.0", Kind: "0", Pin: "machine 0", Duration: 5 * s},
		{Name: "0.1", Kind: "0", Pin: "machine 1", Duration: 7 * s, After: after("0.0")},
		{Name: "1.0", Kind: "1", Pin: "machine 0", Duration: 1 * s},
		{Name: "1.1", Kind: "1", Pin: "machine 1", Duration: 2 * s, After: after("1.0")},
		{Name: "2.0", Kind: "2", Pin: "machine 0", Duration: 3 * s},
		{Name: "2.1", Kind: "2", Pin: "machine 1", Duration: 4 * s, After: after("2.0")},
	}}
	flexible := workflow.Problem{Nodes: from0.Nodes, Tasks: samples["flexible.fjs"].want.Tasks}
	const flexibleJobs = "2 2 0 3 1 5 1 1 2\n1 2 0 6 1 3\n"
	idleMachine := workflow.Problem{
		Nodes: from1.Nodes,
		Tasks: []workflow.Task{{Name: "0.0", Kind: "0", Times: []time.Duration{7 * s, workflow.Never}}},
	}

	return []layout{
		{"a.fjs", "2 2\n" + flexibleJobs, flexible},
		{"a.fjs", "2 2 1.67\n" + flexibleJobs, flexible},
		{"a.txt", "2 2\n" + flexibleJobs, flexible},
		{"a.fjs", "1 2\n1 1 1 7\n", idleMachine},
		{"a.jsp", "2 2\n1 3 2 2\n2 4 1 2\n", from1},
		{"a.jsp", taillardJobShop, from1},
		{"a.txt", taillardJobShop, from1},
		{"a.txt#one", "instance one\n" + taillardJobShop, from1},
		{"a.txt#2", taillardFlowShop + taillardJobShop + taillardFlowShop, from1},
		{"a.txt#3", taillardFlowShop + taillardJobShop + taillardFlowShop, flow},
		{"a.fsp", taillardFlowShop, flow},
		{"a.fsp", "3 2\n5 1 3\n7 2 4\n", flow},
		{"a.fsp", flowPairs, flow},
		{"a.TXT", flowPairs, flow},
		{"a.txt#flow3", orLibrary, flow},
		{"a.txt#1", orLibrary, flow},
		{"a.txt#tiny", orLibrary, from0},
		{"a.jsp#2", orLibrary, from0},
	}
}

func otherLayouts() []layout {
	fork := samples["fork.json"].want
	version13 := replace(flatWorkflow, "jobs", "tasks", `"category": "cut"`, `"command": {"program": "cut"}`)
	version14 := replace(version13, "runtime", "runtimeInSeconds", "size", "sizeInBytes")
	byID := workflow.Problem{Tasks: []workflow.Task{
		{Name: "01", Kind: "cut", Duration: 4 * s},
		{Name: "02", Duration: 10*s + s/2, After: []workflow.Dependency{{Task: "01", Bytes: 2500}}},
		{Name: "03", Duration: 3 * s, After: []workflow.Dependency{{Task: "01", Bytes: 1000}}},
	}}
	late := workflow.Problem{
		Nodes:     []workflow.Node{{Name: "machine 0"}},
		Objective: workflow.Objective{Makespan: new(0.0)},
		Tasks: []workflow.Task{
			{Name: "1", Duration: 7 * s, DueWeight: 2, Due: new(9 * s)},
			{Name: "2", Duration: 8 * s},
		},
	}

	return []layout{
		{"a.rcp", patterson, samples["project.sm"].want},
		{"a.rcp#1", patterson + "\x1a", samples["project.sm"].want},
		{"wt2.txt#2", tardiness, late},
		{"a.json", flatWorkflow, fork},
		{"a.json", version13, fork},
		{"a.json", version14, fork},
		{"a.json", replace(version14, `["split"]`, `["01"]`), fork},
		{"a.json", replace(version14, `["split"]`, `["split_01"]`), fork},
		{"a.json", replace(version14, `"parents": ["split"],`, ""), fork},
		{"a.json", replace(version14, "short", "long"), byID},
	}
}

func TestEveryLayoutGivesItsProblem(t *testing.T) {
	for _, c := range append(shopLayouts(), otherLayouts()...) {
		for _, end := range []string{"\n", "\r\n", "\r", " \n\n"} {
			p, err := readText(t, c.name, strings.ReplaceAll(c.text, "\n", end))
			require.NoError(t, err, "%s: %s", c.name, c.text)
			assert.Equal(t, c.want, p, "%s: %s", c.name, c.text)
		}
	}
}

func TestADoubtfulFileIsRefused(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.txt", orLibrary, "2 problems, want its path to end in a number from #1 to #2 or a name: #Flow3, #tiny"},
		{"a.txt#3", orLibrary, `no problem "3"`},
		{"a.txt#0", orLibrary, `no problem "0"`},
		{"a.txt#tiny", replace(orLibrary, "Flow3", "tiny"), "several problems are named"},
		{"a.txt#tiny", replace(orLibrary, "1 4 0 2", "1 4 0 x"), `line 18: a time is "x"`},
		{"a.txt", taillardJobShop + taillardJobShop, "a number from #1 to #2"},
		{"a.txt", replace(taillardJobShop, " 4 2\n", " 4\n"), "line 5: the row has 1 numbers, want 2"},
		{"a.txt", replace(taillardJobShop, "Machines\n", ""), `want "Machines"`},
		{"a.txt", "2 2 0 0 0 0\nprocessing times :\n1 2\n3 4\nmachines :\n1 2\n2 1\n", "open shop"},
		{"a.txt", "2 4\n1 3 1 2\n2 4 3 2\n", "do not visit each machine once"},
		{"a.fsp", "3 2\n5 7\n1 2\n3 4\n", "want 3: a time for each job"},
		{"a.rcp#2", patterson, `no problem "2", want #1`},
		{"a.rcp", replace(patterson, " 5 2\n", " 5 2 1\n"), "follows the numbers of jobs and resources"},
		{"a.rcp", replace(patterson, "0 1 4", "0 2 4"), "follows the job's successors"},
		{"a.rcp", replace(patterson, "0 1 4", "0 1 6"), `a successor is "6"`},
		{"a.rcp", patterson + "1 0 0 0\n", "follows the last of the 5 jobs"},
		{"wt2.txt", tardiness, "a number from #1 to #2"},
		{"wt3.txt", tardiness, "12 numbers, want 9 for each problem"},
		{"wt1.txt", "1 2 3\nx\n4 5 6\n", "follows the text on line 2"},
		{"a.json", replace(flatWorkflow, `"03"`, `"split"`), "fits several tasks"},
		{"a.json", replace(flatWorkflow, "short", "long", "03", "02"), "want one of its own"},
		{"a.json", replace(flatWorkflow, `"runtime": 3,`, ""), `task "short" has no runtime`},
		{"a.json", replace(flatWorkflow, "output", "out"), `want "input" or "output"`},
		{"a.txt", " \n", "the file is empty"},
		{"a.dat", flowPairs, "want a name that ends in"},
	} {
		_, err := readText(t, c.name, c.text)
		require.ErrorIs(t, err, metasched.ErrInvalid, c.want)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAFileWithAHashInItsNameOpens(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{"a.txt": flowPairs, "a.txt#2.jsp": "1 1\n0 9\n", "b#1.txt": orLibrary} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	for name, tasks := range map[string]int{"a.txt#2.jsp": 1, "b#1.txt#tiny": 4} {
		p, err := ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		assert.Len(t, p.Tasks, tasks)
	}
	_, err := ReadFile(filepath.Join(folder, "c.txt#1"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestAChildReadsAFileOnlyFromItsParents(t *testing.T) {
	p, err := readText(t, "a.json", `{"workflow": {"tasks": [
		{"name": "a", "runtime": 1, "files": [{"link": "output", "name": "log", "size": 1}]},
		{"name": "b", "runtime": 1, "files": [{"link": "output", "name": "log", "size": 20}]},
		{"name": "c", "runtime": 1, "parents": ["b"], "files": [{"link": "input", "name": "log"}]}]}}`)
	require.NoError(t, err)
	assert.Equal(t, []workflow.Dependency{{Task: "b", Bytes: 20}}, p.Tasks[2].After)
}

func TestALargeClaimIsRefusedInLittleMemory(t *testing.T) {
	const psplib = "jobs: 1000000\n- renewable: 1\n- nonrenewable: 0\n"
	for _, c := range []struct {
		name, text, want string
		megabytes        uint64 // allocated in all, of which only a part is held at once
	}{
		{"a.jsp", "1000000 100000\n0 1\n", "the file ends", 1},
		{"a.jsp", "1 1\n" + strings.Repeat("0 1 ", maxTasks+1), "over 1000000 steps", 400},
		{"a.fsp", "1000 1000\n1\n", "the row has 1 numbers", 1},
		{"a.fsp", "1000000 100000\n", "over 1000000 steps", 1},
		{"a.fjs", "1 100000\n201 1 1 1\n", "steps times machines", 1},
		{"a.rcp", "1000000 1\n1\n", "too soon for 1000000 jobs", 1},
		{"a.rcp", "1000000 6\n", "modes times resources", 1},
		{"a.sm", psplib, "too soon for 1000000 jobs", 1},
		{"a.mm", replace(psplib, "1000000", "2") + "PRECEDENCE RELATIONS\n1 1000000 0\n", "over 1000000 modes", 1},
		{"wt999999.txt", "1 2 3\n", "the file has 3 numbers", 1},
		{"a.json", `{"workflow": {"jobs": [` + strings.Repeat("{},", maxTasks) + "{}]}}", "over 1000000 tasks", 50},
		{"a.json", `{"workflow": {"jobs": [{"files": [` + strings.Repeat("{},", 100_000) + "{}]}]}}", `file "{}"`, 5},
		{"a.json", strings.Repeat(",", maxJSONValues), "over 10000000 values", 100},
	} {
		var start, end runtime.MemStats
		runtime.ReadMemStats(&start)
		_, err := readText(t, c.name, c.text)
		runtime.ReadMemStats(&end)
		assert.ErrorContains(t, err, c.want)
		assert.Less(t, end.TotalAlloc-start.TotalAlloc, c.megabytes<<20, c.want)
	}
}

func TestADamagedLayoutNeverPanics(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, c := range append(shopLayouts(), otherLayouts()...) {
		name, choice, _ := strings.Cut(c.name, "#")
		parse, _ := parserFor(name)
		for range 300 {
			at := rng.IntN(len(c.text))
			inserted := []string{"", "\n", "0", " 99 ", "-", "\ninstance x\n"}[rng.IntN(6)]
			damaged := c.text[:at] + inserted + c.text[min(at+rng.IntN(1<<rng.IntN(6)), len(c.text)):]
			assert.NotPanics(t, func() { _, _ = parse([]byte(damaged), choice) }, "%q", damaged)
		}
	}
}

func TestTaillardsTablesNeedNoHeadings(t *testing.T) {
	want, err := ReadJobShop(strings.NewReader("2 2\n1 3 2 2\n2 4 1 1\n"))
	require.NoError(t, err)
	got, err := ReadJobShop(strings.NewReader("2 2\n3 2\n4 1\n1 2\n2 1\n"))
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
