package instance

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/sheet"
	"github.com/metasched/metasched/schedule/place"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

// forms returns a sample as people save it.
func forms(t *testing.T, name string) []*strings.Reader {
	t.Helper()
	text := sample(t, name)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	all := []string{text, wide, "\uFEFF" + text, strings.TrimSpace(text), "# a title\n\n" + text, text + "\n\n"}
	for _, change := range [][2]string{{"\n", "\r\n"}, {"\n", "\r"}, {",", ";"}, {",", "\t"}, {",", ", "}, {" ", "\t"}, {"000,", "000.0,"}, {"cpu_milli", "CPU_MILLI"}} {
		all = append(all, strings.ReplaceAll(text, change[0], change[1]))
	}
	var readers []*strings.Reader
	for _, form := range all {
		readers = append(readers, strings.NewReader(form))
	}
	return readers
}

func TestFilesReadAsPeopleSaveThem(t *testing.T) {
	amounts := func(a, b int64) map[string]int64 { return map[string]int64{"1": a, "2": b} }
	for _, form := range forms(t, "items.vbp") {
		p, negative, err := ReadVectorPacking(form)
		require.NoError(t, err)
		assert.Empty(t, negative)
		assert.Equal(t, []place.Task{{Demand: amounts(6, 2)}, {Demand: amounts(6, 2)}, {Demand: amounts(4, 8)}, {Demand: amounts(4, 8)}, {Demand: amounts(0, 0)}}, p.Tasks)
		assert.Equal(t, place.Node{Capacity: amounts(10, 10)}, p.Nodes[4])
	}
	size := func(cpu, memory int64) map[string]int64 {
		return map[string]int64{"cpu_milli": cpu, "memory_mib": memory}
	}
	for _, form := range forms(t, "nodes.csv") {
		nodes, err := ReadOpenbNodes(form)
		require.NoError(t, err)
		assert.Equal(t, place.Node{Name: "small", Capacity: size(8000, 16384), Devices: []place.Device{{Model: "T4"}, {Model: "T4"}}}, nodes[1])
	}
	for _, form := range forms(t, "pods.csv") {
		tasks, err := ReadOpenbPods(form)
		require.NoError(t, err)
		assert.Equal(t, []place.Task{
			{Name: "web", Demand: size(4000, 1024), Priority: -1},
			{Name: "whole", Demand: size(5000, 1024), Value: 1000, Devices: place.DeviceDemand{Count: 1, Share: 1000, Models: []string{"T4", "P100"}}},
			{Name: "half", Demand: size(1000, 1024), Value: 460, Devices: place.DeviceDemand{Count: 1, Share: 460}},
		}, tasks[:3])
	}
}

func TestADemandBelowZeroIsReported(t *testing.T) {
	p, negative, err := ReadVectorPacking(strings.NewReader("1\n10\n1\n-2 3\n"))
	require.NoError(t, err)
	assert.Equal(t, [2]int64{0, -6}, [2]int64{p.Tasks[0].Demand["1"], negative["1"]})
}

func TestAnErrorNamesItsCause(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{"items.vbp", "6 2 2", "6.5 2 2", `line 4: a demand is "6.5"`},
		{"items.vbp", "6 2 2", "6 2 2 2", "line 4: \"2\" follows the count"},
		{"items.vbp", "6 2 2", "6 2 2000000", "the count of a kind"},
		{"items.vbp", "\n3\n", "\n4\n", "the file ends, want a demand"},
		{"items.vbp", "\n3\n", "\n2\n", "follows the last kind"},
		{"items.vbp", "2\n", "0\n", "line 1: the number of resources"},
		{"items.vbp", "\n3\n", "\n1000001\n", "line 3: the number of kinds"},
		{"items.vbp", "6 2 2", "6 2 999999", "line 5: there are over 1000000 items"},
		{"items.vbp", "4 8 2", "4 11 2", "line 5: the demand for resource 2 is 11, want at most its capacity, 10"},
		{"pods.csv", "qos", "Name", "line 1: the header has the column name twice"},
		{"pods.csv", "web", strings.Repeat(",", 2*sheet.MaxLineBytes), "line 2 has over"},
		{"pods.csv", "460", "1460", `line 4: gpu_milli is "1460"`},
		{"pods.csv", "half,1000", "half,1,000", "line 4 has 8 cells"},
		{"pods.csv", "num_gpu", "gpus", "no column num_gpu"},
		{"pods.csv", "web", `"web`, "line 2 has a quote that is stray"},
	} {
		text := strings.NewReader(strings.Replace(sample(t, c.name), c.old, c.new, 1))
		var err error
		if c.name == "pods.csv" {
			_, err = ReadOpenbPods(text)
		} else {
			_, _, err = ReadVectorPacking(text)
		}
		require.ErrorIs(t, err, metasched.ErrInvalid, c.want)
		assert.ErrorContains(t, err, c.want)
	}

	_, _, err := ReadVectorPacking(strings.NewReader(""))
	require.ErrorContains(t, err, "the file ends")

	_, err = ReadOpenbNodes(strings.NewReader(nodeHeader + strings.Repeat("a\n", sheet.MaxRows+1)))
	require.ErrorContains(t, err, "over 1000000 rows")

	defer func(usual int64) { mostBytes = usual }(mostBytes)
	mostBytes = 10
	_, err = ReadOpenbNodes(strings.NewReader(sample(t, "nodes.csv")))
	assert.ErrorContains(t, err, "over 10 bytes")
}
