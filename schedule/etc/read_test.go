package etc_test

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/etc"
)

type (
	options = etc.ReadOptions
	rows    = [][]float64
)

var (
	inf = math.Inf(1)

	times     = rows{{1200.5, 2}, {inf, 0.25}, {5, 6}}
	unnamed   = etc.Matrix{Times: times}
	named     = etc.Matrix{Times: times, Tasks: []string{"x", "y", "z"}, Nodes: []string{"a", "b"}}
	nodesOnly = etc.Matrix{Times: times, Nodes: named.Nodes}
	tasksOnly = etc.Matrix{Times: times, Tasks: named.Tasks}
)

const (
	list = "1200.5\n2\ninf\n0.25\n5\n6\n"
	body = "x,1200.5,2\ny,,0.25\nz,5,6\n"
)

var readable = map[string]struct {
	text    string
	options options
	want    etc.Matrix
}{
	"sized list":              {"3 2\n" + list, options{}, unnamed},
	"third number":            {"3 2 0\n" + list, options{Nodes: 2}, unnamed},
	"size with a tab":         {"3\t2\n" + list, options{}, unnamed},
	"size under a title":      {"Run times, in s\n3 2\n" + list, options{}, unnamed},
	"sized, commas":           {"3 2\n1200,5\n2\n-\n0,25\n5\n6", options{}, unnamed},
	"bare list":               {list, options{Nodes: 2}, unnamed},
	"bare list, commas":       {"1200,5\n2\n-\n0,25\n5\n6", options{Nodes: 2, Decimal: ','}, unnamed},
	"bare list, grouped":      {"1,200.5\n2\n-\n0.25\n5\n6", options{Nodes: 2, Decimal: '.'}, unnamed},
	"pairs":                   {"3\t2\t1\n2\n\t0\t1200.5\t1\t2\n\t0\tinf\t1\t0.25\n\t0\t5\t1\t6\n", options{}, unnamed},
	"padded pairs":            {"3\t2\t1\t\n2\t\t\t\n0\t1200,5\t1\t2\n0\t-\t1\t0,25\n0\t5\t1\t6\n", options{}, unnamed},
	"list like pairs":         {"1 2 1\n2\n0\n", options{}, etc.Matrix{Times: rows{{2, 0}}}},
	"table":                   {"task,a,b\n" + body, options{Nodes: 2}, named},
	"empty corner":            {",a,b\n" + body, options{}, named},
	"any corner":              {"Aufgabe,a,b\n" + body, options{}, named},
	"task names":              {body, options{}, tasksOnly},
	"node names":              {"a,b\n1200.5,2\n-,0.25\n5,6\n", options{}, nodesOnly},
	"no names":                {"1200.5,2\nINF,.25\n5,6e0\n", options{}, unnamed},
	"semicolons":              {"sep=;\ntask;a;b\nx;1.200,5;2\ny;-;0,25\nz;5;6\n", options{}, named},
	"semicolons, points":      {"1200.5;2\n;0.25\n5;6\n", options{}, unnamed},
	"tabs":                    {"\ta\tb\nx\t1 200,5\t2\ny\t\t0,25\nz\t5\t6\n", options{}, named},
	"bars":                    {"1200.5|2\n|0.25\n5|6\n", options{}, unnamed},
	"spaces":                  {"task a  b\n x 1200.5\t2 \ny - 0.25\nz 5 6\n", options{Separator: ' '}, named},
	"spaces, detected":        {"1200.5  2 \n     - 0.25 \n     5 6 \n", options{}, unnamed},
	"spaces, names":           {"task a b\nx 1200.5 2\ny - 0.25\nz 5 6\n", options{}, named},
	"spaces, no corner":       {"a b\nx 1200.5 2\ny - 0.25\nz 5 6\n", options{}, named},
	"spaces, commas":          {"1200,5 2\n- 0,25\n5 6\n", options{}, unnamed},
	"spaces, comment":         {"# 3 tasks on 2 nodes\n1200.5 2\n- 0.25\n5 6\n", options{}, unnamed},
	"spaces, like a size":     {"4 7\n5 6\n", options{}, etc.Matrix{Times: rows{{4, 7}, {5, 6}}}},
	"spaces, a bar":           {"x 1200.5 2 ok\ny - 0.25 a|2\nz 5 6 ok\n", options{}, tasksOnly},
	"sized, spaced":           {"1 2\n1 200\n3 050\n", options{}, etc.Matrix{Times: rows{{1200, 3050}}}},
	"commas, spaced":          {"big one,b\n1 200,27\n", options{}, etc.Matrix{Times: rows{{1200, 27}}, Nodes: []string{"big one", "b"}}},
	"spaces by Decimal":       {"1 200,5\n3 400,5\n", options{Decimal: ','}, etc.Matrix{Times: rows{{1, 200.5}, {3, 400.5}}}},
	"spaces, title":           {"Times of the last run\n\n1200.5 2\n- 0.25\n5 6\n", options{}, unnamed},
	"transposed, tasks below": {"a,1200.5,,5\nb,2,0.25,6\ntask,x,y,z\n", options{Transpose: true}, named},
	"notes last":              {"step,a,b,state\nx,1200.5,2,done\ny,,0.25,\nz,5,6,to do\n", options{}, named},
	"notes between":           {"step,a,day,b\nx,1200.5,2024-03-01,2\ny,,2024-03-02,0.25\nz,5,,6\n", options{}, named},
	"notes first":             {"state,step,a,b\nok,x,1200.5,2\nok,y,,0.25\nlate,z,5,6\n", options{}, named},
	"notes left off":          {"task,a,b,state\nx,1200.5,2\ny,,0.25,done\nz,5,6\n", options{}, named},
	"notes, no header":        {"x,1200.5,2,ok\ny,,0.25,ok\nz,5,6,late\n", options{}, tasksOnly},
	"notes with numbers":      {"task,a,b,Notes\nx,1200.5,2,7\ny,,0.25,-\nz,5,6,late\n", options{}, named},
	"notes with commas":       {"x;1200,5;2;see 4, 5\ny;;0,25;see 4, 5\nz;5;6;ok\n", options{}, tasksOnly},
	"names last":              {"a,b,step\n1200.5,2,x\n,0.25,y\n5,6,z\n", options{}, named},
	"transposed":              {"1200.5,-,5\n2,0.25,6\n", options{Transpose: true, Nodes: 2}, unnamed},
	"transposed, names":       {"machine;x;y;z;state\na;1200,5;;5;up\nb;2;0,25;6;up\n", options{Transpose: true}, named},
	"transposed, nodes":       {"a 1200.5 - 5\nb 2 0.25 6\n", options{Transpose: true, NodeNames: new(true)}, nodesOnly},
	"transposed, notes":       {",x,y,z\na,1200.5,,5\nb,2,0.25,6\nstate,ok,ok,late\n", options{Transpose: true}, named},
	"transposed list":         {"1200.5\n-\n5\n2\n0.25\n6\n", options{Transpose: true, Nodes: 2}, unnamed},
	"counting on":             {"build,1,2\ntest,3,4\n", options{}, etc.Matrix{Times: rows{{1, 2}, {3, 4}}, Tasks: []string{"build", "test"}}},
	"counting by chance":      {"t1,1,2\nt2,9,4\n", options{}, etc.Matrix{Times: rows{{1, 2}, {9, 4}}, Tasks: []string{"t1", "t2"}}},
	"slashes in names":        {"job/a,8,2\njob/b,9,4\n", options{}, etc.Matrix{Times: rows{{8, 2}, {9, 4}}, Tasks: []string{"job/a", "job/b"}}},
	"bars in names": {
		"x|2,87,82\ny|2,63,58\n", options{},
		etc.Matrix{Times: rows{{87, 82}, {63, 58}}, Tasks: []string{"x|2", "y|2"}},
	},
	"corner for both axes": {
		"Job \\ Server,101,205\n7,3,4\n", options{},
		etc.Matrix{Times: rows{{3, 4}}, Tasks: []string{"7"}, Nodes: []string{"101", "205"}},
	},
	"numbered under a title": {
		"Times in seconds\nTask/VM 1 2\nx 30 40\n", options{},
		etc.Matrix{Times: rows{{30, 40}}, Tasks: []string{"x"}, Nodes: []string{"1", "2"}},
	},
	"numbered, transposed": {
		"VM,1,2\n1,30,40\n", options{Transpose: true},
		etc.Matrix{Times: rows{{30}, {40}}, Tasks: []string{"1", "2"}, Nodes: []string{"1"}},
	},
	"quotes":              {`"task", "a", "b"` + "\nx,\"1,200.5\",2\ny,\"\",0.25\nz, 5 ,6\n", options{}, named},
	"titles":              {"The \"best\" times\nin s, by us, here, now\ntask,a,b\n" + body, options{}, named},
	"padded titles":       {"Times,,\nYear,2024,\n,,\ntask,a,b\n" + body + ",,\n", options{}, named},
	"title with a number": {"March 3, 2024\n,a,b\n" + body, options{}, named},
	"title, no header":    {"Times\n" + body, options{}, tasksOnly},
	"margins":             {",a,b,\n,1200.5,2,\n,,0.25,\n,5,6,\n", options{}, nodesOnly},
	"margin by Nodes":     {"1200.5,2,\n,0.25,\n5,6,\n", options{Nodes: 2}, unnamed},
	"no margin by Nodes":  {"1,2,\n", options{Nodes: 3}, etc.Matrix{Times: rows{{1, 2, inf}}}},
	"small whole numbers": {"1,2\n3,4\n", options{}, etc.Matrix{Times: rows{{1, 2}, {3, 4}}}},
	"commas by Decimal":   {"100,200\n", options{Nodes: 2, Decimal: '.'}, etc.Matrix{Times: rows{{100, 200}}}},
	"tabs like a size":    {"2\t1\n5\t\n6\t7\n", options{}, etc.Matrix{Times: rows{{2, 1}, {5, inf}, {6, 7}}}},
	"usual comma":         {"1,234;2\n", options{}, etc.Matrix{Times: rows{{1.234, 2}}}},
	"thousands by option": {"1.234;2\n", options{Decimal: ','}, etc.Matrix{Times: rows{{1234, 2}}}},
	"thousands by a peer": {"1.234;2,5\n", options{}, etc.Matrix{Times: rows{{1234, 2.5}}}},
	"one named column":    {"a\n1\n2\n", options{NodeNames: new(true)}, etc.Matrix{Times: rows{{1}, {2}}, Nodes: []string{"a"}}},
	"numbers as names": {
		"Task ID,1,2\n7,3,4\n", options{},
		etc.Matrix{Times: rows{{3, 4}}, Tasks: []string{"7"}, Nodes: []string{"1", "2"}},
	},
	"numbers as names by option": {
		",0,1\n0,3,4\n", options{NodeNames: new(true)},
		etc.Matrix{Times: rows{{3, 4}}, Tasks: []string{"0"}, Nodes: []string{"0", "1"}},
	},
	"counts as times by option": {
		"0,1,2\n1,0,1\n2,1,0\n", options{NodeNames: new(false), TaskNames: new(false)},
		etc.Matrix{Times: rows{{0, 1, 2}, {1, 0, 1}, {2, 1, 0}}},
	},
	"odd tasks by option": {
		"idle,,\nTotal,1,2\n", options{TaskNames: new(true)},
		etc.Matrix{Times: rows{{inf, inf}, {1, 2}}, Tasks: []string{"idle", "Total"}},
	},
}

func TestReadFormsHoweverSaved(t *testing.T) {
	savings := map[string]func(string) string{
		"clean":       func(s string) string { return s },
		"CRLF":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":          func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":         func(s string) string { return "\ufeff" + s },
		"blank lines": func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", "\n \n") },
		"no last end": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"UTF-16": func(s string) string {
			s, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			require.NoError(t, err)
			return s
		},
	}
	for name, test := range readable {
		t.Run(name, func(t *testing.T) {
			for saving, save := range savings {
				got, err := etc.Read(strings.NewReader(save(test.text)), test.options)
				require.NoError(t, err, saving)
				assert.Equal(t, test.want, got, saving)
			}
		})
	}
}

var refused = []struct {
	text    string
	options options
	kind    error
	message string
}{
	{" \n", options{}, etc.ErrFormat, "line 1: the file is empty"},
	{"task,a,b\n", options{}, etc.ErrFormat, "line 1: the file ends before any time"},
	{"PK\x03\x04\x00", options{}, etc.ErrFormat, "line 1: the file is not text"},
	{"0 2\n", options{}, etc.ErrFormat, "line 1: the size is \"0 2\""},
	{"2 2\n1\n2\n\n3\n", options{}, etc.ErrFormat, "line 5: the file ends after 3 times"},
	{"1 2\n1\n2\n3\n", options{}, etc.ErrFormat, `line 4: "3" follows the last time`},
	{"1 2\n1\n2\n", options{Nodes: 3}, etc.ErrFormat, "line 1: the file has 2 nodes, but Nodes is 3"},
	{"1 1\n-1\n", options{}, etc.ErrFormat, `line 2: "-1" is negative`},
	{"1 1\nNaN\n", options{}, etc.ErrFormat, `line 2: "NaN" is not a time`},
	{"1 1\n0x10\n", options{}, etc.ErrFormat, `line 2: "0x10" is not a time`},
	{"1 1\n1e999\n", options{}, etc.ErrFormat, `line 2: "1e999" is too large`},
	{"1\n2\n3\n", options{Nodes: 2}, etc.ErrFormat, "line 3: the last task has 1 of 2 times"},
	{"1.5 2\n3\n4\n", options{}, etc.ErrFormat, "line 1: \"1.5 2\" is not one time: set Separator"},
	{"2 2 1\n2\n0 1 1 2\n", options{}, etc.ErrFormat, "line 3: the file ends after 2 times"},
	{"2 2 1\n2\n0 1 1 2\n0 3 1", options{}, etc.ErrFormat, `line 4: "0 3 1" is not 2 pairs`},
	{"1 2 1\n2\n0 1 2 2\n", options{}, etc.ErrFormat, `line 3: a pair starts with "2", want node 1`},
	{"task,a,b\nx,1,2\ny,3", options{}, etc.ErrFormat, "line 3: the row ends at cell 2"},
	{"x,1\ny,3,4\n", options{}, etc.ErrFormat, "line 2: the row ends at cell 3"},
	{"task,a,b\nx,1,2\n", options{Nodes: 3}, etc.ErrFormat, "line 1: the file has 2 nodes"},
	{"task,a,b\nx,soon,late\ny,1,2\n", options{}, etc.ErrFormat, `line 2: "soon" is not a time`},
	{"x,n/a,#REF!\ny,1,2\n", options{}, etc.ErrFormat, `line 1: "n/a" is not a time`},
	{"-1,2.5\n", options{}, etc.ErrFormat, `line 1: "-1" is negative`},
	{"1,5;2\n3;4.5\n", options{}, etc.ErrFormat, `line 2: "4.5" does not fit the file's decimal mark`},
	{"task,a,a\nx,1,2\n", options{}, etc.ErrFormat, `line 1: two nodes are named "a"`},
	{"task,,b\nx,1,2\n", options{}, etc.ErrFormat, "line 1: node 1 of 2 has no name"},
	{"task,a\nx,1\n,2\n", options{}, etc.ErrFormat, "line 3: the task has no name"},
	{"task,a\ncaf\xe9,1\n", options{}, etc.ErrFormat, "line 2: the name \"caf\\xe9\" is not printable UTF-8"},
	{"w,0,0\n\"x,1,2\n\"y\",3,4\n", options{}, etc.ErrFormat, "line 2: the quote before"},
	{"task,a,b\nx,1,2\ny,3,4O\n", options{}, etc.ErrFormat, `line 3: "4O" is not a time`},
	{"task,a,b\nx,1,-\ny,3,never\n", options{}, etc.ErrFormat, `cannot run (column 3, "b")`},
	{"x,5,12 min\ny,3,9 min\n", options{}, etc.ErrFormat, "cannot run (column 3)"},
	{"6,8\n4,6\n7,oops\n", options{Transpose: true}, etc.ErrFormat, `line 3: "oops" is not a time`},
	{"step,a,b\n,-,-\nx,1,2\n", options{}, etc.ErrFormat, "line 2: the task has no name"},
	{"5.5 2 3\n4 7\n", options{}, etc.ErrFormat, "line 2: the row ends at cell 2"},
	{"1 2\n3\n4\n", options{Transpose: true}, etc.ErrFormat, "but Transpose is set"},
	{"1\n2\n3\n", options{Nodes: 2, Transpose: true}, etc.ErrFormat, "line 3: 3 times do not divide among 2 nodes"},
	{"a,5,6\na,7,8\n", options{Transpose: true}, etc.ErrFormat, `two nodes are named "a"`},

	{"Times\n1\n2\n", options{}, etc.ErrAmbiguous, "line 2: a list of 2 times"},
	{"1,5\n2,5\n", options{Nodes: 2}, etc.ErrAmbiguous, `line 1: "1,5" may be one time or several`},
	{"1,5\n2,05\n", options{}, etc.ErrAmbiguous, `line 1: "1,5" may be one time or several`},
	{"1;2\n1.234;2\n", options{}, etc.ErrAmbiguous, `line 2: "1.234" may be a fraction or thousands`},
	{"x\t1,234\n", options{}, etc.ErrAmbiguous, `line 1: "1,234" may be a fraction or thousands`},
	{"1,2,\n3,4,\n", options{}, etc.ErrAmbiguous, "line 1: an empty column at the edge"},
	{",0,1\n0,3,4\n", options{}, etc.ErrAmbiguous, "line 1: the first row counts up"},
	{"Auftrag,a\n7,1\n8,1\n9,1\n", options{}, etc.ErrAmbiguous, "line 2: the first column counts up"},
	{"1O,2\n30,4\n", options{}, etc.ErrAmbiguous, `line 1: "1O" is not a time`},
	{"x,1,2\nTotal,1,2\n", options{}, etc.ErrAmbiguous, `line 2: the row "Total"`},
	{"a,b,Sum\n1,2,3\n", options{}, etc.ErrAmbiguous, `line 1: the column "Sum"`},
	{"x,1,2\nin seconds,,\n", options{}, etc.ErrAmbiguous, `line 2: "in seconds" has no times`},
	{"2,1,0\n5.5,,\n6,,\n", options{}, etc.ErrAmbiguous, "line 1: the first row may be the size"},
	{"1,2,1,\n2,,,\n0,5,1,6\n", options{}, etc.ErrAmbiguous, "line 1: the first row may be the size"},
	{"step,1,2\nx,30,40\ncut,9,7\n", options{}, etc.ErrAmbiguous, "so it may name the nodes"},
	{"Proc,1,2\nP1,3,4\nP2,5,6\n", options{}, etc.ErrAmbiguous, "set NodeNames to true or false"},
	{"1 2 3\n20 35 41\n18 9 70\n", options{}, etc.ErrAmbiguous, "the first row counts up"},
	{",1,2,state\n1,30,40,ok\n2,9,7,ok\n", options{}, etc.ErrAmbiguous, "the first row counts up"},
	{"1,30,40\n2,9,7\n", options{Transpose: true}, etc.ErrAmbiguous, "it may number the nodes"},
	{"2 2\n5 6\n7 8\n", options{}, etc.ErrAmbiguous, `"tasks nodes": remove it if so`},
	{"1 2\n110 501\n793 867\n", options{}, etc.ErrAmbiguous, "line 1: spaces may separate cells or thousands"},
	{"Job 1 5.5\nJob 2 7\n", options{}, etc.ErrAmbiguous, `line 1: "Job 1" may be one name`},
	{"task,id,a\nx,7,5\n", options{}, etc.ErrAmbiguous, `line 1: the column "id" may not be a node`},
	{"big one small one\n5.5 6\n", options{}, etc.ErrAmbiguous, "line 1: the line has 4 words and the next 2 cells"},
	{"1 200,5\n3 400,5\n", options{}, etc.ErrAmbiguous, "set Separator to ' ' for cells, or else to ','"},
	{"5,6,task\n7,8,x\n", options{}, etc.ErrAmbiguous, "line 1: the first row has a heading"},

	{"20000001 1\n1\n", options{}, etc.ErrTooLarge, "line 1: the size is"},
	{"4294967296 4294967296\n", options{}, etc.ErrTooLarge, "want at most 20000000 times"},
	{"1 99999999999999999999\n", options{}, etc.ErrTooLarge, "line 1: the size is"},

	{"1", options{Nodes: -1}, metasched.ErrInvalid, "Nodes is -1"},
	{"1", options{Separator: '"'}, metasched.ErrInvalid, `Separator is '"'`},
	{"1", options{Decimal: ';'}, metasched.ErrInvalid, "Decimal is ';'"},
}

func TestReadNamesTheCause(t *testing.T) {
	for _, test := range refused {
		t.Run(test.message, func(t *testing.T) {
			got, err := etc.Read(strings.NewReader(test.text), test.options)
			assert.ErrorIs(t, err, test.kind)
			assert.ErrorContains(t, err, test.message)
			assert.Zero(t, got)
		})
	}
}

func TestClaimedSizeIsNotAllocated(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := etc.Read(strings.NewReader("20000 1000\n1\n"), options{})
	runtime.ReadMemStats(&after)
	require.ErrorIs(t, err, etc.ErrFormat)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func TestMemoryPerTimeIsSmallInAnyShape(t *testing.T) {
	const count = 100_000
	for shape, text := range map[string]string{
		"one column":  strings.Repeat("57\n", count),
		"two columns": strings.Repeat("57,8\n", count/2),
		"one row":     strings.Repeat("57,", count-1) + "8",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := etc.Read(strings.NewReader(text), options{Separator: ','})
		runtime.ReadMemStats(&after)
		require.NoError(t, err, shape)
		assert.Less(t, after.Mallocs-before.Mallocs, uint64(2*count), shape)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(400*count), shape)
	}
}

func TestTableWithTooManyCells(t *testing.T) {
	_, err := etc.Read(strings.NewReader(strings.Repeat(",", 2*etc.MaxTimes+1000)), options{Separator: ','})
	assert.ErrorIs(t, err, etc.ErrTooLarge)
}

func TestRowsDoNotOverlap(t *testing.T) {
	m, err := etc.Read(strings.NewReader("1,2\n3,4\n"), options{})
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 2, 9}, append(m.Times[0], 9))
	assert.Equal(t, []float64{3, 4}, m.Times[1])
}

func TestReadPassesOnTheReadersError(t *testing.T) {
	broken := errors.New("broken")
	_, err := etc.Read(iotest.ErrReader(broken), options{})
	assert.ErrorIs(t, err, broken)
}

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "times.csv")
	_, err := etc.ReadFile(path, options{})
	require.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, os.WriteFile(path, []byte(body), 0o600))
	got, err := etc.ReadFile(path, options{})
	require.NoError(t, err)
	assert.Equal(t, tasksOnly, got)

	_, err = etc.ReadFile(path, options{Nodes: 5})
	require.EqualError(t, err, "etc: "+path+": line 1: the file has 2 nodes, but Nodes is 5")

	require.NoError(t, os.Truncate(path, etc.MaxBytes+1))
	_, err = etc.ReadFile(path, options{})
	assert.ErrorIs(t, err, etc.ErrTooLarge)
}
