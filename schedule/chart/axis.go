package chart

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// window returns the time that a chart shows. That is the time of its tasks, and what else lies close to it: time 0,
// Now and due times. What lies further off would squeeze the tasks into a corner.
func (t *Timeline) window() span {
	work := t.extent()
	margin := work.length() / 3
	near := span{start: max(work.start-margin, 0), end: add(work.end, margin)}

	window := work
	include := func(at *time.Duration) {
		if at != nil && near.contains(*at) {
			window.start = min(window.start, *at)
			window.end = max(window.end, *at)
		}
	}
	include(new(time.Duration(0)))
	include(&t.Now)
	for i := range t.Bars {
		include(t.Bars[i].Due)
		include(t.Bars[i].Deadline)
	}

	if window.length() == 0 {
		return span{end: cmp.Or(window.end, t.Unit, time.Second)}
	}
	return window
}

// extent returns the time from the first start to the last finish. A slot that stays busy for longer does not count.
func (t *Timeline) extent() span {
	extent := span{start: workflow.Never}
	for i := range t.Bars {
		b := &t.Bars[i]
		extent.start = min(extent.start, b.Start)
		if b.Activity != Busy {
			extent.end = max(extent.end, b.Finish)
		}
	}
	extent.start = min(extent.start, extent.end)
	return extent
}

// formatter returns the func that writes the times of a chart with a given window.
func (t *Timeline) formatter(window span) func(time.Duration) string {
	if t.FormatTime != nil {
		return t.FormatTime
	}
	if t.Unit > 0 {
		return func(at time.Duration) string { return formatNumber(float64(at) / float64(t.Unit)) }
	}

	// Digits that are far finer than a pixel are noise.
	precision := time.Nanosecond
	for precision < time.Second && precision*100_000 <= window.length() {
		precision *= 10
	}
	return func(at time.Duration) string { return formatDuration(at.Round(precision)) }
}

// formatNumber writes a number without an exponent, and without the noise in its last digits.
func formatNumber(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 12, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// formatDuration is like Duration.String, but knows days and whole years, and leaves out the parts that are 0.
func formatDuration(d time.Duration) string {
	switch {
	case d == 0:
		return "0"
	case d < 0:
		return d.String()
	case d%year == 0:
		return strconv.Itoa(int(d/year)) + "y"
	}

	var text strings.Builder
	for _, unit := range []struct {
		length time.Duration
		symbol string
	}{{day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if d >= unit.length {
			text.WriteString(strconv.Itoa(int(d/unit.length)) + unit.symbol)
			d %= unit.length
		}
	}
	if d > 0 {
		text.WriteString(d.String())
	}
	return text.String()
}

// An axis maps the times of a window to pixels.
type axis struct {
	window      span
	left, width float64
}

func (a axis) right() float64 { return a.left + a.width }

// x returns the position of a time, or of the nearest end of the window.
func (a axis) x(t time.Duration) float64 {
	t = min(max(t, a.window.start), a.window.end)
	return a.left + a.width*float64(t-a.window.start)/float64(a.window.length())
}

// A tick is a round time on the axis.
type tick struct {
	x     float64
	label string
}

// ticks returns the multiples of the shortest step that leaves room for their labels.
func (a axis) ticks(steps []time.Duration, format func(time.Duration) string) []tick {
	const leastSpacing, labelGap = 60, 16
	var ticks []tick
	for _, step := range steps {
		spacing := a.width * float64(step) / float64(a.window.length())
		if spacing < leastSpacing {
			continue
		}

		ticks = a.multiples(step, format)
		crowded := func(t tick) bool { return textWidth(t.label, smallFont)+labelGap > spacing }
		if !slices.ContainsFunc(ticks, crowded) {
			break
		}
	}
	return ticks
}

func (a axis) multiples(step time.Duration, format func(time.Duration) string) []tick {
	const widestLabel = 200
	first := add(a.window.start, modulo(-a.window.start, step))
	var ticks []tick
	for at := first; at <= a.window.end && at < workflow.Never; at = add(at, step) {
		ticks = append(ticks, tick{x: a.x(at), label: shorten(format(at), smallFont, widestLabel)})
	}
	return ticks
}

// tickSteps lists the round distances between ticks, from short to long.
func (t *Timeline) tickSteps() []time.Duration {
	if t.Unit > 0 {
		return decimalSteps(t.Unit, workflow.Never)
	}
	multiples := func(unit time.Duration, factors ...time.Duration) []time.Duration {
		for k := range factors {
			factors[k] *= unit
		}
		return factors
	}
	return slices.Concat(
		decimalSteps(time.Second, time.Second),
		multiples(time.Second, 1, 2, 5, 10, 15, 30),
		multiples(time.Minute, 1, 2, 5, 10, 15, 30),
		multiples(time.Hour, 1, 2, 3, 6, 12),
		multiples(day, 1, 2, 7, 14, 30, 50, 100, 200),
		multiples(year, 1, 2, 5, 10, 20, 50, 100),
	)
}

// decimalSteps lists the whole numbers of nanoseconds below a limit that are 1, 2 or 5 units times a power of ten.
func decimalSteps(unit, limit time.Duration) []time.Duration {
	const digits = 19 // of a Duration
	var steps []time.Duration
	for power := -digits; power <= digits; power++ {
		for _, factor := range []float64{1, 2, 5} {
			exact := factor * math.Pow10(power) * float64(unit)
			step := math.Round(exact)
			isWhole := math.Abs(exact-step) < 1e-12*exact
			if isWhole && step < float64(limit) {
				steps = append(steps, time.Duration(step))
			}
		}
	}
	return steps
}
