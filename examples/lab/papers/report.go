package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/metasched/metasched/examples/lab/internal/estimate"
	"github.com/metasched/metasched/examples/lab/internal/figure"
)

// print writes a Markdown table for each measure, with a column for each value of x.
func (s *sheet) print(w io.Writer) {
	fmt.Fprintf(w, "\n## %s\n", s.name)
	for _, m := range s.measures {
		fmt.Fprintf(w, "\n### %s\n\n| %s |", strings.TrimPrefix(m.setting+": "+m.name, ": "), s.xLabel)
		for _, x := range s.xs {
			fmt.Fprintf(w, " %v |", x)
		}
		fmt.Fprintf(w, " mean |\n|%s\n", strings.Repeat("---|", len(s.xs)+2))

		row := func(name string, cell func(column int) string) {
			fmt.Fprintf(w, "| %s |", name)
			for column := range len(s.xs) + 1 {
				fmt.Fprintf(w, " %s |", cell(column))
			}
			fmt.Fprintln(w)
		}
		grids := map[line]grid{}
		for _, l := range s.lines {
			if g := s.samples[series{m, l}]; g != nil {
				grids[l] = g.withMean()
				row(l.name, func(k int) string { return estimate.Of(grids[l][k]).Text(m.decimals) })
			}
		}
		for _, c := range s.contrasts {
			if ours, theirs := grids[c.line], grids[c.baseline]; ours != nil && theirs != nil && !m.relative {
				name := fmt.Sprintf("%s against %s, %%", c.line.name, c.baseline.name)
				row(name, func(k int) string { return change(ours[k], theirs[k]).Text(1) })
			}
		}
	}
}

// draw saves the figure, in which tuned lines are dashed.
func (s *sheet) draw(path string) error {
	across := figure.Axis{Label: s.xLabel, Ticks: s.xs}
	if s.logX {
		across.Floor = s.xs[0]
	}
	var panels []figure.Panel
	for _, m := range s.measures {
		if m.undrawn {
			continue
		}
		panel := figure.Panel{Title: m.setting, X: across, Y: figure.Axis{Label: m.name, Floor: m.floor}}
		for _, l := range s.lines {
			drawn := figure.Line{Name: l.name, Dashed: l.tuned}
			for k, samples := range s.samples[series{m, l}] {
				drawn.Points = append(drawn.Points, figure.Point{X: s.xs[k], Y: estimate.Of(samples)})
			}
			panel.Lines = append(panel.Lines, drawn)
		}
		panels = append(panels, panel)
	}
	return figure.Save(path, panels...)
}
