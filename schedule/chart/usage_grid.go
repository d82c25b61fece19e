package chart

import "math"

// drawGrids draws a grid for each resource and stage, and returns the size that they have taken.
func (d usageDrawing) drawGrids() size {
	const (
		gridWidth, gridGap = 600, 32
		aspect             = 2.5 // of a grid's width to its height
		smallest, largest  = 10, 30
	)
	nodes := float64(len(d.nodes))
	cell := min(max(math.Floor(gridWidth/math.Sqrt(aspect*nodes)), smallest), largest)
	columns := int(gridWidth / cell)
	height := lineHeight + cell*math.Ceil(nodes/float64(columns)) // of a grid with its name

	x := float64(pageMargin)
	for _, s := range d.stages {
		d.drawHeading(s, x)
		for k, r := range d.resources {
			y := lineHeight + float64(k)*height
			name := shorten(r.name, smallFont, gridWidth)
			d.canvas.write(label{text: name, x: x, y: y + lineHeight/2, size: smallFont, colour: grey})
			d.drawGrid(s, r, box{x: x, y: y + lineHeight, width: cell, height: cell}, columns)
		}
		x += gridWidth + gridGap
	}
	return size{width: x - gridGap, height: lineHeight + float64(len(d.resources))*height}
}

// drawGrid draws a cell for each node, in lines of so many columns. A node has the same place in every grid.
func (d usageDrawing) drawGrid(s stage, r resource, firstCell box, columns int) {
	const gap = 2
	for j := range d.nodes {
		g := d.nodes[j].read(r, s.loads[j])
		if !g.exists() {
			continue
		}

		frame := box{
			x:      firstCell.x + float64(j%columns)*firstCell.width,
			y:      firstCell.y + float64(j/columns)*firstCell.height,
			width:  firstCell.width - gap,
			height: firstCell.height - gap,
		}
		d.canvas.drawGauge(g, d.tooltip(s, j, r, g), frame, fromBottom)
		d.markCell(g, s.marks[j], frame)
	}
}

// markCell draws the gravest of a node's marks. It is marked as overfull only for the resources that are.
func (d usageDrawing) markCell(g gauge, marks []*symbol, frame box) {
	const share, largest = 0.7, 12
	side := min(share*frame.width, largest)
	for _, mark := range marks {
		if mark != overfullMark || g.overfull {
			d.canvas.draw(mark, nil, centred(frame.centreX(), frame.centreY(), side, side))
			return
		}
	}
}
