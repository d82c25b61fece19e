package chart_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/workflow"
)

func TestEveryFeatureIsDrawnAtItsTime(t *testing.T) {
	p := everyFeature()
	svg := parse(t, timelineOf(t, p, heft(t, p)).WriteSVG)
	x := newRuler(t, svg)
	inMinutes := func(class string, times ...time.Duration) {
		t.Helper()
		for k := range times {
			times[k] *= minute
		}
		x.requireSpans(t, svg.shapes(class), times...)
	}

	assert.Equal(t, []string{"cut", "trim", "ship", "prime", "paint"}, svg.names("task"))
	assert.Equal(t, []string{"trim", "ship", "approved", "prime", "paint"}, svg.names("critical"))
	inMinutes("task", 0, 20, 20, 50, 170, 180, 50, 70, 80, 170)
	inMinutes("begun", 0, 20, 20, 30)
	inMinutes("setup", 35, 50, 70, 80)
	inMinutes("break", 120, 135, 30, 40, 90, 100, 150, 160)
	inMinutes("pause", 90, 100, 120, 135, 150, 160)
	inMinutes("late", 80, 170)

	assert.InDelta(t, x(170*minute), svg.shapes("milestone")[0].tip(t), 0.05)
	assert.InDelta(t, x(75*minute), svg.shapes("due")[0].tip(t), 0.05)
	assert.InDelta(t, x(145*minute), svg.shapes("due")[1].tip(t), 0.05)
	assert.InDelta(t, x(200*minute), svg.shapes("deadline")[0].tip(t), 0.05)
	assert.Len(t, svg.plot().withClass("leader"), 3)
	assert.InDelta(t, x(30*minute), svg.shapes("now")[0].X, 1)

	assert.Equal(t,
		"paint\nfrom 1h20m to 2h50m\nkind: red\ndue: 2h25m, missed\non the critical path\npauses for breaks",
		svg.plot().withClass("task")[4].Tooltip)
	assert.Subset(t, svg.texts(), []string{"saw", "booth", "painter", "approved", "paint", "Late: paint"})
	assert.Equal(t, []string{
		"task", "critical path", "critical milestone", "set-up", "break", "paused",
		"begun", "due", "deadline", "late", "now",
	}, svg.legend())
}

func TestABatchShowsOnlyTheSlotsThatWork(t *testing.T) {
	timeline, err := chart.FromSchedule(batch(t))
	require.NoError(t, err)
	svg := parse(t, timeline.WriteSVG)
	x := newRuler(t, svg)

	assert.Equal(t, []string{"index", "report", "task 3"}, svg.names("task"))
	x.requireSpans(t, svg.shapes("task"), 4*minute, 10*minute, 0, 9*minute, 0, 3*minute)
	x.requireSpans(t, svg.shapes("busy"), 0, 4*minute, 0, 10*minute) // the second is busy for 100 years
	assert.Equal(t, []string{"task", "busy at first"}, svg.legend())
	assert.Subset(t, svg.texts(), []string{"node 2", "Left out: huge (fits nowhere)"})
	assert.Less(t, svg.Height, 300.0)
}

func TestLargePlansStayLegible(t *testing.T) {
	for _, nodes := range []int{0, 8, 200} {
		t.Run(fmt.Sprint(nodes, " nodes"), func(t *testing.T) {
			p := randomWorkflow(1, 1000, nodes)
			plan := heft(t, p)
			svg := parse(t, timelineOf(t, p, plan).WriteSVG)
			x := newRuler(t, svg)

			for _, bar := range svg.plot().withClass("task") {
				i := slices.Index(plan.TaskNames, bar.name())
				x.requireSpans(t, bar.Children, plan.Start[i], plan.Finish[i])
			}
			assert.ElementsMatch(t, plan.TaskNames, append(svg.names("task"), svg.names("milestone")...))
			assert.Len(t, svg.names("critical"), len(plan.CriticalPath))
			assert.Len(t, svg.shapes("late"), len(plan.Late))
			requireApart(t, append(svg.shapes("task"), svg.shapes("setup")...))

			isUnreadable := func(text string) bool { return !slices.Contains(plan.TaskNames, text) }
			assert.Greater(t, len(slices.DeleteFunc(svg.texts(), isUnreadable)), 700, "whole names")
			assert.Less(t, svg.Width, 2200.0)
			assert.Less(t, svg.Height, 6000.0)
			assert.Greater(t, len(svg.withClass("axis")), int(svg.Height/1000), "an axis is always in view")
			assert.Empty(t, svg.shapes("leader"), "so many would hide each other")
		})
	}
}

// requireApart checks that no two rectangles overlap.
func requireApart(t *testing.T, rectangles []element) {
	t.Helper()
	for k, a := range rectangles {
		for _, b := range rectangles[:k] {
			across := min(a.X+a.Width, b.X+b.Width) - max(a.X, b.X)
			down := min(a.Y+a.Height, b.Y+b.Height) - max(a.Y, b.Y)
			if across > 0.02 && down > 0 {
				t.Fatalf("%+v overlaps %+v", a, b)
			}
		}
	}
}

func TestASmallProjectHasALaneForEachTask(t *testing.T) {
	p := randomWorkflow(1, 20, 0)
	plan := heft(t, p)
	svg := parse(t, timelineOf(t, p, plan).WriteSVG)

	assert.Equal(t, plan.TaskNames, svg.names("task"))
	assert.Subset(t, svg.texts(), plan.TaskNames)
	bars := svg.shapes("task")
	for k := 1; k < len(bars); k++ {
		assert.Greater(t, bars[k].Y, bars[k-1].Y)
	}
}

// Once its pauses are taken out, a bar must be as long as its task's work.
func TestPausesLeaveTheWorkOfEachTask(t *testing.T) {
	p := randomWorkflow(3, 80, 3)
	plan := heft(t, p)
	svg := parse(t, timelineOf(t, p, plan).WriteSVG)
	x := newRuler(t, svg)
	require.NotEmpty(t, svg.shapes("pause"))

	for _, bar := range svg.plot().withClass("task") {
		whole := bar.Children[0]
		working := whole.Width
		for _, pause := range svg.shapes("pause") {
			if pause.Y == whole.Y && pause.X >= whole.X && pause.X < whole.X+whole.Width {
				working -= pause.Width
			}
		}
		i := slices.Index(plan.TaskNames, bar.name())
		work := time.Duration(float64(p.Tasks[i].Duration) / p.Nodes[plan.Assignment[i]].Speed)
		assert.InDelta(t, x(work)-x(0), working, 1.1, bar.name())
	}
}

func TestAModeDecidesWhoseBreaksPauseATask(t *testing.T) {
	p := workflow.Problem{
		Shared:      map[string]int64{"crane": 1},
		Unavailable: map[string][]workflow.Period{"crane": {{Start: minute, End: 2 * minute}}},
		Tasks: []workflow.Task{{
			Pausable: true,
			Demand:   map[string]int64{"crane": 1},
			Modes:    []workflow.Mode{{Duration: hour}, {Duration: hour, Demand: map[string]int64{"crane": 0}}},
		}},
	}
	for mode, want := range [][]int{{1}, nil} {
		plan, err := workflow.EvaluatePlan(t.Context(), p, workflow.Plan{Start: []time.Duration{0}, Modes: []int{mode}})
		require.NoError(t, err)
		assert.Equal(t, want, timelineOf(t, p, plan).Bars[0].PausedBy)
	}
}

func TestAFailedRunIsDrawn(t *testing.T) {
	for _, nodes := range [][]workflow.Node{nil, {{Name: "local"}}} {
		p := workflow.Problem{Nodes: nodes, Tasks: []workflow.Task{
			{Name: "fetch", Duration: time.Millisecond},
			{Name: "build", Duration: time.Millisecond, After: after("fetch")},
			{Name: "test", Duration: time.Millisecond, After: after("build")},
		}}
		happened, err := workflow.Run(t.Context(), p, func(_ context.Context, job workflow.Job) error {
			if job.Task == 1 {
				return workflow.ErrPermanent
			}
			return nil
		}, workflow.RunOptions{})
		require.ErrorIs(t, err, workflow.ErrPermanent)

		svg := parse(t, timelineOf(t, p, happened).WriteSVG)
		assert.Contains(t, svg.texts(), "Left out: build, test")
	}
}

func oneBar(start, finish time.Duration) chart.Timeline {
	return chart.Timeline{Rows: []chart.Row{{}}, Bars: []chart.Bar{{Start: start, Finish: finish}}}
}

func TestTicksAreRound(t *testing.T) {
	for _, test := range []struct {
		start, finish, unit time.Duration
		want                string
	}{
		{finish: 3, want: "0 1ns 2ns 3ns"},
		{finish: 1300 * time.Microsecond, want: "0 200µs 400µs 600µs 800µs 1ms 1.2ms"},
		{finish: 100 * time.Second, want: "0 10s 20s 30s 40s 50s 1m 1m10s 1m20s 1m30s 1m40s"},
		{finish: 14 * hour, want: "0 2h 4h 6h 8h 10h 12h 14h"},
		{finish: 40 * day, want: "0 7d 14d 21d 28d 35d"},
		{finish: 30 * year, want: "0 5y 10y 15y 20y 25y 30y"},
		{finish: workflow.Never, want: "0 50y 100y 150y 200y 250y"},
		{start: 40*day + 10*minute, finish: 40*day + 7*hour, want: "40d1h 40d2h 40d3h 40d4h 40d5h 40d6h 40d7h"},
		{finish: 2 * hour, unit: time.Second, want: "0 1000 2000 3000 4000 5000 6000 7000"},
		{finish: 7 * hour, unit: 10 * hour, want: "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7"},
	} {
		timeline := oneBar(test.start, test.finish)
		timeline.Unit = test.unit
		assert.Equal(t, test.want, strings.Join(parse(t, timeline.WriteSVG).ticks(), " "))
	}
}

func TestLongLabelsGetFewerTicks(t *testing.T) {
	timeline := oneBar(0, 12*hour)
	monday := time.Date(2026, time.March, 2, 6, 0, 0, 0, time.UTC)
	timeline.FormatTime = func(at time.Duration) string { return monday.Add(at).Format("Monday 2 January 15:04") }
	svg := parse(t, timeline.WriteSVG)

	assert.Len(t, svg.ticks(), 5)
	assert.Contains(t, svg.plot().withClass("task")[0].Tooltip, "from Monday 2 March 06:00 to Monday 2 March 18:00")
}

func TestAFarDueTimeDoesNotSqueezeTheTasks(t *testing.T) {
	timeline := oneBar(0, hour)
	timeline.Bars[0].Due = new(year)
	svg := parse(t, timeline.WriteSVG)

	assert.Greater(t, svg.shapes("task")[0].Width, 700.0)
	assert.Equal(t, []string{"task"}, svg.legend())
	assert.Contains(t, svg.plot().withClass("task")[0].Tooltip, "due: 1y")
}

func TestAPeriodRecursBeforeItsStartToo(t *testing.T) {
	timeline := oneBar(0, 2*day)
	timeline.Rows[0].Breaks = []workflow.Period{
		{Start: 10*day + 17*hour, End: 10*day + 33*hour, Every: day},
		{Start: 8 * hour, End: 10 * hour},
		{Start: 40 * hour, End: workflow.Never},
	}
	svg := parse(t, timeline.WriteSVG)
	newRuler(t, svg).requireSpans(t, svg.shapes("break"), 0, 10*hour, 17*hour, 33*hour, 40*hour, 48*hour)
}

func TestBreaksThatAreTooFineAreSummarised(t *testing.T) {
	var listed []workflow.Period
	for start := time.Duration(0); start < 10*year; start += 10 * hour {
		listed = append(listed, workflow.Period{Start: start, End: start + hour})
	}
	everyMinute := []workflow.Period{{End: time.Second, Every: minute}}

	for _, breaks := range [][]workflow.Period{everyMinute, listed} {
		timeline := oneBar(0, 10*year)
		timeline.Rows[0].Breaks = append([]workflow.Period{{Start: year, End: 2 * year}}, breaks...)
		timeline.Bars[0].PausedBy = []int{0}

		svg := parse(t, timeline.WriteSVG)
		assert.Equal(t, []string{"task", "break", "frequent breaks", "paused"}, svg.legend())
		assert.Len(t, svg.shapes("break"), 1)
		assert.Len(t, svg.shapes("pause"), 1)
	}
}

func TestNamesStayText(t *testing.T) {
	svg := parse(t, awkwardNames().WriteSVG)
	assert.Empty(t, svg.withTag("b"))

	want := slices.Clone(awkward)
	want[1] = "tab and newline"
	want[2] = "bell\uFFFD, nul\uFFFD and \uFFFDoverride"
	want[3] = "invalid \uFFFD\uFFFD bytes"
	want[8] = "task 16"
	assert.Subset(t, svg.names("task"), want, "tooltips have the whole names")
	assert.Subset(t, svg.texts(), []string{awkward[0], awkward[4], "row 8", "very/…name"})
	assert.Less(t, svg.Width, 1100.0)
}

func TestAnEmptyPlanIsDrawn(t *testing.T) {
	timeline, err := chart.FromSchedule(schedule.Problem{}, schedule.Plan{})
	require.NoError(t, err)
	svg := parse(t, timeline.WriteSVG)
	assert.Contains(t, svg.texts(), "0 tasks")
	assert.Empty(t, svg.legend())
	assert.Empty(t, parseTrace(t, timeline))
}

// anyTimeline draws timelines whose times are crowded, ordinary or at the ends of their range.
func anyTimeline(t *rapid.T) chart.Timeline {
	limit := rapid.SampledFrom([]time.Duration{3, 5 * time.Microsecond, day, workflow.Never}).Draw(t, "limit")
	times := rapid.Map(rapid.Int64Range(0, int64(limit)), func(n int64) time.Duration { return time.Duration(n) })
	ordered := rapid.Map(rapid.SliceOfN(times, 3, 3), func(s []time.Duration) []time.Duration {
		return slices.Sorted(slices.Values(s))
	})

	timeline := chart.Timeline{Now: times.Draw(t, "now")}
	for range 2 {
		at := ordered.Draw(t, "period")
		period := workflow.Period{Start: -at[0], End: at[1] - at[0]}
		if at[2] > at[1] {
			period.Every = at[2]
		}
		timeline.Rows = append(timeline.Rows, chart.Row{Breaks: []workflow.Period{period}})
	}
	for i := range rapid.IntRange(0, 12).Draw(t, "bars") {
		at := ordered.Draw(t, "bar")
		timeline.Bars = append(timeline.Bars, chart.Bar{
			Name:     fmt.Sprint(i, rapid.String().Draw(t, "name"), "#", i),
			Activity: chart.Activity(rapid.IntRange(0, 2).Draw(t, "activity")),
			Row:      i % 2,
			Slot:     rapid.IntRange(0, 1).Draw(t, "slot"),
			Start:    at[0],
			Finish:   at[1],
			Due:      new(times.Draw(t, "due")),
			Begun:    true,
			PausedBy: []int{0, 1},
			After:    []int{i / 2},
		})
	}
	return timeline
}

func TestAnyTimelineStaysOnItsPageAndLoads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		timeline := anyTimeline(t)
		svg := parse(t, timeline.WriteSVG)
		for _, r := range svg.plot().withTag("rect") {
			require.LessOrEqual(t, r.X+r.Width, svg.Width)
			require.LessOrEqual(t, r.Y+r.Height, svg.Height)
		}
		importTrace(t, parseTrace(t, timeline))
	})
}

func TestTheSamePlanGivesTheSameBytes(t *testing.T) {
	p := randomWorkflow(2, 100, 4)
	plan := heft(t, p)
	files := func() string {
		var all bytes.Buffer
		timeline := timelineOf(t, p, plan)
		usage, err := chart.FromPlace(randomPlacement(1, 60))
		require.NoError(t, cmp.Or(err, timeline.WriteSVG(&all), timeline.WriteTrace(&all), usage.WriteSVG(&all)))
		return all.String()
	}
	first := files()
	assert.Equal(t, first, files())
}

func TestAFailedWriteIsReported(t *testing.T) {
	full := errors.New("the disk is full")
	reader, writer := io.Pipe()
	require.NoError(t, reader.CloseWithError(full))
	assert.ErrorIs(t, oneBar(0, 1).WriteSVG(writer), full)
	assert.ErrorIs(t, oneBar(0, 1).WriteTrace(writer), full)
	assert.ErrorIs(t, chart.Usage{}.WriteSVG(writer), full)
}

func TestAShortenedNameKeepsItsNumber(t *testing.T) {
	timeline := chart.Timeline{Rows: []chart.Row{{}}}
	for k := range 30 {
		start := time.Duration(k) * minute
		name := fmt.Sprintf("Scene %d colour grading", 10+k)
		timeline.Bars = append(timeline.Bars, chart.Bar{Name: name, Start: start, Finish: start + minute})
	}
	isWhole := func(text string) bool { return !strings.Contains(text, "…") }
	labels := slices.DeleteFunc(parse(t, timeline.WriteSVG).texts(), isWhole)
	require.Len(t, labels, 30)
	for k, label := range labels {
		assert.Contains(t, label, fmt.Sprint(10+k))
	}
}
