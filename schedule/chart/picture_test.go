package chart_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// An element is a part of a parsed SVG file.
type element struct {
	XMLName  xml.Name
	Class    string    `xml:"class,attr"`
	X        float64   `xml:"x,attr"`
	Y        float64   `xml:"y,attr"`
	Width    float64   `xml:"width,attr"`
	Height   float64   `xml:"height,attr"`
	Points   string    `xml:"points,attr"`
	Text     string    `xml:",chardata"`
	Tooltip  string    `xml:"title"`
	Children []element `xml:",any"`
}

// A tester is a *testing.T or a *rapid.T.
type tester interface {
	require.TestingT
	Helper()
}

func parse(t tester, write func(io.Writer) error) element {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, write(&file))
	require.NotContains(t, file.String(), "NaN")
	require.NotContains(t, file.String(), `="-`, "a negative size or position")

	var svg element
	require.NoError(t, xml.Unmarshal(file.Bytes(), &svg))
	require.Equal(t, xml.Name{Space: "http://www.w3.org/2000/svg", Local: "svg"}, svg.XMLName)
	return svg
}

func (e element) find(matches func(element) bool) []element {
	var found []element
	for _, child := range e.Children {
		if matches(child) {
			found = append(found, child)
		}
		found = append(found, child.find(matches)...)
	}
	return found
}

func (e element) withClass(class string) []element {
	return e.find(func(child element) bool { return slices.Contains(strings.Fields(child.Class), class) })
}

func (e element) withTag(tag string) []element {
	return e.find(func(child element) bool { return child.XMLName.Local == tag })
}

func (e element) plot() element { return e.withClass("plot")[0] }

func (e element) legend() []string { return e.withClass("legend")[0].texts() }

// ticks returns the labels of the first axis.
func (e element) ticks() []string { return e.withClass("axis")[0].texts() }

func (e element) texts() []string {
	var texts []string
	for _, text := range e.withTag("text") {
		texts = append(texts, text.Text)
	}
	return texts
}

// name returns the first line of the tooltip.
func (e element) name() string {
	name, _, _ := strings.Cut(e.Tooltip, "\n")
	return name
}

// names returns the name of each mark of a class in the plot.
func (e element) names(class string) []string {
	var names []string
	for _, mark := range e.plot().withClass(class) {
		names = append(names, mark.name())
	}
	return names
}

// shapes returns the shapes of all marks of a class in the plot.
func (e element) shapes(class string) []element {
	var shapes []element
	for _, mark := range e.plot().withClass(class) {
		shapes = append(shapes, mark.Children...)
	}
	return shapes
}

// tip returns the position of a polygon's first corner.
func (e element) tip(t *testing.T) (x float64) {
	t.Helper()
	_, err := fmt.Sscanf(e.Points, "%f,", &x)
	require.NoError(t, err)
	return x
}

// A ruler turns times into positions, as a reader would: by the first tick and the last.
type ruler func(time.Duration) float64

func newRuler(t *testing.T, svg element) ruler {
	t.Helper()
	ticks := svg.withClass("axis")[0].withTag("text")
	require.GreaterOrEqual(t, len(ticks), 2)
	first, last := ticks[0], ticks[len(ticks)-1]
	from, to := parseTime(t, first.Text), parseTime(t, last.Text)
	return func(at time.Duration) float64 { return first.X + (last.X-first.X)*float64(at-from)/float64(to-from) }
}

func parseTime(t *testing.T, text string) time.Duration {
	t.Helper()
	var days time.Duration
	if before, rest, found := strings.Cut(text, "d"); found {
		_, err := fmt.Sscan(before, &days)
		require.NoError(t, err)
		text = "0s" + rest
	}
	rest, err := time.ParseDuration(text)
	require.NoError(t, err)
	return days*day + rest
}

// requireSpans checks that rectangles lie, in order, between pairs of times. A bar may end a pixel early.
func (x ruler) requireSpans(t *testing.T, rectangles []element, times ...time.Duration) {
	t.Helper()
	require.Len(t, rectangles, len(times)/2)
	for k, r := range rectangles {
		require.InDelta(t, x(times[2*k]), r.X, 0.05, "the start of %d", k)
		require.InDelta(t, x(times[2*k+1]), r.X+r.Width, 1.05, "the end of %d", k)
	}
}
