package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/examples/lab/internal/estimate"
	"github.com/metasched/metasched/examples/lab/internal/progress"
)

// A row holds the runs on one file.
type row struct {
	name  string
	best  float64     // known, or else of all runs
	costs [][]float64 // by solver and seed; +Inf if a run found nothing feasible
}

// measure returns the rows that it has finished, even with an error.
func (s *settings) measure(ctx context.Context, stderr io.Writer) (rows []row, err error) {
	for k := 0; k < len(s.files) && err == nil; k++ { // a bad file must not wait for the runs on the others
		_, err = s.load(s.files[k])
	}
	if err != nil {
		return nil, err
	}
	bar := progress.New(stderr, "runs", len(s.files)*len(s.solvers)*s.seeds)
	defer bar.Close()
	for _, file := range s.files {
		problem, err := s.load(file)
		if err != nil {
			return rows, err
		}
		r := row{name: filepath.Base(file), costs: make([][]float64, len(s.solvers))}
		for k, solver := range s.solvers {
			for options := s.options; len(r.costs[k]) < s.seeds; options.Seed++ {
				result, err := solver.Solver.Solve(ctx, problem, options)
				if err != nil && !errors.Is(err, metasched.ErrInfeasible) {
					return rows, fmt.Errorf("%s: %s: %w", file, solver.Name, err)
				}
				r.costs[k] = append(r.costs[k], result.Cost)
				bar.Step()
			}
		}
		r.best = s.bestKnown(r)
		rows = append(rows, r)
	}
	return rows, nil
}

func (s *settings) bestKnown(r row) float64 {
	if suffix(r.name) == ".col" { // its record is a number of colours, with which no conflict is left
		return 0
	}
	if best, known := s.records[r.name]; known {
		return best
	}
	return slices.Min(slices.Concat(r.costs...))
}

// excess returns how far a cost is above the best: in percent, or in its own unit if the best is 0.
func (r row) excess(cost float64) float64 {
	if r.best == 0 {
		return cost
	}
	return 100 * (cost/r.best - 1)
}

// readRecords returns the best known costs, by the last part of their files' paths.
func readRecords(file string) (map[string]float64, error) {
	records := map[string]float64{}
	if file == "" {
		return records, nil
	}
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(lines) == 0 || !slices.Contains(lines[0], "file") || !slices.Contains(lines[0], "best_known") {
		return nil, fmt.Errorf("%s: want the columns file and best_known", file)
	}
	for _, line := range lines[1:] {
		name, cell := line[slices.Index(lines[0], "file")], strings.TrimSpace(line[slices.Index(lines[0], "best_known")])
		if cell == "" {
			continue
		}
		if records[path.Base(name)], err = strconv.ParseFloat(cell, 64); err != nil {
			return nil, fmt.Errorf("%s: best_known of %q is %q, want a number", file, name, cell)
		}
	}
	return records, nil
}

func (s *settings) print(w io.Writer, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "% above\tbest")
	for _, solver := range s.solvers {
		fmt.Fprint(table, "\t", solver.Name)
	}
	line := func(name, best string, rows ...row) {
		fmt.Fprintf(table, "\n%s\t%s", name, best)
		for k := range s.solvers {
			fmt.Fprint(table, "\t", s.cell(k, rows))
		}
	}
	for _, r := range rows {
		line(r.name, strconv.FormatFloat(r.best, 'f', -1, 64), r)
	}
	if len(rows) > 1 {
		line("mean", "", rows...)
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// cell gives the excess of a solver over some rows. Each seed gives one mean. A mean of only
// the feasible runs would flatter, so it counts the others instead.
func (s *settings) cell(solver int, rows []row) string {
	means, failed := make([]float64, s.seeds), 0
	for _, r := range rows {
		for seed, cost := range r.costs[solver] {
			if math.IsInf(cost, 1) {
				failed++
			} else {
				means[seed] += r.excess(cost) / float64(len(rows))
			}
		}
	}
	if failed > 0 {
		return fmt.Sprintf("%d of %d infeasible", failed, len(rows)*s.seeds)
	}
	return estimate.Of(means).Text(2)
}
