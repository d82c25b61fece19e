package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
)

// The sizes of fonts, in pixels.
const (
	titleFont  = 15
	normalFont = 12
	smallFont  = 11
	tinyFont   = 10
)

// A box is a rectangle in pixels, by its top left corner.
type box struct{ x, y, width, height float64 }

func (b box) right() float64   { return b.x + b.width }
func (b box) bottom() float64  { return b.y + b.height }
func (b box) centreX() float64 { return b.x + b.width/2 }
func (b box) centreY() float64 { return b.y + b.height/2 }

// centred returns the box of a given size around a point.
func centred(x, y, width, height float64) box {
	return box{x: x - width/2, y: y - height/2, width: width, height: height}
}

// An anchor says which part of a label lies at its position.
type anchor string

const (
	atMiddle anchor = "middle"
	atEnd    anchor = "end"
)

// A label is a line of text. Its zero anchor is the start, and its zero colour is ink.
type label struct {
	text    string
	x, y    float64 // y is the middle of the line
	size    float64
	anchor  anchor
	colour  string
	bold    bool
	upright bool     // it reads from bottom to top
	tooltip []string // lines
}

// A canvas collects the elements of an SVG picture. Users' text gets into it only through escape.
type canvas struct {
	svg   bytes.Buffer
	drawn map[*symbol]bool
}

func newCanvas() *canvas { return &canvas{drawn: map[*symbol]bool{}} }

// draw fills each box with a symbol. They share a tooltip, which may be nil.
func (c *canvas) draw(s *symbol, tooltip []string, boxes ...box) {
	if len(boxes) == 0 {
		return
	}
	c.drawn[s] = true

	fmt.Fprintf(&c.svg, `<g class="%s" %s`, s.class, s.paint)
	if tooltip == nil {
		c.svg.WriteString(` pointer-events="none"`) // it must not hide the tooltip of what lies below
	}
	c.svg.WriteString(">")
	c.writeTooltip(tooltip)
	for _, b := range boxes {
		c.svg.WriteString(s.shape(b))
	}
	c.svg.WriteString("</g>\n")
}

// write draws a label, unless it is empty.
func (c *canvas) write(l label) {
	if l.text == "" {
		return
	}

	const baseline = 0.35 // how far below the middle of a line, in units of the font size
	if l.tooltip != nil {
		c.svg.WriteString("<g>")
		c.writeTooltip(l.tooltip)
	}
	fmt.Fprintf(&c.svg, `<text x="%s" y="%s" font-size="%s"`, pixels(l.x), pixels(l.y+baseline*l.size), pixels(l.size))
	if l.anchor != "" {
		fmt.Fprintf(&c.svg, ` text-anchor="%s"`, l.anchor)
	}
	if l.colour != "" {
		fmt.Fprintf(&c.svg, ` fill="%s"`, l.colour)
	}
	if l.bold {
		c.svg.WriteString(` font-weight="bold"`)
	}
	if l.upright {
		fmt.Fprintf(&c.svg, ` transform="rotate(-90 %s %s)"`, pixels(l.x), pixels(l.y))
	}
	if l.tooltip == nil {
		c.svg.WriteString(` pointer-events="none"`)
	}
	c.svg.WriteString(">")
	c.escape(l.text)
	c.svg.WriteString("</text>")
	if l.tooltip != nil {
		c.svg.WriteString("</g>")
	}
	c.svg.WriteString("\n")
}

func (c *canvas) writeTooltip(lines []string) {
	if lines == nil {
		return
	}
	c.svg.WriteString("<title>")
	for k, line := range lines {
		if k > 0 {
			c.svg.WriteString("\n")
		}
		c.escape(line)
	}
	c.svg.WriteString("</title>")
}

func (c *canvas) escape(text string) {
	_ = xml.EscapeText(&c.svg, []byte(printable(text))) // a Buffer takes every write
}

// pixels writes a length to a hundredth of a pixel.
func pixels(length float64) string {
	return strconv.FormatFloat(math.Round(100*length)/100, 'f', -1, 64)
}

// A shape returns the element that fills a box.
type shape func(box) string

func rectangle(b box) string {
	return fmt.Sprintf(`<rect x="%s" y="%s" width="%s" height="%s"/>`,
		pixels(b.x), pixels(b.y), pixels(b.width), pixels(b.height))
}

func circle(b box) string {
	return fmt.Sprintf(`<circle cx="%s" cy="%s" r="%s"/>`, pixels(b.centreX()), pixels(b.centreY()), pixels(b.height/2))
}

func diamond(b box) string {
	return fmt.Sprintf(`<polygon points="%s %s %s %s"/>`,
		point(b.centreX(), b.y), point(b.right(), b.centreY()), point(b.centreX(), b.bottom()), point(b.x, b.centreY()))
}

// triangle points down.
func triangle(b box) string {
	return fmt.Sprintf(`<polygon points="%s %s %s"/>`,
		point(b.centreX(), b.bottom()), point(b.x, b.y), point(b.right(), b.y))
}

func cross(b box) string {
	return fmt.Sprintf(`<path d="M%sL%sM%sL%s"/>`,
		point(b.x, b.y), point(b.right(), b.bottom()), point(b.right(), b.y), point(b.x, b.bottom()))
}

func point(x, y float64) string { return pixels(x) + "," + pixels(y) }
