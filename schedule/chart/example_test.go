package chart_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"regexp"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/workflow"
)

// printText prints the labels of a picture that have several words. A real program would write the picture to a file.
func printText(svg *bytes.Buffer) {
	for _, match := range regexp.MustCompile(`>([^<]* [^<]*)</text>`).FindAllStringSubmatch(svg.String(), -1) {
		fmt.Println(match[1])
	}
}

func ExampleFromWorkflow() {
	problem := workflow.Problem{
		Nodes: []workflow.Node{{Name: "runner"}},
		Tasks: []workflow.Task{
			{Name: "build", Duration: 2 * time.Minute},
			{Name: "test", Duration: 5 * time.Minute, After: []workflow.Dependency{{Task: "build"}}},
		},
	}
	plan, err := workflow.Solve(context.Background(), problem, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}

	timeline, err := chart.FromWorkflow(problem, plan)
	if err != nil {
		log.Fatal(err)
	}
	var svg bytes.Buffer
	if err := timeline.WriteSVG(&svg); err != nil { // or WriteTrace, for Perfetto
		log.Fatal(err)
	}
	printText(&svg)
	// Output:
	// 2 tasks, finishing at 7m
	// critical path
}

// A timeline needs no planner. This one has times of day, counted from midnight.
func ExampleTimeline() {
	midnight := time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)
	lunch := workflow.Period{Start: 12 * time.Hour, End: 13 * time.Hour, Every: 24 * time.Hour}
	timeline := chart.Timeline{
		Rows: []chart.Row{{Name: "lathe", Breaks: []workflow.Period{lunch}}},
		Bars: []chart.Bar{
			{Name: "axles", Start: 8 * time.Hour, Finish: 11 * time.Hour},
			{Name: "hubs", Start: 11 * time.Hour, Finish: 15 * time.Hour, PausedBy: []int{0}},
		},
		FormatTime: func(t time.Duration) string { return midnight.Add(t).Format("15:04") },
	}

	var svg bytes.Buffer
	if err := timeline.WriteSVG(&svg); err != nil {
		log.Fatal(err)
	}
	printText(&svg)
	// Output:
	// 2 tasks, finishing at 15:00
}

func ExampleFromPlace() {
	cores := func(n int64) map[string]int64 { return map[string]int64{"cpu": n} }
	problem := place.Problem{
		Nodes:     []place.Node{{Name: "old", Capacity: cores(4), Drain: true}, {Name: "new", Capacity: cores(8)}},
		Tasks:     []place.Task{{Name: "web", Demand: cores(2), Current: "old"}},
		Objective: place.Objective{MaxMoves: 1},
	}
	plan, err := place.Solve(context.Background(), problem, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}

	usage, err := chart.FromPlace(problem, plan)
	if err != nil {
		log.Fatal(err)
	}
	var svg bytes.Buffer
	if err := usage.WriteSVG(&svg); err != nil {
		log.Fatal(err)
	}
	printText(&svg)
	// Output:
	// 1 task placed, with 1 move
	// to be drained
	// Before: 1 of 2 nodes in use
	// After: 1 of 2 nodes in use
	// Drained: old
}
