package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/powersim"
	"github.com/metasched/metasched/loadmodel"
)

const (
	nodes        = 16
	period       = 10 * time.Second
	day          = 24 * time.Hour
	joulesPerKWh = 3.6e6
)

func simulate(out io.Writer, workload powersim.Workload, seed uint64) error {
	r, err := powersim.Run(powersim.Config{Nodes: nodes, Period: period, Seed: seed}, workload)
	if err != nil {
		return err
	}
	if workload.Duration > 2*day {
		printTimeline(out, r.Timeline, "day", day)
	} else {
		printTimeline(out, r.Timeline, "hour", time.Hour)
	}

	days := workload.Duration.Hours() / 24
	fmt.Fprintf(out, "\nalways on   %7.1f kWh\n", r.AlwaysOnJoules/joulesPerKWh)
	fmt.Fprintf(out, "controller  %7.1f kWh, saving %.1f%%\n", r.Joules/joulesPerKWh, 100*r.Saving())
	fmt.Fprintf(out, "oracle      %7.1f kWh, saving %.1f%%\n\n", r.OracleJoules/joulesPerKWh, 100*r.OracleSaving())
	if r.OracleSaving() > 1e-9 {
		fmt.Fprintf(out, "share of the oracle's saving  %.1f%%\n", 100*r.Saving()/r.OracleSaving())
	}
	fmt.Fprintf(out, "demand unserved               %.3f%%\n", 100*r.Unserved)
	fmt.Fprintf(out, "sleeps and wakes per day      %.1f and %.1f\n", float64(r.Sleeps)/days, float64(r.Wakes)/days)
	return nil
}

// printTimeline prints the means of each span, and the actions in it.
func printTimeline(out io.Writer, timeline []powersim.Step, unit string, span time.Duration) {
	fmt.Fprintf(out, "%4s  demand  load  sleeps  wakes  nodes awake\n", unit)
	for steps := range slices.Chunk(timeline, int(span/period)) {
		var demand, load, awake float64
		actions := map[loadmodel.Action]int{}
		for _, step := range steps {
			demand += step.Demand.CPU
			load += step.Decision.Load
			awake += float64(nodes - step.Asleep)
			actions[step.Decision.Action]++
		}
		n := float64(len(steps))
		bar := int(math.Round(awake / n))
		fmt.Fprintf(out, "%4d  %5.0f%%  %3.0f%%  %6d  %5d  %s%s %4.1f\n",
			steps[0].At/span, 100*demand/n, 100*load/n, actions[loadmodel.Sleep], actions[loadmodel.Wake],
			strings.Repeat("#", bar), strings.Repeat(".", nodes-bar), awake/n)
	}
}
