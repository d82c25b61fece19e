package main

import (
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// results holds a search's answers by problem, for each seed in turn.
type results map[string][]answers

// A group is some problems that share a line of the report.
type group struct {
	name     string
	problems []problem
}

// leastShare keeps one problem that is solved exactly from deciding a mean.
const leastShare = 0.1

// regret returns the median over the seeds, at one of the budgets.
func (r results) regret(p problem, budget int) float64 {
	var regrets []float64
	for _, found := range r[p.name] {
		regrets = append(regrets, found[budget]-p.lowest)
	}
	slices.Sort(regrets)
	const solved = 1e-9
	return max(stat.Quantile(0.5, stat.Empirical, regrets, nil), solved)
}

// share returns the geometric mean of our regrets as shares of TPE's, each at its own budget.
func (g group) share(ours results, ourBudget int, tpe results, tpeBudget int) float64 {
	var shares []float64
	for _, p := range g.problems {
		shares = append(shares, max(ours.regret(p, ourBudget)/tpe.regret(p, tpeBudget), leastShare))
	}
	return stat.GeometricMean(shares, nil)
}

func report(out io.Writer, search string, groups []group, ours, tpe results) {
	const middle, last = 1, 2
	fmt.Fprintf(out, "%-14s %7d %7d %7d   %d against %d\n",
		search, budgets[0], budgets[middle], budgets[last], budgets[middle], budgets[last])
	for _, g := range groups {
		fmt.Fprintf(out, "  %-12s", g.name)
		for budget := range budgets {
			fmt.Fprintf(out, " %7.2f", g.share(ours, budget, tpe, budget))
		}
		fmt.Fprintf(out, " %7.2f\n", g.share(ours, middle, tpe, last))
	}
}
