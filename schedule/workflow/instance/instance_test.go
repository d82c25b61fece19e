package instance

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

const s = time.Second

// modesFile is named from the folder testdata, which holds only the files that other packages measure.
const modesFile = "../../testdata/modes.mm"

func after(names ...string) (parents []workflow.Dependency) {
	for _, name := range names {
		parents = append(parents, workflow.Dependency{Task: name})
	}
	return parents
}

var samples = map[string]struct {
	read func(io.Reader) (workflow.Problem, error)
	want workflow.Problem
}{
	"shop.jsp": {ReadJobShop, workflow.Problem{
		Nodes: []workflow.Node{{Name: "machine 0"}, {Name: "machine 1"}},
		Tasks: []workflow.Task{
			{Name: "0.0", Kind: "0", Pin: "machine 0", Duration: 3 * s},
			{Name: "0.1", Kind: "0", Pin: "machine 1", Duration: 2 * s, After: after("0.0")},
			{Name: "1.0", Kind: "1", Pin: "machine 1", Duration: 4 * s},
			{Name: "1.1", Kind: "1", Pin: "machine 0", Duration: 2 * s, After: after("1.0")},
		},
	}},
	"flexible.fjs": {ReadFlexibleJobShop, workflow.Problem{
		Nodes: []workflow.Node{{Name: "machine 1"}, {Name: "machine 2"}},
		Tasks: []workflow.Task{
			{Name: "0.0", Kind: "0", Times: []time.Duration{3 * s, 5 * s}},
			{Name: "0.1", Kind: "0", Times: []time.Duration{workflow.Never, 2 * s}, After: after("0.0")},
			{Name: "1.0", Kind: "1", Times: []time.Duration{6 * s, 3 * s}},
		},
	}},
	"project.sm": {ReadPSPLIB, workflow.Problem{Shared: map[string]int64{"R1": 4, "R2": 2}, Tasks: []workflow.Task{
		{Name: "1", Demand: map[string]int64{}},
		{Name: "2", Duration: 3 * s, After: after("1"), Demand: map[string]int64{"R1": 3}},
		{Name: "3", Duration: 2 * s, After: after("1"), Demand: map[string]int64{"R1": 2, "R2": 1}},
		{Name: "4", Duration: 4 * s, After: after("2"), Demand: map[string]int64{"R2": 1}},
		{Name: "5", After: after("3", "4"), Demand: map[string]int64{}},
	}}},
	modesFile: {ReadPSPLIB, workflow.Problem{
		Shared:  map[string]int64{"R1": 4},
		Budgets: map[string]int64{"N1": 5, "N2": 0},
		Tasks: []workflow.Task{
			{Name: "1", Demand: map[string]int64{}},
			{Name: "2", After: after("1"), Modes: []workflow.Mode{
				{Duration: 2 * s, Demand: map[string]int64{"R1": 3, "N1": 6}},
				{Duration: 4 * s, Demand: map[string]int64{"R1": 2, "N1": 3}},
				{Duration: 7 * s, Demand: map[string]int64{"R1": 1, "N2": 1}},
			}},
			{Name: "3", After: after("1"), Modes: []workflow.Mode{
				{Duration: 3 * s, Demand: map[string]int64{"R1": 2, "N1": 2}},
				{Duration: 5 * s, Demand: map[string]int64{"R1": 1}},
			}},
			{Name: "4", After: after("2", "3"), Demand: map[string]int64{}},
		},
	}},
	"fork.json": {ReadWfFormat, workflow.Problem{Tasks: []workflow.Task{
		{Name: "split", Kind: "cut", Duration: 4 * s},
		{Name: "long", Duration: 10*s + s/2, After: []workflow.Dependency{{Task: "split", Bytes: 2500}}},
		{Name: "short", Duration: 3 * s, After: []workflow.Dependency{{Task: "split", Bytes: 1000}}},
	}}},
}

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

func TestFilesReadAsPeopleSaveThem(t *testing.T) {
	for name, c := range samples {
		p, err := ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		assert.Equal(t, c.want, p)

		text := sample(t, name)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		forms := []string{wide, "\uFEFF" + text, strings.TrimSpace(text), strings.ReplaceAll(text, " ", "\t")}
		for _, end := range []string{"\r\n", "\r", "  \n\n"} {
			forms = append(forms, strings.ReplaceAll(text, "\n", end))
		}
		if name != "fork.json" {
			forms = append(forms, "instance one\n+++\n"+text, "# 3 jobs\n"+strings.ReplaceAll(text, "\n", " # 1 2\n"))
		}
		for _, form := range forms {
			p, err := c.read(strings.NewReader(form))
			require.NoError(t, err, "%q", form)
			assert.Equal(t, c.want, p, "%q", form)
		}
	}
}

func TestAnErrorNamesItsCause(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{"shop.jsp", "1 4", "2 4", "line 3: there is a machine 0 on line 2 and a machine 2 on line 3"},
		{"shop.jsp", "1 4", "3 4", `line 3: a machine is "3", want a whole number from 0 to 2`},
		{"shop.jsp", "1 4", "1 4,5", `line 3: a time is "4,5"`},
		{"shop.jsp", "3 1 2", "3 1", "line 2: the line ends after a machine"},
		{"shop.jsp", "2 2", "3 2", "the file ends, want a machine"},
		{"shop.jsp", "2 2", "1 2", "follows the last of the 1 jobs"},
		{"shop.jsp", "2 2", "2 2000000", "the number of machines"},
		{"flexible.fjs", "1 6", "0 6", "want machines from 0 to 1 or from 1 to 2"},
		{"flexible.fjs", "2 1.33\n2", "1000 1\n50001", "steps times machines is over"},
		{"project.sm", ":  0   N", ":  1   N", "want a demand for each of the 3 resources"},
		{"project.sm", "2        1          1", "2        0          1", "line 13: the number of modes"},
		{modesFile, "2     4", "3     4", `line 20: the mode is "3"`},
		{modesFile, "0   D", "1   D", "doubly constrained"},
		{modesFile, "         3     7       1    0    1\n", "", "line 21: there are 4 amounts"},
		{"project.sm", "4    2\n", "4\n", "want a capacity for each of the 2 resources"},
		{"project.sm", "REQUESTS", "WISHES", "REQUESTS/DURATIONS"},
		{"fork.json", `"parents": ["split"]`, `"parents": ["spilt"]`, `task "long" has the parent "spilt"`},
		{"fork.json", `"long", "short"]`, `"longer"]`, `the child "longer"`},
		{"fork.json", `"id": "long"`, `"id": "short"`, "want one of its own"},
		{"fork.json", "10.5", "-1", `task "long" has no runtimeInSeconds`},
		{"fork.json", `"id": "b"`, `"id": "d"`, `reads "b", want its size`},
		{"fork.json", "specification", "plan", "want WfFormat 1.0 to 1.5"},
		{"fork.json", "10.5", `"10.5"`, "has a JSON string"},
		{"fork.json", `, "sizeInBytes": 500`, "", `reads "b", want its size`},
		{"fork.json", `: 3}`, `: 3}, {"id": "short", "runtimeInSeconds": 5}`, "3 and 5"},
		{"project.sm", "4    2\n", "4    2\n1 1 0\n", "follows the capacities"},
		{"fork.json", `"fork",`, `"fork"`, "at byte"},
	} {
		_, err := samples[c.name].read(strings.NewReader(strings.Replace(sample(t, c.name), c.old, c.new, 1)))
		require.ErrorIs(t, err, metasched.ErrInvalid, c.want)
		assert.ErrorContains(t, err, c.want)
	}
	_, err := ReadFile("missing.SM")
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestALongFileIsRefused(t *testing.T) {
	defer func(usual int64) { maxBytes = usual }(maxBytes)
	maxBytes = 10
	_, err := ReadFile("testdata/shop.jsp")
	assert.ErrorContains(t, err, "over 10 bytes")
}

func TestADamagedFileGivesAProblemOrAnError(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"shop.jsp", "flexible.fjs", "project.sm", modesFile, "fork.json"} {
		text := sample(t, name)
		for range 300 {
			at := rng.IntN(len(text))
			inserted := []string{"", "\n", "0", " 99 ", "-", "NaN"}[rng.IntN(6)]
			damaged := text[:at] + inserted + text[min(at+rng.IntN(1<<rng.IntN(8)), len(text)):]
			p, err := samples[name].read(strings.NewReader(damaged))
			if err == nil {
				_, err = workflow.HEFT(t.Context(), p)
			}
			if err != nil && !errors.Is(err, metasched.ErrInfeasible) {
				require.ErrorIs(t, err, metasched.ErrInvalid, "%q", damaged)
			}
		}
	}
}
