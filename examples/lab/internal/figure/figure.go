// Package figure draws means with their confidence intervals.
package figure

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/metasched/metasched/examples/lab/internal/estimate"
)

// A Panel is one pair of axes.
type Panel struct {
	Title string
	X, Y  Axis
	Lines []Line
}

// A Line is a series of points. Lines of one name look alike in all panels.
type Line struct {
	Name   string
	Dashed bool
	Points []Point
}

// A Point is a mean at a place on the horizontal axis.
type Point struct {
	X float64
	Y estimate.Mean
}

const (
	panelWidth   = 4.2 * vg.Inch
	panelHeight  = 3.2 * vg.Inch
	legendWidth  = 2.3 * vg.Inch
	mostColumns  = 3
	panelPadding = 4 * vg.Millimeter
)

// Save draws at least one panel, with one legend for all, as a PNG file.
func Save(path string, panels ...Panel) error {
	rows := (len(panels) + mostColumns - 1) / mostColumns
	columns := (len(panels) + rows - 1) / rows
	canvas := vgimg.New(vg.Length(columns)*panelWidth+legendWidth, vg.Length(rows)*panelHeight)
	page := draw.Crop(draw.New(canvas), panelPadding/2, 0, panelPadding/2, -panelPadding/2)
	area := draw.Crop(page, 0, -legendWidth, 0, 0)
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: panelPadding, PadY: panelPadding}

	key := legend{Legend: plot.NewLegend()}
	for k, panel := range panels {
		p, err := panel.plot(&key)
		if err != nil {
			return fmt.Errorf("drawing %s: %w", path, err)
		}
		p.Draw(tiles.At(area, k%columns, k/columns))
	}
	key.Top, key.Left, key.Padding, key.ThumbnailWidth = true, true, vg.Millimeter, 10*vg.Millimeter
	key.Draw(draw.Crop(page, area.Size().X+panelPadding, 0, 0, -2*panelPadding))

	return writePNG(path, canvas.Image())
}

func (panel Panel) plot(key *legend) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text, p.Title.Padding = panel.Title, vg.Millimeter
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: color.Gray{Y: 204}, Width: vg.Points(0.8)}})
	for _, line := range panel.Lines {
		if len(line.Points) == 0 {
			continue
		}
		data := panel.intervals(line)
		path, marks, err := plotter.NewLinePoints(data)
		if err != nil {
			return nil, err
		}
		bars, err := plotter.NewYErrorBars(data)
		if err != nil {
			return nil, err
		}
		key.style(line, path, marks)
		bars.Color = path.Color
		p.Add(path, bars, marks)
	}
	panel.X.apply(&p.X)
	panel.Y.apply(&p.Y)
	return p, nil
}

type intervals struct {
	plotter.XYs
	plotter.YErrors
}

func (panel Panel) intervals(line Line) intervals {
	data := intervals{make(plotter.XYs, len(line.Points)), make(plotter.YErrors, len(line.Points))}
	for k, point := range line.Points {
		y := panel.Y.place(point.Y.Value)
		data.XYs[k] = plotter.XY{X: panel.X.place(point.X), Y: y}
		data.YErrors[k].Low = y - panel.Y.place(point.Y.Value-point.Y.Margin)
		data.YErrors[k].High = panel.Y.place(point.Y.Value+point.Y.Margin) - y
	}
	return data
}

// A legend gives each name its look and lists it once.
type legend struct {
	plot.Legend
	names []string
}

func (l *legend) style(line Line, path *plotter.Line, marks *plotter.Scatter) {
	// The colours of Okabe and Ito, which colour-blind readers can tell apart.
	colors := []color.RGBA{
		{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {213, 94, 0, 255},
		{204, 121, 167, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
	}
	// All but the first are open, so that lines which coincide all show.
	shapes := []draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{},
		draw.CrossGlyph{}, draw.RingGlyph{}, draw.PlusGlyph{},
	}
	k := slices.Index(l.names, line.Name)
	if k < 0 {
		k = len(l.names)
		l.names = append(l.names, line.Name)
		l.Add(line.Name, path, marks)
	}
	path.Color, path.Width = colors[k%len(colors)], vg.Points(1.3)
	marks.Color, marks.Shape, marks.Radius = path.Color, shapes[k%len(shapes)], vg.Points(4)
	if line.Dashed {
		path.Dashes = []vg.Length{vg.Points(4), vg.Points(3)}
	}
}
