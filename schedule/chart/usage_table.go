package chart

// The layout of a table of nodes, in pixels.
const (
	tableTop    = 2 * lineHeight
	tableRow    = 22
	gaugeHeight = 16
	gaugeGap    = 6
	markWidth   = 14
	marksWidth  = 2*markWidth + gaugeGap // a node has at most two marks
)

// rowCentre returns the height of the middle of node j's row.
func rowCentre(j int) float64 { return tableTop + (float64(j)+0.5)*tableRow }

// drawTable draws a row for each node, and returns the size that it has taken.
func (d usageDrawing) drawTable() size {
	const (
		allGauges         = 720 // the width that a row's gauges share
		narrowest, widest = 56, 280
		headingWidth      = 200
	)
	var names []string
	for j, n := range d.nodes {
		names = append(names, n.name)
		d.canvas.writeName(n.name, rowCentre(j))
	}

	gauges := max(len(d.stages)*len(d.resources), 1)
	column := float64(min(max(allGauges/gauges, narrowest), widest))
	x := pageMargin + nameColumn(names) - nameGap
	for _, s := range d.stages {
		x += marksWidth
		d.drawMarks(s, x-gaugeGap/2)
		d.drawHeading(s, x)
		for k, r := range d.resources {
			d.drawColumn(s, r, x+float64(k)*column, column-gaugeGap)
		}
		x += max(column*float64(len(d.resources)), headingWidth) + gaugeGap
	}
	return size{width: x - 2*gaugeGap, height: tableTop + float64(len(d.nodes))*tableRow}
}

// drawMarks draws the marks of each node to the left of x.
func (d usageDrawing) drawMarks(s stage, x float64) {
	for j, marks := range s.marks {
		for k, mark := range marks {
			at := centred(x-(float64(k)+0.5)*markWidth, rowCentre(j), mark.sample.width, mark.sample.height)
			d.canvas.draw(mark, []string{d.nodes[j].name, mark.meaning}, at)
		}
	}
}

// drawColumn draws the gauges of one resource. A node's cards stand side by side.
func (d usageDrawing) drawColumn(s stage, r resource, x, width float64) {
	d.canvas.write(label{
		text: shorten(r.name, smallFont, width), tooltip: []string{r.name},
		x: x, y: tableTop - lineHeight/2, size: smallFont, colour: grey,
	})
	for j := range d.nodes {
		whole := d.nodes[j].read(r, s.loads[j])
		if !whole.exists() {
			continue
		}

		tooltip := d.tooltip(s, j, r, whole)
		parts := whole.parts()
		gap := min(gaugeGap/2, width/float64(4*len(parts)))
		pitch := (width + gap) / float64(len(parts))
		frame := box{x: x, y: rowCentre(j) - gaugeHeight/2, width: pitch - gap, height: gaugeHeight}
		for _, g := range parts {
			d.canvas.drawGauge(g, tooltip, frame, fromLeft)
			d.writePercent(g, frame)
			frame.x += pitch
		}
	}
}

// writePercent labels a gauge that is not empty, if there is room.
func (d usageDrawing) writePercent(g gauge, frame box) {
	l := label{text: g.percent(), x: frame.x + labelPadding, y: frame.centreY(), size: tinyFont, bold: g.overfull}
	if g.used > 0 && l.x+textWidth(l.text, l.size) <= frame.right() {
		d.canvas.write(l)
	}
}
