package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/metasched/metasched/examples/lab/internal/clustersim"
	"github.com/metasched/metasched/examples/lab/internal/estimate"
)

// report prints a row for each master. results holds its runs by seed.
func report(w io.Writer, masters []master, results [][]clustersim.Result) error {
	fmt.Fprintf(w, "Job completion time in seconds: %d jobs, means of %d seeds, ± 95%% intervals\n\n", len(results[0][0].Jobs), len(results[0]))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "master\tmean\t%s saves\tmedian\tp99", masters[0].name)
	for _, t := range clustersim.PaperTypes() {
		fmt.Fprint(table, "\t", t.Name)
	}
	fmt.Fprintln(table, "\tslots busy")

	ours := each(results[0], meanOf(""))
	for k, runs := range results {
		means := each(runs, meanOf(""))
		fmt.Fprintf(table, "%s\t%s\t", masters[k].name, estimate.Of(means).Text(1))
		if k > 0 {
			// Masters meet the same cluster under a seed, so savings are paired by seed.
			savings := make([]float64, len(means))
			for i := range means {
				savings[i] = 100 * (1 - ours[i]/means[i])
			}
			fmt.Fprint(table, estimate.Of(savings).Text(1), "%")
		}
		columns := []func(clustersim.Result) float64{quantileOf(0.5), quantileOf(0.99)}
		for _, t := range clustersim.PaperTypes() {
			columns = append(columns, meanOf(t.Name))
		}
		for _, column := range columns {
			if figure := stat.Mean(each(runs, column), nil); math.IsNaN(figure) {
				fmt.Fprint(table, "\t-") // no job is of this type
			} else {
				fmt.Fprintf(table, "\t%.1f", figure)
			}
		}
		fmt.Fprintf(table, "\t%.0f%%\n", stat.Mean(each(runs, func(r clustersim.Result) float64 { return 100 * r.Busy }), nil))
	}
	return table.Flush()
}

func each(runs []clustersim.Result, figure func(clustersim.Result) float64) []float64 {
	figures := make([]float64, len(runs))
	for i, r := range runs {
		figures[i] = figure(r)
	}
	return figures
}

func meanOf(jobType string) func(clustersim.Result) float64 {
	return func(r clustersim.Result) float64 { return r.MeanCompletion(jobType) }
}

func quantileOf(p float64) func(clustersim.Result) float64 {
	return func(r clustersim.Result) float64 {
		var times []float64
		for _, job := range r.Jobs {
			times = append(times, job.Completion().Seconds())
		}
		slices.Sort(times)
		return stat.Quantile(p, stat.Empirical, times, nil)
	}
}
