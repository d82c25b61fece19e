package chart_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/workflow"
)

const (
	minute = time.Minute
	hour   = time.Hour
	day    = 24 * hour
	year   = 365 * day
)

func heft(t *testing.T, p workflow.Problem) workflow.Plan {
	t.Helper()
	plan, err := workflow.HEFT(t.Context(), p)
	require.NoError(t, err)
	return plan
}

func timelineOf(t *testing.T, p workflow.Problem, plan workflow.Plan) chart.Timeline {
	t.Helper()
	timeline, err := chart.FromWorkflow(p, plan)
	require.NoError(t, err)
	return timeline
}

func after(parents ...string) []workflow.Dependency {
	var dependencies []workflow.Dependency
	for _, parent := range parents {
		dependencies = append(dependencies, workflow.Dependency{Task: parent})
	}
	return dependencies
}

// everyFeature is a workshop whose tasks are pinned and chained, so that it has only one good plan:
//
//	saw:   cut 0–20 (finished), trim 20–50 (running), ship 170–180
//	booth: set-up 35–50, prime 50–70, set-up 70–80, paint 80–170, with pauses 90–100, 120–135 and 150–160
func everyFeature() workflow.Problem {
	return workflow.Problem{
		Now: 30 * minute,
		Nodes: []workflow.Node{
			{Name: "saw"},
			{
				Name:        "booth",
				InitialKind: new("clean"),
				Setups: []workflow.Setup{
					{From: "clean", To: "grey", Duration: 15 * minute},
					{From: "grey", To: "red", Duration: 10 * minute},
				},
				Unavailable: []workflow.Period{{Start: 120 * minute, End: 135 * minute}},
			},
		},
		Shared:      map[string]int64{"painter": 1},
		Unavailable: map[string][]workflow.Period{"painter": {{Start: 30 * minute, End: 40 * minute, Every: hour}}},
		Tasks: []workflow.Task{
			{Name: "cut", Duration: 20 * minute, Begun: &workflow.Attempt{Node: "saw", Finish: new(20 * minute)}},
			{
				Name: "trim", Duration: 30 * minute, After: after("cut"),
				Begun: &workflow.Attempt{Node: "saw", Start: 20 * minute},
			},
			{
				Name: "prime", Kind: "grey", Duration: 20 * minute, After: after("trim"), Pin: "booth",
				Due: new(75 * minute),
			},
			{
				Name: "paint", Kind: "red", Duration: 55 * minute, After: after("prime"), Pin: "booth",
				Pausable: true, Demand: map[string]int64{"painter": 1}, Due: new(145 * minute),
			},
			{Name: "approved", After: after("paint"), Pin: "saw"},
			{Name: "ship", Duration: 10 * minute, After: after("approved"), Pin: "saw", Deadline: new(200 * minute)},
		},
	}
}

// randomWorkflow has dependencies, milestones, due times, pauses, set-ups and breaks. Without nodes, it is a project.
func randomWorkflow(seed uint64, tasks, nodes int) workflow.Problem {
	rng := rand.New(rand.NewPCG(seed, 0))
	p := workflow.Problem{
		Shared:      map[string]int64{"crew": int64(max(tasks/60, 2))},
		Unavailable: map[string][]workflow.Period{"crew": {{Start: 5 * hour, End: 6 * hour, Every: 8 * hour}}},
	}
	for j := range nodes {
		lunch := time.Duration(2+j%5) * hour
		p.Nodes = append(p.Nodes, workflow.Node{
			Name:        fmt.Sprint("node-", j),
			Speed:       1 + rng.Float64(),
			InitialKind: new("a"),
			Setups:      []workflow.Setup{{From: "a", To: "b", Duration: 4 * minute}},
			Unavailable: []workflow.Period{{Start: lunch, End: lunch + 30*minute, Every: 12 * hour}},
		})
	}

	for i := range tasks {
		task := workflow.Task{
			Name:     fmt.Sprint("job-", i),
			Kind:     []string{"a", "a", "b"}[rng.IntN(3)],
			Duration: time.Duration(10+rng.IntN(60)) * minute,
			Pausable: rng.IntN(3) == 0,
		}
		if rng.IntN(50) == 0 {
			task.Duration = 0
		}
		if rng.IntN(10) == 0 {
			task.Due = new(time.Duration(1+rng.IntN(2+tasks/30)) * hour)
		}
		if nodes == 0 || rng.IntN(10) == 0 {
			task.Demand = map[string]int64{"crew": 1}
		}
		if i > 0 && rng.IntN(4) > 0 {
			task.After = after(fmt.Sprint("job-", rng.IntN(i)))
		}
		p.Tasks = append(p.Tasks, task)
	}
	return p
}

// batch has a busy slot, a node of a million slots, an idle node, and a task that fits nowhere.
func batch(t *testing.T) (schedule.Problem, schedule.Plan) {
	t.Helper()
	p := schedule.Problem{
		Nodes: []schedule.Node{
			{Name: "busy", Slots: 2, FreeAt: []time.Duration{4 * minute, 100 * year}},
			{Name: "vast", Slots: 1_000_000},
			{},
		},
		Tasks: []schedule.Task{
			{Name: "index", Duration: 6 * minute},
			{Name: "huge", Duration: minute, Demand: map[string]int64{"gpu": 1}},
			{Name: "report", Duration: 9 * minute},
			{Duration: 3 * minute},
		},
	}
	plan, err := schedule.Evaluate(t.Context(), p, []int{0, -1, 1, 1}, []int{0, -1, 7, 999_999})
	require.NoError(t, err)
	return p, plan
}

// awkward lists names that are hard to write or to fit.
var awkward = []string{
	`<b>R&D</b> "x" ]]>`,
	"tab\tand\nnewline",
	"bell\a, nul\x00 and \u202eoverride",
	"invalid \xff\xfe bytes",
	"数据清洗和特征提取任务第一阶段",
	"Обработка данных",
	"معالجة البيانات",
	strings.Repeat("very/long/", 100) + "name",
	"",
}

// awkwardNames has a row and two bars of each awkward name.
func awkwardNames() chart.Timeline {
	timeline := chart.Timeline{Title: strings.Join(awkward, " "), LeftOut: awkward}
	for r, name := range awkward {
		timeline.Rows = append(timeline.Rows, chart.Row{Name: name})
		timeline.Bars = append(timeline.Bars,
			chart.Bar{Name: name, Note: name, Row: r, Finish: hour},
			chart.Bar{Name: name, Row: r, Start: hour, Finish: time.Duration(2+r) * hour, Due: new(7 * hour)},
		)
	}
	return timeline
}

// randomPlacement returns a cluster with overfull nodes, and a plan that empties every fifth node onto the next.
func randomPlacement(seed uint64, nodes int) (place.Problem, place.Plan) {
	rng := rand.New(rand.NewPCG(seed, 0))
	var p place.Problem
	var plan place.Plan
	for j := range nodes {
		node := place.Node{
			Name:     fmt.Sprint("host-", j),
			Capacity: map[string]int64{"cpu": 32, "memory": 128},
			Drain:    j%35 == 0 || j%103 == 7,
		}
		if j%5 == 2 {
			node.Devices = make([]place.Device, 4)
		}
		p.Nodes = append(p.Nodes, node)

		target, tasks := j, 2+rng.IntN(4)
		if j%5 == 0 && j+1 < nodes {
			target, tasks = j+1, 1
		}
		for range tasks {
			task := place.Task{
				Name:    fmt.Sprint("pod-", len(p.Tasks)),
				Demand:  map[string]int64{"cpu": 1 + rng.Int64N(9), "memory": 4 + rng.Int64N(30)},
				Current: node.Name,
			}
			if node.Devices != nil {
				task.Devices = place.DeviceDemand{Count: 1, Share: 400}
				task.CurrentDevices = []int{rng.IntN(4)}
			}
			p.Tasks = append(p.Tasks, task)
			plan.Assignment = append(plan.Assignment, target)
			plan.Devices = append(plan.Devices, task.CurrentDevices)
		}
	}
	return p, plan
}
