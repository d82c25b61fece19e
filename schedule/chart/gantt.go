package chart

import (
	"fmt"
	"io"
	"time"
)

// WriteSVG draws the timeline as a Gantt chart.
//
// The axis spans the tasks. It also takes in time 0, Now and due times, unless those lie far from the tasks. The
// picture grows taller with its lanes, and up to 2,000 pixels wide with the bars in them.
func (t Timeline) WriteSVG(w io.Writer) error {
	if err := t.validate(); err != nil {
		return err
	}
	g := newGantt(&t)
	height := g.draw()
	return page{
		title:   t.Title,
		summary: g.summary(),
		lists:   []list{{"Late", g.lateNames()}, {"Left out", t.LeftOut}},
		plot:    g.canvas,
		width:   g.pageWidth(),
		height:  height,
	}.writeSVG(w)
}

// A gantt is a valid timeline that is being drawn.
type gantt struct {
	*Timeline
	canvas *canvas

	lanes     [][]*lane  // by row
	calendars []calendar // by row
	rowNames  []string

	axis   axis
	ticks  []tick
	format func(time.Duration) string
	style  laneStyle

	hasLeaders bool // whether lines join tasks to their due times
}

// A laneStyle holds the sizes of a lane, in pixels. Each has a gap above its bars, for the markers of due times.
type laneStyle struct {
	gap, barHeight, font float64
}

// heightOf returns the height of a lane, without its gap. Milestones have their names beside them, and need little.
func (s laneStyle) heightOf(l *lane) float64 {
	if l.instants {
		return min(s.barHeight, usualLanes.barHeight)
	}
	return s.barHeight
}

var (
	usualLanes = laneStyle{gap: 8, barHeight: 22, font: smallFont}
	thinLanes  = laneStyle{gap: 6, barHeight: 13, font: tinyFont} // for many lanes
	tallLanes  = laneStyle{gap: 8, barHeight: 64, font: tinyFont} // for narrow bars, whose names stand upright
)

func newGantt(t *Timeline) *gantt {
	const (
		narrowest, widest = 760, 2000 // the axis, in pixels
		pixelsPerBar      = 40
		mostLeaders       = 50 // more would hide each other
	)
	window := t.window()
	g := &gantt{
		Timeline:  t,
		canvas:    newCanvas(),
		lanes:     t.lanes(),
		calendars: t.calendars(window),
		format:    t.formatter(window),
	}
	for r := range t.Rows {
		g.rowNames = append(g.rowNames, t.rowName(r))
		g.calendars[r].omitShort(window)
	}

	lanes, fullest := g.countLanes()
	g.axis = axis{
		window: window,
		left:   pageMargin + nameColumn(g.rowNames),
		width:  min(max(pixelsPerBar*float64(fullest), narrowest), widest),
	}
	g.ticks = g.axis.ticks(t.tickSteps(), g.format)
	g.style = g.chooseStyle(lanes, fullest)
	g.hasLeaders = g.countBars(func(b *Bar) bool { return b.Due != nil || b.Deadline != nil }) <= mostLeaders
	return g
}

// countLanes returns the number of lanes, and the most bars that one has. A row without bars is as tall as a lane.
func (g *gantt) countLanes() (lanes, fullest int) {
	for _, row := range g.lanes {
		lanes += max(len(row), 1)
		for _, l := range row {
			fullest = max(fullest, len(l.bars))
		}
	}
	return lanes, fullest
}

func (g *gantt) countBars(matches func(*Bar) bool) int {
	n := 0
	for i := range g.Bars {
		if matches(&g.Bars[i]) {
			n++
		}
	}
	return n
}

func isTask(b *Bar) bool { return b.Activity == Task }

func (g *gantt) chooseStyle(lanes, fullest int) laneStyle {
	const fewLanes, manyBars = 32, 20
	if lanes > fewLanes {
		return thinLanes
	}

	tooNarrow := 0
	for i := range g.Bars {
		b := &g.Bars[i]
		width := g.axis.x(b.Finish) - g.axis.x(b.Start)
		if isTask(b) && width < textWidth(g.barName(i), usualLanes.font) {
			tooNarrow++
		}
	}
	if fullest > manyBars && tooNarrow > g.countBars(isTask)/2 {
		return tallLanes
	}
	return usualLanes
}

// pageWidth leaves room for the label of the last tick, and for a milestone at the end.
func (g *gantt) pageWidth() float64 {
	right := g.axis.right() + milestoneSize/2
	for _, t := range g.ticks {
		right = max(right, t.x+textWidth(t.label, smallFont)/2)
	}
	return right + pageMargin
}

// draw draws the rows, and returns their height. A tall chart repeats its axis, so that one is always in view.
func (g *gantt) draw() float64 {
	const axisDistance = 700 // in pixels
	y := g.drawAxis(0)
	lastAxis := y
	for r := range g.Rows {
		if y-lastAxis > axisDistance {
			y = g.drawAxis(y)
			lastAxis = y
		}
		y = g.drawRow(r, y)
	}
	if y-lastAxis > axisDistance/2 {
		return g.drawAxis(y)
	}
	return y + pageMargin/2
}

// drawAxis labels the ticks from y down, and returns where it has ended.
func (g *gantt) drawAxis(y float64) float64 {
	g.canvas.svg.WriteString("<g class=\"axis\">\n")
	for _, t := range g.ticks {
		x := max(t.x, textWidth(t.label, smallFont)/2) // keep a long first label on the page
		g.canvas.write(label{text: t.label, x: x, y: y + lineHeight/2, size: smallFont, anchor: atMiddle, colour: grey})
	}
	g.canvas.svg.WriteString("</g>\n")
	g.drawSeparator(y + lineHeight)
	return y + lineHeight
}

func (g *gantt) drawSeparator(y float64) {
	g.canvas.draw(separator, nil, box{x: pageMargin, y: y - 0.5, width: g.axis.right() - pageMargin, height: 0.5})
}

// drawRow draws row r from y down, and returns where it has ended.
func (g *gantt) drawRow(r int, y float64) float64 {
	lanes := g.lanes[r]
	if len(lanes) == 0 {
		lanes = []*lane{{instants: true}} // an empty one, as low as any
	}
	area := box{x: g.axis.left, y: y, width: g.axis.width, height: g.style.gap}
	var strips []box // by lane
	for _, l := range lanes {
		strip := box{x: area.x, y: area.bottom(), width: area.width, height: g.style.heightOf(l)}
		strips = append(strips, strip)
		area.height += strip.height + g.style.gap
	}

	var grid []box
	for _, t := range g.ticks {
		grid = append(grid, centred(t.x, area.centreY(), 1, area.height))
	}
	g.canvas.draw(gridLine, nil, grid...)
	g.drawBreaks(&g.calendars[r], area)
	g.drawSeparator(area.bottom())
	g.canvas.writeName(g.rowNames[r], strips[0].centreY())

	for k, l := range lanes {
		g.drawLane(l, strips[k])
	}
	if g.Now > 0 && g.axis.window.contains(g.Now) {
		line := centred(g.axis.x(g.Now), area.centreY(), nowLine.sample.width, area.height)
		g.canvas.draw(nowLine, []string{"now: " + g.format(g.Now)}, line)
	}
	return area.bottom()
}

func (g *gantt) drawBreaks(c *calendar, area box) {
	if c.hasFrequent() {
		g.canvas.draw(frequentBreaks, c.describeFrequent(g.format), area)
	}
	g.canvas.draw(breakBand, c.describeBreaks(g.format), g.boxes(c.breaks, area)...)
}

// boxOf returns the box of a span, as high as a given one. It is never too thin to see.
func (g *gantt) boxOf(s span, like box) box {
	const thinnest = 0.5
	like.x = g.axis.x(s.start)
	like.width = max(g.axis.x(s.end)-like.x, thinnest)
	return like
}

func (g *gantt) boxes(spans []span, like box) []box {
	var boxes []box
	for _, s := range spans {
		boxes = append(boxes, g.boxOf(s, like))
	}
	return boxes
}

// summary reads like "12 tasks, finishing at 1h5m; 1 late".
func (g *gantt) summary() string {
	tasks := g.countBars(isTask)
	summary := count(tasks, "task")
	if tasks > 0 {
		summary += ", finishing at " + g.format(g.extent().end)
	}
	if late := g.countBars((*Bar).isLate); late > 0 {
		summary += fmt.Sprintf("; %d late", late)
	}
	if len(g.LeftOut) > 0 {
		summary += fmt.Sprintf("; %d left out", len(g.LeftOut))
	}
	if g.Now > 0 {
		summary += "; now is " + g.format(g.Now)
	}
	return summary
}

func (g *gantt) lateNames() []string {
	var names []string
	for i := range g.Bars {
		if g.Bars[i].isLate() {
			names = append(names, g.barName(i))
		}
	}
	return names
}
