package chart

import (
	"math"
	"time"
)

// The sizes of what a lane holds, in pixels.
const (
	milestoneSize  = 12
	progressHeight = 3
	barGap         = 1  // between a bar and the next
	labelPadding   = 3  // between a label and the edge of its bar
	labelDistance  = 14 // between a label and any other bar, so that it is clear whose it is
)

// drawLane draws a lane in a strip of the chart. Marks and labels come after all bars, since they may reach over a
// neighbour.
func (g *gantt) drawLane(l *lane, strip box) {
	boxes := make([]box, len(l.bars))
	for k, i := range l.bars {
		boxes[k] = g.barBox(&g.Bars[i], strip)
		g.drawBar(i, boxes[k])
	}

	taken := strip.x - labelDistance // up to where bars and labels have been drawn
	for k, i := range l.bars {
		b := &g.Bars[i]
		if b.isLate() {
			g.canvas.draw(lateOutline, nil, boxes[k])
		}
		g.drawLimit(i, dueMarker, b.Due, strip.y)
		g.drawLimit(i, deadlineMarker, b.Deadline, strip.y)

		next := strip.right() + labelDistance
		if k+1 < len(boxes) {
			next = boxes[k+1].x
		}
		taken = g.drawName(i, boxes[k], taken+labelDistance, next-labelDistance)
	}
}

// barBox returns where a bar is drawn. It ends a little early, which sets it off from the next.
func (g *gantt) barBox(b *Bar, strip box) box {
	full := g.boxOf(b.span(), strip)
	if isTask(b) && b.isInstant() {
		return centred(full.x, full.centreY(), milestoneSize, milestoneSize)
	}
	full.width -= min(barGap, full.width/4)
	return full
}

func symbolOf(b *Bar) *symbol {
	switch {
	case b.Activity == Setup:
		return setupBar
	case b.Activity == Busy:
		return busyBar
	case b.isInstant() && b.Critical:
		return criticalMilestone
	case b.isInstant():
		return milestone
	case b.Critical:
		return criticalBar
	}
	return taskBar
}

func (g *gantt) drawBar(i int, at box) {
	b := &g.Bars[i]
	tooltip := append([]string{g.barName(i)}, b.describe(g.format)...)
	g.canvas.draw(symbolOf(b), tooltip, at)
	g.canvas.draw(pauseCover, nil, g.boxes(pauses(b, g.calendars), at)...)

	if b.Begun {
		progress := box{x: at.x, y: at.bottom() - progressHeight, width: at.width, height: progressHeight}
		if running := b.Start < g.Now && g.Now < b.Finish; running {
			progress.width = min(at.width, g.axis.x(g.Now)-at.x)
		}
		g.canvas.draw(progressLine, nil, progress)
	}
}

// drawLimit marks the due time or the deadline of bar i, if it has one, in the gap above the height y.
func (g *gantt) drawLimit(i int, marker *symbol, limit *time.Duration, y float64) {
	if limit == nil || !g.axis.window.contains(*limit) {
		return
	}
	b := &g.Bars[i]
	height := g.style.gap - 1
	at := centred(g.axis.x(*limit), y-height/2, height+2, height)

	if g.hasLeaders {
		g.drawLeader(b, *limit, at)
	}
	g.canvas.draw(marker, []string{g.barName(i), marker.meaning + ": " + g.format(*limit)}, at)
}

// drawLeader joins the end of a bar to the marker of one of its limits.
func (g *gantt) drawLeader(b *Bar, limit time.Duration, marker box) {
	leader := earlyLeader
	thickness := 0.75
	if b.Finish > limit {
		leader = lateLeader
		thickness = 2
	}

	end := g.axis.x(b.Finish) - barGap
	along := centred((end+marker.centreX())/2, marker.centreY(), math.Abs(end-marker.centreX()), thickness)
	down := box{x: end - thickness/2, y: along.y, width: thickness, height: marker.bottom() - along.y}
	g.canvas.draw(leader, nil, along, down)
}

// drawName labels bar i, if there is room inside it, or beside it between left and right. It returns where the bar
// and its label end.
func (g *gantt) drawName(i int, at box, left, right float64) float64 {
	b := &g.Bars[i]
	if b.Activity == Setup {
		return at.right()
	}

	name := g.barName(i)
	best := bestPlace(g.places(b, at, left, right), textWidth(name, g.style.font))
	best.text = shortenName(name, g.style.font, best.room)
	best.size = g.style.font
	g.canvas.write(best.label)

	if best.text != "" && best.x > at.right() {
		return best.x + textWidth(best.text, best.size)
	}
	return at.right()
}

// A labelPlace is where a label could go, and how long it could be there.
type labelPlace struct {
	label
	room float64
}

// places lists the places for a bar's label, with the best first.
func (g *gantt) places(b *Bar, at box, left, right float64) []labelPlace {
	var places []labelPlace
	y := at.centreY()
	if !b.isInstant() {
		colour := ""
		if symbolOf(b) == criticalBar {
			colour = white
		}
		inside := g.boxOf(longestStretch(b.span(), pauses(b, g.calendars)), at)
		across := label{x: inside.centreX(), y: y, anchor: atMiddle, colour: colour}
		places = append(places, labelPlace{across, inside.width - 2*labelPadding})

		if g.style == tallLanes && inside.width >= g.style.font {
			upright := across
			upright.upright = true
			places = append(places, labelPlace{upright, inside.height - 2*labelPadding})
		}
	}

	after := label{x: at.right() + 2*labelPadding, y: y}
	before := label{x: at.x - 2*labelPadding, y: y, anchor: atEnd}
	return append(places, labelPlace{after, right - after.x}, labelPlace{before, before.x - left})
}

// bestPlace returns the first place that has room for a whole label, or else the one with the most room.
func bestPlace(places []labelPlace, width float64) labelPlace {
	best := places[0]
	for _, p := range places {
		if p.room >= width {
			return p
		}
		if p.room > best.room {
			best = p
		}
	}
	return best
}

// longestStretch returns the longest part of a span that is free of pauses.
func longestStretch(whole span, pauses []span) span {
	longest := span{start: whole.start, end: whole.start}
	start := whole.start
	for _, pause := range append(pauses, span{start: whole.end, end: whole.end}) {
		if stretch := (span{start: start, end: pause.start}); stretch.length() > longest.length() {
			longest = stretch
		}
		start = pause.end
	}
	return longest
}
