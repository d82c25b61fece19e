package main

import "github.com/metasched/metasched/examples/lab/internal/figure"

// plot draws gap against time, with a panel for each set and a line for each solver.
// A point needs a schedule from every run, since a mean of the lucky ones would flatter.
func (s *settings) plot(path string, results []result) error {
	var panels []figure.Panel
	for _, g := range bySet(results) {
		panel := figure.Panel{
			Title: g.name,
			X:     figure.Axis{Label: "mean time of a run (s)", Floor: 1e-6},
			Y:     figure.Axis{Label: "mean gap (%), at least 0.001", Floor: 0.001},
		}
		for k, e := range s.entries {
			if k == 0 || e.name != s.entries[k-1].name {
				panel.Lines = append(panel.Lines, figure.Line{Name: e.name})
			}
			if sum := g.summarize(k); sum.solved.hits == sum.solved.trials {
				line := &panel.Lines[len(panel.Lines)-1]
				line.Points = append(line.Points, figure.Point{X: sum.seconds, Y: sum.gap})
			}
		}
		panels = append(panels, panel)
	}
	return figure.Save(path, panels...)
}
