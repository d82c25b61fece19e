package main

import (
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/metasched/metasched/schedule"
)

// The layout, in pixels.
const (
	width  = 760
	margin = 12
	labels = 70
	row    = 24
)

// A chart stacks plans over one time axis.
type chart struct {
	longest time.Duration // the time at the right edge
	body    strings.Builder
	rows    int
}

func (c *chart) add(title string, p schedule.Problem, plan schedule.Plan) {
	c.rows++
	c.text(margin, c.rows, "black", title)
	c.rows++

	// Each node gets a row for each of its slots. A slot may be busy at the start.
	firstRow := make([]int, len(p.Nodes))
	for j, node := range p.Nodes {
		firstRow[j] = c.rows
		c.text(margin, c.rows, "black", node.Name)
		for slot, free := range node.FreeAt {
			c.bar(c.rows+slot, 0, free, "gray", "busy")
		}
		c.rows += max(node.Slots, 1)
	}

	for placed := range plan.Placements() {
		colour := fmt.Sprintf("hsl(%d,55%%,38%%)", 360*placed.Task/len(p.Tasks))
		c.bar(firstRow[placed.Node]+placed.Slot, placed.Start, placed.Finish, colour, p.Tasks[placed.Task].Name)
	}
}

func (c *chart) bar(at int, start, finish time.Duration, colour, name string) {
	x := func(t time.Duration) float64 {
		return labels + (width-labels-margin)*t.Seconds()/c.longest.Seconds()
	}
	fmt.Fprintf(&c.body, `<rect x="%.1f" y="%d" width="%.1f" height="%d" rx="3" fill="%s" stroke="white"/>`+"\n",
		x(start), (at-1)*row+margin/2, x(finish)-x(start), row, colour)
	c.text(x(start)+4, at, "white", name)
}

func (c *chart) text(x float64, at int, colour, text string) {
	fmt.Fprintf(&c.body, `<text x="%.1f" y="%d" fill="%s">%s</text>`+"\n", x, at*row-2, colour, html.EscapeString(text))
}

func (c *chart) svg() string {
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="white"/>
%s</svg>
`, width, (c.rows-1)*row+margin, &c.body)
}
