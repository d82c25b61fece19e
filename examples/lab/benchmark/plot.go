package main

import (
	"slices"

	"github.com/metasched/metasched/examples/lab/internal/estimate"
	"github.com/metasched/metasched/examples/lab/internal/figure"
)

func (s *settings) plot(path string, results []result) error {
	sets := bySet(results)
	if slices.ContainsFunc(results, func(r result) bool { return r.perNode == 0 }) {
		return figure.Save(path, s.gapPanels(sets)...)
	}
	return figure.Save(path,
		s.sweepPanel("Excess over the best makespan", sets, func(s summary) float64 { return s.aboveBest.worst }),
		s.sweepPanel("Proven gap", sets, func(s summary) float64 { return s.proven.worst }))
}

// sweepPanel draws a worst case against the tasks for each node, with a line for each solver and budget.
func (s *settings) sweepPanel(title string, sets []group, worst func(summary) float64) figure.Panel {
	panel := figure.Panel{
		Title: title,
		X:     figure.Axis{Label: "tasks for each node", Floor: 1},
		Y:     figure.Axis{Label: "worst case (%), at least 0.01", Floor: 0.01},
	}
	for k, e := range s.entries {
		line := figure.Line{Name: e.name}
		if !e.heuristic {
			line.Name += ", " + e.budget.String()
		}
		for _, g := range sets {
			if sum := g.summarize(k); sum.solved.hits > 0 {
				line.Points = append(line.Points, figure.Point{X: float64(g.results[0].perNode), Y: estimate.Mean{Value: worst(sum), N: 1}})
			}
		}
		panel.Lines = append(panel.Lines, line)
	}
	return panel
}

// gapPanels draws gap against time, with a panel for each set and a line for each solver.
// A point needs a schedule from every run, since a mean of the lucky ones would flatter.
func (s *settings) gapPanels(sets []group) []figure.Panel {
	var panels []figure.Panel
	for _, g := range sets {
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
	return panels
}
