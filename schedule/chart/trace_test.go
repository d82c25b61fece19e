package chart_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/workflow"
)

// An event has the fields of the trace-event format. Its times are integers, so a fraction fails to parse.
type event struct {
	Ph, Name, Cat, Bp, S string
	Pid, Tid, ID         int
	Ts                   int64
	Dur                  *int64
	Args                 struct {
		Name      string
		SortIndex int `json:"sort_index"`
		Details   []string
	}
}

func parseTrace(t tester, timeline chart.Timeline) []event {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, timeline.WriteTrace(&file))
	var trace struct{ TraceEvents []event }
	require.NoError(t, json.Unmarshal(file.Bytes(), &trace))
	require.NotNil(t, trace.TraceEvents)
	return trace.TraceEvents
}

// A slice is an event with the names of its process and its thread.
type slice struct {
	process, thread, name, categories string
	start, finish                     time.Duration
}

// An imported trace is what a viewer would show.
type imported struct {
	processes []string // in their order
	slices    []slice
	flows     [][2]string // the names of the slices at both ends
}

// importTrace reads events by the rules of Perfetto's importer, and fails on what that would count as an error. Events
// are taken in order of time, and an end of a flow binds to the last slice that has begun on its thread.
func importTrace(t tester, events []event) imported {
	t.Helper()
	var trace imported
	processes, threads := readMetadata(t, events)
	for _, e := range events {
		if e.Name == "process_sort_index" {
			require.Equal(t, len(trace.processes)+1, e.Args.SortIndex)
			trace.processes = append(trace.processes, processes[e.Pid])
		}
	}

	open := map[int]slice{}     // by thread
	sources := map[int]string{} // by flow
	byTime := func(a, b event) int { return cmp.Compare(a.Ts, b.Ts) }
	for _, e := range slices.SortedStableFunc(slices.Values(events), byTime) {
		at := time.Duration(e.Ts) * time.Microsecond
		last, used := open[e.Tid]
		switch e.Ph {
		case "X":
			require.NotNil(t, e.Dur)
			require.GreaterOrEqual(t, min(e.Ts, *e.Dur), int64(0))
			require.True(t, !used || (at >= last.finish && at > last.start), "%q overlaps %q", e.Name, last.name)
			require.Contains(t, threads, e.Tid)
			finish := at + time.Duration(*e.Dur)*time.Microsecond
			open[e.Tid] = slice{processes[e.Pid], threads[e.Tid], e.Name, e.Cat, at, finish}
			trace.slices = append(trace.slices, open[e.Tid])
		case "s":
			require.True(t, used && at <= last.finish, "a flow starts outside any slice")
			require.NotContains(t, sources, e.ID)
			sources[e.ID] = last.name
		case "f":
			require.True(t, used && at <= last.finish && e.Bp == "e", "a flow ends outside any slice")
			require.NotEmpty(t, sources[e.ID], "a flow ends before it starts")
			trace.flows = append(trace.flows, [2]string{sources[e.ID], last.name})
		}
	}
	return trace
}

// readMetadata returns the names of processes and of threads, by their numbers.
func readMetadata(t tester, events []event) (processes, threads map[int]string) {
	t.Helper()
	processes = map[int]string{}
	threads = map[int]string{}
	taken := map[int]bool{}
	for _, e := range events {
		if e.Ph != "M" || e.Args.SortIndex > 0 {
			continue
		}
		require.NotEmpty(t, e.Args.Name)
		require.False(t, taken[e.Tid], "the number %d is used twice", e.Tid)
		taken[e.Tid] = true
		if e.Name == "process_name" {
			processes[e.Pid] = e.Args.Name
		} else {
			threads[e.Tid] = e.Args.Name
		}
	}
	return processes, threads
}

func TestATraceHasEveryFeature(t *testing.T) {
	p := everyFeature()
	timeline := timelineOf(t, p, heft(t, p))
	timeline.LeftOut = []string{"polish"}
	events := parseTrace(t, timeline)
	trace := importTrace(t, events)

	assert.Equal(t, []string{"saw", "booth", "painter"}, trace.processes)
	assert.Subset(t, trace.slices, []slice{
		{"saw", "slot 0", "cut", "task,begun", 0, 20 * minute},
		{"saw", "slot 0, milestones", "approved", "task,critical", 170 * minute, 170 * minute},
		{"booth", "slot 0", "set-up", "set-up", 35 * minute, 50 * minute},
		{"booth", "slot 0", "paint", "task,critical,late", 80 * minute, 170 * minute},
		{"booth", "breaks", "break", "break", 120 * minute, 135 * minute},
		{"painter", "breaks", "break", "break", 90 * minute, 100 * minute},
	})

	now, leftOut := events[len(events)-2], events[len(events)-1]
	assert.Equal(t, event{Ph: "i", S: "g", Name: "now", Pid: 1, Tid: 1, Ts: 30 * 60e6}, now)
	assert.Equal(t, []string{"polish"}, leftOut.Args.Details)
}

func TestFlowsAreTheDependencies(t *testing.T) {
	for _, nodes := range []int{0, 8} {
		p := randomWorkflow(1, 1000, nodes)
		var want [][2]string
		for _, task := range p.Tasks {
			for _, parent := range task.After {
				want = append(want, [2]string{parent.Task, task.Name})
			}
		}
		trace := importTrace(t, parseTrace(t, timelineOf(t, p, heft(t, p))))
		assert.ElementsMatch(t, want, trace.flows)
	}
}

func TestTimesWithinAMicrosecondDoNotOverlap(t *testing.T) {
	timeline := chart.Timeline{
		Rows: []chart.Row{{Breaks: []workflow.Period{{Start: 100, End: 200}, {Start: 300, End: 1500}}}},
		Bars: []chart.Bar{{Name: "a", Finish: 400}, {Name: "b", Start: 400, Finish: 2100, After: []int{0}}},
	}
	assert.Equal(t, [][2]string{{"a", "b"}}, importTrace(t, parseTrace(t, timeline)).flows)
}

func TestATraceKeepsNames(t *testing.T) {
	trace := importTrace(t, parseTrace(t, awkwardNames()))
	want := slices.Clone(awkward)
	want[3] = "invalid \uFFFD\uFFFD bytes"
	want[8] = "row 8"
	assert.Equal(t, want, trace.processes)
}

func TestABreakEveryMinuteForTenYearsIsOneSlice(t *testing.T) {
	timeline := oneBar(0, 10*year)
	timeline.Rows[0].Breaks = []workflow.Period{{End: time.Second, Every: minute}}
	assert.Equal(t, []slice{
		{"row 0", "slot 0", "task 0", "task", 0, 10 * year},
		{"row 0", "frequent breaks", "frequent breaks", "break", 0, 10 * year},
	}, importTrace(t, parseTrace(t, timeline)).slices)
}
