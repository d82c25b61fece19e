package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/metasched/metasched/reliability"
)

// half is the fleet's record for one half of the trace.
type half struct {
	servers           []reliability.Tally // each one's failures
	failures, repairs reliability.Tally   // pooled
}

func observe(t trace, from, to float64) (half, error) {
	var h half
	for _, outages := range t.servers {
		seen, err := reliability.Observe(from, to, outages)
		if err != nil {
			return half{}, err
		}
		h.servers = append(h.servers, seen.Failures)
		h.failures, h.repairs = h.failures.Add(seen.Failures), h.repairs.Add(seen.Repairs)
	}
	if h.failures.Events == 0 || h.repairs.Events == 0 {
		return half{}, fmt.Errorf("days %v to %v need at least one failure and one repair", from, to)
	}
	return h, nil
}

func report(w io.Writer, t trace) error {
	past, errPast := observe(t, 0, t.days/2)
	future, errFuture := observe(t, t.days/2, t.days)
	prior, errPrior := reliability.Prior(past.servers)
	if err := cmp.Or(errPast, errFuture, errPrior); err != nil {
		return err
	}

	fmt.Fprintf(w, "%d servers, %.0f days\n", len(t.servers), t.days)
	for i, h := range []half{past, future} {
		low, high, err := h.failures.Interval(0.95)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "half %d: %.0f failures, %.5f a day (95%%: %.5f to %.5f), mean repair %.1f days\n", i+1,
			h.failures.Events, h.failures.Events/h.failures.Exposure, low, high, h.repairs.Exposure/h.repairs.Events)
	}
	fmt.Fprintf(w, "prior: %.2f failures in %.0f days\n\n", prior.Events, prior.Exposure)

	var pooled, own, shrunk []float64
	for _, server := range past.servers {
		p, errPooled := past.failures.Rate()
		o, errOwn := server.Rate()
		s, errShrunk := server.Add(prior).Rate()
		if err := errors.Join(errPooled, errOwn, errShrunk); err != nil {
			return err
		}
		pooled, own, shrunk = append(pooled, p), append(own, o), append(shrunk, s)
	}
	fmt.Fprintln(w, "rates from half 1   log-likelihood of half 2   RMS error in failures")
	score(w, "pooled", pooled, future.servers)
	score(w, "own", own, future.servers)
	score(w, "own + prior", shrunk, future.servers)
	fmt.Fprintln(w)
	compareGroups(w, past.servers, future.servers)
	compareShapes(w, t, future, shrunk)
	return nil
}

// score prints Σ(n·ln σ − σT), the log-likelihood of n failures in an up time
// T, and the root mean square of n − σT.
func score(w io.Writer, name string, rates []float64, future []reliability.Tally) {
	var likelihood, squares float64
	for i, seen := range future {
		expected := rates[i] * seen.Exposure
		if seen.Events > 0 {
			likelihood += seen.Events * math.Log(rates[i])
		}
		likelihood -= expected
		squares += (seen.Events - expected) * (seen.Events - expected)
	}
	fmt.Fprintf(w, "%-17s %26.1f %23.3f\n", name, likelihood, math.Sqrt(squares/float64(len(future))))
}

// compareGroups prints whether the servers that failed go on failing.
func compareGroups(w io.Writer, past, future []reliability.Tally) {
	var groups [3]reliability.Tally
	for i, server := range past {
		g := min(int(server.Events), 2)
		groups[g] = groups[g].Add(future[i])
	}
	for g, name := range []string{"0", "1", "2+"} {
		if seen := groups[g]; seen.Exposure > 0 {
			fmt.Fprintf(w, "%-2s failures in half 1: %.5f a day in half 2\n", name, seen.Events/seen.Exposure)
		}
	}
}

// compareShapes tests the second half for what sets the exponential apart: a
// repaired server is no likelier to fail than at any other time, and the median
// is ln 2 of the mean.
func compareShapes(w io.Writer, t trace, future half, rates []float64) {
	var lengths []float64
	var relapses, expected float64
	for server, outages := range t.servers {
		for i, o := range outages {
			if o.End < t.days/2 || o.End >= t.days {
				continue
			}
			lengths = append(lengths, o.End-o.Start)
			watched := min(1, t.days-o.End)
			expected -= math.Expm1(reliability.Node{FailureRate: rates[server]}.Attempt(watched).LogSuccess)
			if i+1 < len(outages) && outages[i+1].Start < o.End+watched {
				relapses++
			}
		}
	}
	slices.Sort(lengths)
	fmt.Fprintf(w, "\nfailures within a day of a repair: %.0f, model %.1f\n", relapses, expected)
	fmt.Fprintf(w, "median repair: %.2f days, model %.2f\n",
		stat.Quantile(0.5, stat.Empirical, lengths, nil), math.Ln2*future.repairs.Exposure/future.repairs.Events)
}
