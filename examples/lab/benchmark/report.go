package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A row is a line of a table.
type row struct {
	entry
	summary
}

// A table lays out rows. Its cells func returns nil for a row that has nothing to say in it.
type table struct {
	title, headings string
	cells           func(row) []string
}

func (s *settings) report(w io.Writer, results []result) {
	var groups []group
	if s.each {
		for _, r := range results {
			groups = append(groups, group{r.name, []result{r}})
		}
	}
	sets := bySet(results)
	groups = append(groups, sets...)
	if len(sets) > 1 {
		groups = append(groups, group{"all", results})
	}
	proved := len(slices.DeleteFunc(slices.Clone(results), func(r result) bool { return math.IsNaN(r.optimum) }))

	fmt.Fprintf(w, "Instances: %d. Workers: %d.\n", len(results), s.workers)
	for _, t := range []table{
		{"Gap to the bound, with its 95% confidence interval over the seeds",
			"solved\tmean gap %\tworst gap %\tmean ms\tworst overrun ms\tmillion moves/s\tpeak MB", gapCells},
		{"Excess over the best makespan of any run or record, and the gap that each run proved itself",
			"mean excess %\tworst excess %\tmean proven %\tworst proven %\tworst excess on", excessCells},
		{"Best known makespan equalled or beaten",
			"runs\tinstances, best run\tinstances, mean run\tinstances beaten", recordCells},
		{fmt.Sprintf("Optimum reached, on the %d of %d instances where HiGHS proved it", proved, len(results)),
			"runs\tlargest excess", optimumCells},
	} {
		t.print(w, groups, s.entries)
	}
	for k := range s.entries {
		if solved := (group{results: results}).summarize(k).solved; solved.hits < solved.trials {
			fmt.Fprintf(w, "\nGaps leave out the runs without a schedule: HiGHS found none in time, or the instance\n"+
				"has over %d pairs of task and node, and HiGHS was not run.\n", mostVariables)
			break
		}
	}
}

func (t table) print(w io.Writer, groups []group, entries []entry) {
	var lines []string
	for _, g := range groups {
		for k, e := range entries {
			if cells := t.cells(row{e, g.summarize(k)}); cells != nil {
				budget := unless(e.heuristic, e.budget.String())
				lines = append(lines, strings.Join(append([]string{g.name, e.name, budget}, cells...), "\t"))
			}
		}
	}
	if lines == nil {
		return
	}
	fmt.Fprintf(w, "\n%s\n", t.title)
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(columns, "instances\tsolver\tbudget\t%s\n%s\n", t.headings, strings.Join(lines, "\n"))
	_ = columns.Flush() // as with any write to the terminal, a failure leaves nothing to do
}

func gapCells(r row) []string {
	overrun := float64(max(r.longest-r.budget, 0)) / float64(time.Millisecond)
	return []string{
		fmt.Sprintf("%d/%d", r.solved.hits, r.solved.trials),
		r.gap.Text(4),
		unless(r.solved.hits == 0, fmt.Sprintf("%.4f", r.worstGap)),
		fmt.Sprintf("%.1f", 1000*r.seconds),
		unless(r.heuristic, fmt.Sprintf("%.1f", overrun)),
		unless(r.moveRate == 0, fmt.Sprintf("%.2f", r.moveRate/1e6)),
		unless(r.memory == 0, fmt.Sprintf("%.0f", float64(r.memory)/1e6)),
	}
}

func excessCells(r row) []string {
	if r.solved.hits == 0 {
		return nil
	}
	var cells []string
	for _, percent := range []float64{r.aboveBest.mean, r.aboveBest.worst, r.proven.mean, r.proven.worst} {
		cells = append(cells, fmt.Sprintf("%.3f", percent))
	}
	return append(cells, unless(r.aboveBest.worst == 0, r.aboveBest.worstOn))
}

func recordCells(r row) []string {
	if r.recordRuns.trials == 0 {
		return nil
	}
	return []string{r.recordRuns.String(), r.recordBest.String(), r.recordMean.String(), r.recordBeaten.String()}
}

func optimumCells(r row) []string {
	if r.optimal.trials == 0 {
		return nil
	}
	return []string{r.optimal.String(), fmt.Sprintf("%.6g", r.excess)}
}

func (s share) String() string {
	return fmt.Sprintf("%d/%d (%.0f%%)", s.hits, s.trials, 100*float64(s.hits)/float64(s.trials))
}

// unless returns cell, or a dash if there is nothing to show.
func unless(absent bool, cell string) string {
	if absent {
		return "-"
	}
	return cell
}
