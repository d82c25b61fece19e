package etc_test

import (
	"bytes"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/schedule/etc"
)

func requireRoundTrip(t require.TestingT, m etc.Matrix) {
	var file strings.Builder
	require.NoError(t, etc.Write(&file, m))
	got, err := etc.Read(strings.NewReader(file.String()), options{})
	require.NoError(t, err, file.String())
	require.Equal(t, m, got, file.String())
}

func TestWriteRoundTrips(t *testing.T) {
	time := rapid.OneOf(rapid.Float64Min(0), rapid.SampledFrom([]float64{0, 1, 2, 3, 1.234, inf}))
	name := rapid.OneOf(
		rapid.StringMatching(`[!-~é]([ -~]{0,4}[!-~])?`),
		rapid.StringMatching(`[-'"=,;|.01e]{1,5}`),
		rapid.SampledFrom([]string{"task", "inf", "Total", "NaN", "1", "2", "3", "'1", "10.0.0.1", "Task/VM", "notes", "a|1", "1|2", "1 2"}),
	)
	proptest.Check(t, func(t *rapid.T) {
		for range 10 {
			tasks, nodes := rapid.IntRange(1, 4).Draw(t, "tasks"), rapid.IntRange(1, 4).Draw(t, "nodes")
			m := etc.Matrix{Times: rapid.SliceOfN(rapid.SliceOfN(time, nodes, nodes), tasks, tasks).Draw(t, "times")}
			if rapid.Bool().Draw(t, "name tasks") {
				m.Tasks = rapid.SliceOfN(name, tasks, tasks).Draw(t, "task names")
			}
			if rapid.Bool().Draw(t, "name nodes") {
				m.Nodes = rapid.SliceOfNDistinct(name, nodes, nodes, rapid.ID).Draw(t, "node names")
			}
			requireRoundTrip(t, m)
		}
	})
}

func TestSeparatorsInNamesDoNotSplit(t *testing.T) {
	requireRoundTrip(t, etc.Matrix{Times: rows{{1, 0}}, Nodes: []string{"a", "|"}})
	requireRoundTrip(t, etc.Matrix{Times: rows{{1}, {2}}, Tasks: []string{"a;1", ";2"}})
	for _, name := range []string{"|", "a|1", "1|2|3", `"|1`, `1";"2`, "1, 2", "1 2 3", "Task/VM", "notes", "7"} {
		for _, times := range []rows{{{1, 2}, {3, 4}}, {{inf, inf}, {0, 1.234}}} {
			names := []string{name, name + "|0"}
			requireRoundTrip(t, etc.Matrix{Times: times, Tasks: names})
			requireRoundTrip(t, etc.Matrix{Times: times, Nodes: names})
			requireRoundTrip(t, etc.Matrix{Times: times, Tasks: names, Nodes: names})
		}
	}
}

func TestWriteKeepsNamesAsText(t *testing.T) {
	var file strings.Builder
	m := etc.Matrix{Times: rows{{1, 2}, {3, 4}}, Tasks: []string{"=1+1", "007"}, Nodes: []string{"@a", "+b"}}
	require.NoError(t, etc.Write(&file, m))
	assert.Equal(t, "task,\"'@a\",\"'+b\"\n\"'=1+1\",1,2\n\"'007\",3,4\n", file.String())
}

func TestWriteRefusesBadMatrices(t *testing.T) {
	for message, m := range map[string]etc.Matrix{
		"Times is empty":         {},
		"Times[1] has 1 times":   {Times: rows{{1, 2}, {3}}},
		"Times[0][1] is -2":      {Times: rows{{1, -2}}},
		"Times[0][0] is NaN":     {Times: rows{{math.NaN()}}},
		"Tasks has 2 names":      {Times: rows{{1}}, Tasks: []string{"x", "y"}},
		`Nodes[0] is " a"`:       {Times: rows{{1}}, Nodes: []string{" a"}},
		`Nodes has "twin" twice`: {Times: rows{{1, 2}}, Nodes: []string{"twin", "twin"}},
	} {
		var file bytes.Buffer
		err := etc.Write(&file, m)
		assert.ErrorIs(t, err, metasched.ErrInvalid, message)
		assert.ErrorContains(t, err, message)
		assert.Zero(t, file.Len(), message)
	}
}

func TestWritePassesOnTheWritersError(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	assert.ErrorIs(t, etc.Write(w, named), io.ErrClosedPipe)
}
