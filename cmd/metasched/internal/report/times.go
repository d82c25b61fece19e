package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/internal/cell"
)

// Times says how the times of a plan are written. The zero value writes seconds, and "1h30m" in a table.
type Times struct {
	// Unit is the unit of the times in CSV, which its headings then name.
	Unit time.Duration

	// Start, unless it is zero, is the date at which the plan starts. A table and CSV then give dates.
	Start time.Time

	// InFileUnit, if not nil, turns a time into the plain number that it stands for.
	InFileUnit func(time.Duration) float64
}

// number returns a time for JSON. It rounds once, and so gives shorter decimals than [time.Duration.Seconds].
func (t Times) number(d time.Duration) float64 {
	if t.InFileUnit != nil {
		return t.InFileUnit(d)
	}
	return float64(d) / float64(time.Second)
}

func (t Times) numbers(times []time.Duration) []float64 {
	numbers := make([]float64, len(times))
	for i, d := range times {
		numbers[i] = t.number(d)
	}
	return numbers
}

// Span writes a length of time for people.
func (t Times) Span(d time.Duration) string {
	if t.InFileUnit != nil {
		return fmt.Sprintf("%.10g", t.InFileUnit(d))
	}
	if d < 0 {
		return "-" + t.Span(-d)
	}
	if d >= time.Second {
		d = d.Round(time.Millisecond)
	}
	if d < time.Minute {
		return d.String()
	}

	var text strings.Builder
	for _, unit := range []time.Duration{cell.Day, time.Hour, time.Minute} {
		if d >= unit {
			fmt.Fprintf(&text, "%d%c", d/unit, unitNames[unit][0])
			d %= unit
		}
	}
	if d > 0 {
		fmt.Fprintf(&text, "%gs", t.number(d))
	}
	return text.String()
}

var unitNames = map[time.Duration]string{
	time.Nanosecond: "ns", time.Microsecond: "us", time.Millisecond: "ms", time.Second: "s",
	time.Minute: "min", time.Hour: "h", cell.Day: "days", 7 * cell.Day: "weeks",
}

// Moment writes a point in the plan for people.
func (t Times) Moment(d time.Duration) string {
	if t.Start.IsZero() {
		return t.Span(d)
	}
	return strings.TrimSuffix(t.Start.Add(d).Format(time.DateTime), ":00")
}

// A style says how names and times are written in the cells of a table, or of CSV.
type style struct {
	text         func(string) string
	span, moment func(time.Duration) string

	// spanUnit and momentUnit follow the headings.
	spanUnit, momentUnit string
}

func (t Times) tableStyle() style { return style{text: Printable, span: t.Span, moment: t.Moment} }

func (t Times) csvStyle() style {
	s := style{text: asText, span: t.csvNumber, moment: t.csvNumber}
	if t.Unit != 0 {
		s.spanUnit = " (" + unitNames[t.Unit] + ")"
		s.momentUnit = s.spanUnit
	}
	if !t.Start.IsZero() {
		s.moment = func(d time.Duration) string { return t.Start.Add(d).Format(time.DateTime) }
		s.momentUnit = ""
	}
	return s
}

func (t Times) csvNumber(d time.Duration) string {
	if t.InFileUnit != nil {
		return fmt.Sprintf("%.13g", t.InFileUnit(d))
	}
	return strconv.FormatFloat(float64(d)/float64(cmp.Or(t.Unit, time.Second)), 'f', -1, 64)
}

// byStart returns the tasks in the order in which they start.
func byStart(start []time.Duration) []int {
	tasks := indices(len(start))
	slices.SortFunc(tasks, func(a, b int) int { return cmp.Or(cmp.Compare(start[a], start[b]), a-b) })
	return tasks
}
