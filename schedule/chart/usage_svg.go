package chart

import (
	"fmt"
	"io"
	"slices"
)

// mostTableRows is the most nodes that are drawn as a table.
const mostTableRows = 48

// WriteSVG draws the nodes before and after the plan, side by side, with gauges for their resources and cards. It
// marks the nodes that are overfull, drained or freed. It leaves out a "before" that is empty.
//
// Up to 48 nodes make a table, with names, percentages and a gauge for each card. More make a grid for each resource
// and one for cards, in which each node is a cell that fills from the bottom, in reading order. Of more than 8
// resources, it draws those that are fullest on some node.
func (u Usage) WriteSVG(w io.Writer) error {
	const narrowest = 480 // the page, in pixels
	resources, hidden := u.resources()
	d := usageDrawing{Usage: &u, canvas: newCanvas(), stages: u.stages(), resources: resources}

	var plot size
	if len(u.nodes) <= mostTableRows {
		plot = d.drawTable()
	} else {
		plot = d.drawGrids()
	}
	return page{
		title:   u.Title,
		summary: u.summary(),
		lists: []list{
			{"Overfull", d.namesMarked(overfullMark)},
			{"Not drained", d.namesMarked(toDrainMark)},
			{"Drained", d.namesMarked(drainedMark)},
			{"Freed", d.namesMarked(freedMark)},
			{"Left out", u.leftOut},
			{"Resources not shown", hidden},
		},
		plot:   d.canvas,
		width:  max(plot.width+pageMargin, narrowest),
		height: plot.height + pageMargin/2,
	}.writeSVG(w)
}

// summary reads like "40 tasks placed, with 3 moves; 1 left out". Daemons do not count.
func (u *Usage) summary() string {
	tasks := 0
	for _, l := range u.after {
		tasks += l.tasks
	}
	summary := count(tasks, "task") + " placed"
	if u.moves > 0 {
		summary += ", with " + count(u.moves, "move")
	}
	if len(u.leftOut) > 0 {
		summary += fmt.Sprintf("; %d left out", len(u.leftOut))
	}
	return summary
}

// A usageDrawing is a usage that is being drawn.
type usageDrawing struct {
	*Usage
	canvas    *canvas
	stages    []stage
	resources []resource
}

// namesMarked lists the nodes that have a mark after the plan.
func (d usageDrawing) namesMarked(mark *symbol) []string {
	var names []string
	for j, marks := range d.stages[len(d.stages)-1].marks {
		if slices.Contains(marks, mark) {
			names = append(names, d.nodes[j].name)
		}
	}
	return names
}

func (d usageDrawing) drawHeading(s stage, x float64) {
	d.canvas.write(label{text: s.heading(), x: x, y: lineHeight / 2, size: normalFont, bold: true})
}

// tooltip describes a gauge of node j.
func (d usageDrawing) tooltip(s stage, j int, r resource, g gauge) []string {
	lines := append([]string{d.nodes[j].name}, g.describe(r)...)
	for _, mark := range s.marks[j] {
		lines = append(lines, mark.meaning)
	}
	return lines
}

// drawGauge draws a frame, and fills the part of it that level gives.
func (c *canvas) drawGauge(g gauge, tooltip []string, frame box, level func(frame box, share float64) box) {
	c.draw(gaugeFrame, tooltip, frame)
	switch {
	case g.overfull:
		c.draw(overfullLevel, nil, level(frame, min(g.share(), 1)))
	case g.used > 0:
		c.draw(gaugeLevel, nil, level(frame, g.share()))
	}
}

func fromLeft(frame box, share float64) box {
	frame.width *= share
	return frame
}

func fromBottom(frame box, share float64) box {
	frame.y += frame.height * (1 - share)
	frame.height *= share
	return frame
}
