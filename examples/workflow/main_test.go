package main

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

const samples = "../../schedule/workflow/instance/testdata/"

func output(t *testing.T, args ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, run(t.Context(), append([]string{"-time", "0"}, args...), &out, io.Discard))
	return out.Bytes()
}

func TestThePipelineIsPlannedOnTime(t *testing.T) {
	text := string(output(t))
	assert.Regexp(t, `train 2 +gpu`, text)
	assert.Contains(t, text, "critical path: fetch")
	assert.NotContains(t, text, "late:")
}

func TestEachFormatGivesItsOptimum(t *testing.T) {
	for file, want := range map[string]report{
		"shop.jsp":     {Node: []int{0, 1, 1, 0}, Start: []float64{0, 4, 0, 4}, Makespan: 6, Bound: 6},
		"flexible.fjs": {Node: []int{0, 1, 1}, Start: []float64{0, 3, 0}, Makespan: 5, Bound: 5},
		"project.sm":   {Node: []int{0, 0, 0, 0, 0}, Start: []float64{0, 0, 3, 3, 7}, Makespan: 7, Bound: 7},
		"../../testdata/modes.mm": {
			Node: []int{0, 0, 0, 0}, Mode: []int{0, 1, 0, 0}, Start: []float64{0, 0, 0, 4}, Makespan: 4, Bound: 3,
		},
		"fork.json": {Node: []int{1, 1, 0}, Start: []float64{0, 2, 3}, Makespan: 7.25, Bound: 7.25},
	} {
		if want.Mode == nil {
			want.Mode = make([]int, len(want.Node))
		}
		var got report
		require.NoError(t, json.Unmarshal(output(t, "-json", "-speeds", "1, 2", "-slots", "1", "-bandwidth", "1000", samples+file), &got))
		assert.Equal(t, want, got, file)
	}
}

type picture struct {
	Bars []struct {
		Y     int    `xml:"y,attr"`
		Fill  string `xml:"fill,attr"`
		Title string `xml:"title"`
	} `xml:"rect"`
}

func TestTheChartMarksTheCriticalPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plan.svg")
	output(t, "-gantt", path, samples+"project.sm")
	svg, err := os.ReadFile(path)
	require.NoError(t, err)
	var p picture
	require.NoError(t, xml.Unmarshal(svg, &p))
	fills, rows := map[string]string{}, map[string]int{}
	for _, bar := range p.Bars[1:] {
		fills[bar.Title], rows[bar.Title] = bar.Fill, bar.Y
	}
	assert.Equal(t, [3]string{"firebrick", "steelblue", "firebrick"}, [3]string{fills["2"], fills["3"], fills["4"]})
	assert.NotEqual(t, rows["3"], rows["4"], "the two overlap")
}

func TestANameStaysText(t *testing.T) {
	plan, err := workflow.HEFT(t.Context(), workflow.Problem{Tasks: []workflow.Task{{Name: "<b>&\x01", Duration: 1}}, Nodes: []workflow.Node{{Name: "</svg>"}}})
	require.NoError(t, err)
	var p picture
	require.NoError(t, xml.Unmarshal(gantt(plan), &p))
	assert.Equal(t, "<b>&\uFFFD", p.Bars[1].Title)
}

func TestOnlyALongRunShowsProgress(t *testing.T) {
	var log strings.Builder
	report := progress(&log)
	for tenths := range time.Duration(50) {
		report(metasched.Stats{Elapsed: tenths * time.Second / 10, Cost: 7})
	}
	assert.Equal(t, 2, strings.Count(log.String(), "objective is 7,"))
}

func TestAnInterruptedRunPrintsAPlan(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out strings.Builder
	require.NoError(t, run(ctx, []string{"-time", "1h"}, &out, io.Discard))
	assert.Contains(t, out.String(), "critical path")
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for want, args := range map[string][]string{
		`-speeds has "0"`:    {"-speeds", "1,0"},
		"-slots":             {"-slots", "0"},
		"flags before it":    {"shop.jsp", "-json"},
		"Bandwidth is -1":    {"-bandwidth", "-1", samples + "fork.json"},
		"ends in .jsp, .fjs": {"main.go"},
	} {
		assert.ErrorContains(t, run(t.Context(), args, io.Discard, io.Discard), want)
	}
}
