package chart

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/metasched/metasched/schedule/workflow"
)

// mostRepeats is how often a period may recur within a chart and still be drawn. It is then a few pixels from the next.
const mostRepeats = 250

// A span is the time from start until end.
type span struct{ start, end time.Duration }

func (s span) length() time.Duration { return s.end - s.start }

func (s span) contains(t time.Duration) bool { return s.start <= t && t <= s.end }

// clip returns the part of s that lies within limits. If there is none, it is the nearest end of limits.
func (s span) clip(limits span) span {
	return span{
		start: min(max(s.start, limits.start), limits.end),
		end:   min(max(s.end, limits.start), limits.end),
	}
}

// add returns t+d, or Never if that is out of range. The duration d is at least 0.
func add(t, d time.Duration) time.Duration { return min(t, workflow.Never-d) + d }

// merge returns the time that any of the spans covers, as spans that are in order, apart and not empty. It reorders
// its argument.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var merged []span
	for _, s := range spans {
		last := len(merged) - 1
		switch {
		case s.length() == 0:
		case last >= 0 && s.start <= merged[last].end:
			merged[last].end = max(merged[last].end, s.end)
		default:
			merged = append(merged, s)
		}
	}
	return merged
}

func checkBreaks(periods []workflow.Period) error {
	for k, p := range periods {
		length := p.End - p.Start // negative if it overflows
		switch {
		case p.End < p.Start:
			return fmt.Errorf("its Breaks[%d] is from %v to %v, want an End of at least Start", k, p.Start, p.End)
		case p.Every != 0 && (length < 0 || p.Every <= length):
			return fmt.Errorf("its Breaks[%d] has an Every of %v, want 0 or more than its length", k, p.Every)
		}
	}
	return nil
}

// A calendar holds the breaks of one row that fall within a chart.
type calendar struct {
	breaks   []span            // merged
	frequent []workflow.Period // these recur too often to list
	omitted  int               // how many breaks omitShort has taken out
}

// calendars returns the calendar of each row.
func (t *Timeline) calendars(window span) []calendar {
	calendars := make([]calendar, len(t.Rows))
	for r, row := range t.Rows {
		calendars[r] = newCalendar(row.Breaks, window)
	}
	return calendars
}

func newCalendar(periods []workflow.Period, window span) calendar {
	var c calendar
	for _, p := range periods {
		switch {
		case p.End == p.Start:
		case p.Every == 0:
			c.breaks = append(c.breaks, span{start: p.Start, end: p.End}.clip(window))
		case window.length()/p.Every > mostRepeats:
			c.frequent = append(c.frequent, p)
		default:
			c.breaks = append(c.breaks, repeats(p, window)...)
		}
	}
	c.breaks = merge(c.breaks)
	return c
}

// omitShort leaves no more breaks than a picture can tell apart, by taking out the short ones.
func (c *calendar) omitShort(window span) {
	const mostBreaks = 1000
	all := len(c.breaks)
	if all > mostBreaks {
		c.breaks = slices.DeleteFunc(c.breaks, func(s span) bool { return s.length() <= window.length()/mostBreaks })
		c.omitted = all - len(c.breaks)
	}
}

func (c *calendar) hasFrequent() bool { return len(c.frequent) > 0 || c.omitted > 0 }

// repeats lists the occurrences of a recurring period, clipped to a window.
func repeats(p workflow.Period, window span) []span {
	sinceLast := modulo(window.start-modulo(p.Start, p.Every), p.Every)
	var spans []span
	for start := window.start - sinceLast; start < window.end; start = add(start, p.Every) {
		occurrence := span{start: start, end: add(start, p.End-p.Start)}
		spans = append(spans, occurrence.clip(window))
	}
	return spans
}

// modulo returns the remainder of t over d that is at least 0.
func modulo(t, d time.Duration) time.Duration {
	remainder := t % d
	if remainder < 0 {
		return remainder + d
	}
	return remainder
}

// pauses returns the breaks in which a bar pauses, merged.
func pauses(b *Bar, calendars []calendar) []span {
	var spans []span
	for _, r := range b.PausedBy {
		breaks := calendars[r].breaks
		first := sort.Search(len(breaks), func(k int) bool { return breaks[k].end > b.Start })
		for _, s := range breaks[first:] {
			if s.start >= b.Finish {
				break
			}
			spans = append(spans, s.clip(b.span()))
		}
	}
	return merge(spans)
}
