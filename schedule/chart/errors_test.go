package chart_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/workflow"
)

func assertInvalid(t *testing.T, err error, want string) {
	t.Helper()
	assert.ErrorIs(t, err, metasched.ErrInvalid, want)
	assert.ErrorContains(t, err, want)
}

func TestAnotherBatchsPlanIsRefused(t *testing.T) {
	type change func(*schedule.Problem, *schedule.Plan)
	for want, spoil := range map[string]change{
		"Assignment has 0 entries": func(_ *schedule.Problem, plan *schedule.Plan) { *plan = schedule.Plan{} },
		"Finish has 1 entries":     func(_ *schedule.Problem, plan *schedule.Plan) { plan.Finish = plan.Finish[:1] },
		"Assignment has -2":        func(_ *schedule.Problem, plan *schedule.Plan) { plan.Assignment[0] = -2 },
		"Slots has 2":              func(_ *schedule.Problem, plan *schedule.Plan) { plan.Slots[0] = 2 },
		"task 0 from 4m0s to 0s":   func(_ *schedule.Problem, plan *schedule.Plan) { plan.Finish[0] = 0 },
		`want the name "other"`:    func(p *schedule.Problem, _ *schedule.Plan) { p.Tasks[0].Name = "other" },
		"names 3 nodes, want 2":    func(p *schedule.Problem, _ *schedule.Plan) { p.Nodes = p.Nodes[:2] },
		"schedule: node 0":         func(p *schedule.Problem, _ *schedule.Plan) { p.Nodes[0].Speed = -1 },
	} {
		p, plan := batch(t)
		spoil(&p, &plan)
		_, err := chart.FromSchedule(p, plan)
		assertInvalid(t, err, want)
	}
}

func TestAnotherWorkflowsPlanIsRefused(t *testing.T) {
	type change func(*workflow.Problem, *workflow.Plan)
	withModes := func(modes []int) change {
		return func(p *workflow.Problem, plan *workflow.Plan) {
			p.Tasks[4].Modes = make([]workflow.Mode, 2)
			plan.Modes = modes
		}
	}
	for want, spoil := range map[string]change{
		"Slots has 0 entries": func(_ *workflow.Problem, plan *workflow.Plan) { plan.Slots = nil },
		"Assignment has -1":   func(_ *workflow.Problem, plan *workflow.Plan) { plan.Assignment[2] = -1 },
		"CriticalPath has 6":  func(_ *workflow.Problem, plan *workflow.Plan) { plan.CriticalPath[0] = 6 },
		"Unplaced has 9":      func(_ *workflow.Problem, plan *workflow.Plan) { plan.Unplaced = []int{9} },
		"out of order":        func(_ *workflow.Problem, plan *workflow.Plan) { plan.Unplaced = []int{5, 4} },
		"from -1ns":           func(_ *workflow.Problem, plan *workflow.Plan) { plan.Start[3] = -1 },
		"Modes has 0 entries": withModes(nil),
		"Modes has 2":         withModes([]int{0, 0, 0, 0, 2, 0}),
		"nobody":              func(p *workflow.Problem, _ *workflow.Plan) { p.Tasks[5].After = after("nobody") },
	} {
		p := everyFeature()
		plan := heft(t, p)
		spoil(&p, &plan)
		_, err := chart.FromWorkflow(p, plan)
		assertInvalid(t, err, want)
	}
}

func TestAnotherPlacementIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*place.Plan){
		"Assignment has 1 entries": func(plan *place.Plan) { plan.Assignment = plan.Assignment[:1] },
		"Devices has 1 entries":    func(plan *place.Plan) { plan.Devices = plan.Devices[:1] },
		"Assignment has 3":         func(plan *place.Plan) { plan.Assignment[0] = 3 },
		"0 cards, want 1":          func(plan *place.Plan) { plan.Devices = nil },
		"Devices has 4":            func(plan *place.Plan) { plan.Devices[len(plan.Devices)-1] = []int{4} },
		"Moves has 99":             func(plan *place.Plan) { plan.Moves = []place.Move{{Task: 99}} },
		"as the task's Current":    func(plan *place.Plan) { plan.Moves = []place.Move{{From: 2, To: 1}} },
	} {
		p, plan := randomPlacement(1, 3)
		spoil(&plan)
		_, err := chart.FromPlace(p, plan)
		assertInvalid(t, err, want)
	}
}

func TestAMalformedTimelineWritesNothing(t *testing.T) {
	withBar := func(b chart.Bar) chart.Timeline {
		return chart.Timeline{Rows: []chart.Row{{}}, Bars: []chart.Bar{b}}
	}
	withBreak := func(start, end, every time.Duration) chart.Timeline {
		return chart.Timeline{Rows: []chart.Row{{Breaks: []workflow.Period{{Start: start, End: end, Every: every}}}}}
	}
	for want, timeline := range map[string]chart.Timeline{
		"Unit is -1ns":         {Unit: -1},
		`bar 0 ("a"): its Row`: withBar(chart.Bar{Name: "a", Row: 1}),
		"Slot is -1":           withBar(chart.Bar{Slot: -1}),
		"Activity is 3":        withBar(chart.Bar{Activity: 3}),
		"from 1ns to 0s":       withBar(chart.Bar{Start: 1}),
		"PausedBy has 1":       withBar(chart.Bar{PausedBy: []int{1}}),
		"After has -1":         withBar(chart.Bar{After: []int{-1}}),
		"an End of at least":   withBreak(1, 0, 0),
		"Every of -1ns":        withBreak(0, 1, -1),
		"Every of 1h":          withBreak(-workflow.Never, workflow.Never, hour),
	} {
		var file bytes.Buffer
		assertInvalid(t, timeline.WriteSVG(&file), want)
		assertInvalid(t, timeline.WriteTrace(&file), want)
		assert.Zero(t, file.Len())
	}
}
