package chart

import (
	"cmp"
	"fmt"
	"io"
	"math"
)

// The layout of a page, in pixels.
const (
	pageMargin = 16
	lineHeight = 20
)

// A page is a whole picture: a title, a summary and a legend above the plot, and lists of names below it.
type page struct {
	title, summary string
	lists          []list

	plot          *canvas
	width, height float64 // of the plot, with its margins at the sides
}

func (p page) writeSVG(w io.Writer) error {
	// The height is known only at the end, so the background goes on a canvas of its own.
	content := newCanvas()
	y := p.drawHeading(content, pageMargin/2)
	y = p.drawLegend(content, y)
	fmt.Fprintf(&content.svg, "<g class=\"plot\" transform=\"translate(0 %s)\">\n%s</g>\n", pixels(y), &p.plot.svg)
	y = p.drawLists(content, y+p.height)

	whole := box{width: math.Ceil(p.width), height: math.Ceil(y + pageMargin/2)}
	file := newCanvas()
	fmt.Fprintf(&file.svg,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]s" height="%[2]s" viewBox="0 0 %[1]s %[2]s" role="img"`+
			` font-family="Helvetica, Arial, sans-serif" fill="%[3]s">`+"\n",
		pixels(whole.width), pixels(whole.height), ink)
	file.writeTooltip([]string{cmp.Or(p.title, p.summary)})
	file.svg.WriteString("\n" + patterns)
	file.draw(background, nil, whole)
	fmt.Fprintf(&file.svg, "%s</svg>\n", &content.svg)

	_, err := file.svg.WriteTo(w)
	return err
}

func (p page) textRoom() float64 { return p.width - 2*pageMargin }

// drawHeading draws from y down, and returns where it has ended. So do the methods after it.
func (p page) drawHeading(c *canvas, y float64) float64 {
	if p.title != "" {
		const boldness = 1.1 // how much wider bold text is
		title := shorten(p.title, titleFont, p.textRoom()/boldness)
		c.write(label{text: title, x: pageMargin, y: y + lineHeight/2, size: titleFont, bold: true})
		y += lineHeight
	}
	summary := shorten(p.summary, normalFont, p.textRoom())
	c.write(label{text: summary, x: pageMargin, y: y + lineHeight/2, size: normalFont, colour: grey})
	return y + lineHeight
}

// drawLegend explains the symbols that the plot has used.
func (p page) drawLegend(c *canvas, y float64) float64 {
	const sampleGap, entryGap = 6, 16
	c.svg.WriteString("<g class=\"legend\">\n")
	x := float64(pageMargin)
	for _, s := range legendOrder {
		if !p.plot.drawn[s] {
			continue
		}
		width := s.sample.width + sampleGap + textWidth(s.meaning, smallFont)
		if x+width > p.width-pageMargin {
			x = pageMargin
			y += lineHeight
		}

		sample := centred(x+s.sample.width/2, y+lineHeight/2, s.sample.width, s.sample.height)
		c.draw(s, nil, sample)
		c.write(label{text: s.meaning, x: sample.right() + sampleGap, y: sample.centreY(), size: smallFont})
		x += width + entryGap
	}
	c.svg.WriteString("</g>\n")
	return y + lineHeight + sampleGap
}

func (p page) drawLists(c *canvas, y float64) float64 {
	for _, l := range p.lists {
		if len(l.names) == 0 {
			continue
		}
		line := l.fit(normalFont, p.textRoom())
		c.write(label{text: line, x: pageMargin, y: y + lineHeight/2, size: normalFont, tooltip: l.names})
		y += lineHeight
	}
	return y
}

// nameColumn returns the width of a column of names, with the gap after it.
func nameColumn(names []string) float64 {
	widest := 0.0
	for _, name := range names {
		widest = max(widest, textWidth(name, normalFont))
	}
	return math.Ceil(min(widest, widestName)) + nameGap
}

// The layout of a column of names, in pixels.
const (
	widestName = 180
	nameGap    = 10
)

// writeName draws a name in the column at the left edge of a page.
func (c *canvas) writeName(name string, y float64) {
	short := shorten(name, normalFont, widestName)
	c.write(label{text: short, x: pageMargin, y: y, size: normalFont, tooltip: []string{name}})
}
