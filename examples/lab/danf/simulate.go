package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/powersim"
)

const (
	period       = 10 * time.Second
	day          = 24 * time.Hour
	joulesPerKWh = 3.6e6
	barWidth     = 16
)

func simulate(out io.Writer, config powersim.Config, workload powersim.Workload) error {
	config.Period = period
	r, err := powersim.Run(config, workload)
	if err != nil {
		return err
	}
	if workload.Duration > 2*day {
		printTimeline(out, r.Timeline, config.Nodes, "day", day)
	} else {
		printTimeline(out, r.Timeline, config.Nodes, "hour", time.Hour)
	}

	days := workload.Duration.Hours() / 24
	fmt.Fprintf(out, "\nalways on   %7.1f kWh\n", r.AlwaysOnJoules/joulesPerKWh)
	fmt.Fprintf(out, "controller  %7.1f kWh, saving %.1f%%\n", r.Joules/joulesPerKWh, 100*r.Saving())
	fmt.Fprintf(out, "oracle      %7.1f kWh, saving %.1f%%\n\n", r.OracleJoules/joulesPerKWh, 100*r.OracleSaving())
	if r.OracleSaving() > 1e-9 {
		fmt.Fprintf(out, "share of the oracle's saving  %.1f%%\n", 100*r.Saving()/r.OracleSaving())
	}
	fmt.Fprintf(out, "demand unserved               %.3f%%\n", 100*r.Unserved)
	fmt.Fprintf(out, "time above the high mark      %.1f%%\n", 100*r.AboveHigh)
	fmt.Fprintf(out, "sleeps and wakes per day      %.1f and %.1f\n", float64(r.Sleeps)/days, float64(r.Wakes)/days)
	return nil
}

// printTimeline prints the means of each span, and the actions in it.
func printTimeline(out io.Writer, timeline []powersim.Step, nodes int, unit string, span time.Duration) {
	fmt.Fprintf(out, "%4s  demand  load  sleeps  wakes  nodes awake\n", unit)
	for steps := range slices.Chunk(timeline, int(span/period)) {
		var demand, load, awake float64
		var sleeps, wakes int
		for _, step := range steps {
			demand += step.Demand.CPU
			load += step.Load
			awake += float64(nodes - step.Asleep)
			sleeps += step.Sleeps
			wakes += step.Wakes
		}
		n := float64(len(steps))
		bar := int(math.Round(barWidth * awake / n / float64(nodes)))
		fmt.Fprintf(out, "%4d  %5.0f%%  %3.0f%%  %6d  %5d  %s%s %4.1f\n",
			steps[0].At/span, 100*demand/n, 100*load/n, sleeps, wakes,
			strings.Repeat("#", bar), strings.Repeat(".", barWidth-bar), awake/n)
	}
}
