package chart

import (
	"fmt"
	"time"
)

// This file has the words of tooltips and of a trace's details. They give moments and never lengths of time, since
// Timeline.FormatTime may be a clock.

// describe returns lines about a bar, apart from its name.
func (b *Bar) describe(format func(time.Duration) string) []string {
	lines := []string{describeSpan(b.span(), format)}
	if b.Note != "" {
		lines = append(lines, b.Note)
	}

	addLimit := func(name string, limit *time.Duration) {
		switch {
		case b.misses(limit):
			lines = append(lines, name+": "+format(*limit)+", missed")
		case limit != nil:
			lines = append(lines, name+": "+format(*limit))
		}
	}
	addLimit("due", b.Due)
	addLimit("deadline", b.Deadline)

	if b.Critical {
		lines = append(lines, "on the critical path")
	}
	if b.Begun {
		lines = append(lines, "has begun")
	}
	if len(b.PausedBy) > 0 {
		lines = append(lines, "pauses for breaks")
	}
	return lines
}

func describeSpan(s span, format func(time.Duration) string) string {
	if s.length() == 0 {
		return "at " + format(s.start)
	}
	return fmt.Sprintf("from %s to %s", format(s.start), format(s.end))
}

// describeBreaks returns lines about the first breaks of a calendar.
func (c *calendar) describeBreaks(format func(time.Duration) string) []string {
	const mostListed = 10
	lines := []string{"unavailable"}
	for _, s := range c.breaks[:min(len(c.breaks), mostListed)] {
		lines = append(lines, describeSpan(s, format))
	}
	if len(c.breaks) > mostListed {
		lines = append(lines, fmt.Sprintf("and %d more", len(c.breaks)-mostListed))
	}
	return lines
}

// describeFrequent returns lines about the breaks that are too many to draw.
func (c *calendar) describeFrequent(format func(time.Duration) string) []string {
	lines := []string{"frequent breaks"}
	for _, p := range c.frequent {
		first := describeSpan(span{start: p.Start, end: p.End}, format)
		lines = append(lines, fmt.Sprintf("%s, again from %s, and so on", first, format(add(p.Start, p.Every))))
	}
	if c.omitted > 0 {
		lines = append(lines, count(c.omitted, "short break"))
	}
	return lines
}
