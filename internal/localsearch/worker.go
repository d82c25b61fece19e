package localsearch

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/vector"
)

// A worker makes one search after another, on one goroutine at a time.
type worker struct {
	run       *metasched.Run
	problem   metasched.Problem
	rng       *rand.Rand
	newSearch Factory
	search    metasched.LocalSearch[[]int] // nil until it is needed

	start     []int
	searching bool // whether a search has begun and not ended
	err       error

	// Of the last round:
	spent, searches int64
	idle            bool   // whether its client had no start
	found           bool   // whether best is set
	best            Result // of all its searches, ended or not
	bestEnded       bool

	_ [64]byte // keeps the next worker off this one's cache line
}

func newWorker(run *metasched.Run, newSearch Factory) *worker {
	problem := run.Problem()
	return &worker{
		run:       run,
		problem:   problem,
		rng:       run.NewRand(),
		newSearch: newSearch,
		start:     make([]int, len(problem.Sizes)),
	}
}

// work is a round of so many evaluations.
func (w *worker) work(client Client, quota int64) {
	w.spent = 0
	w.searches = 0
	w.idle = false
	w.found = false
	for w.spent < quota && w.err == nil && !w.run.Stopped() {
		if !w.searching && !w.begin(client) {
			return
		}
		spent, ended := w.search.Advance(quota - w.spent)
		w.spent += max(spent, 1) // a search that reports no work must still use up the budget
		w.searching = !ended

		var result Result
		result, w.err = w.result()
		if w.err != nil {
			return
		}
		w.note(result, ended)
		if ended {
			w.searches++
			client.Finish(result)
		}
	}
}

// begin reports whether a search has begun.
func (w *worker) begin(client Client) bool {
	w.idle = !client.Start(w.rng, w.start)
	if w.idle {
		return false
	}
	w.err = w.problem.Check(w.start)
	if w.err != nil {
		return false
	}
	if w.search == nil {
		w.search = w.newSearch(w.rng, w.run.Stopped)
	}
	w.search.Begin(w.start)
	return true
}

// result returns the best vector of the current search, once that has passed the checks.
func (w *worker) result() (Result, error) {
	if failing, ok := w.search.(interface{ Err() error }); ok && failing.Err() != nil {
		return Result{}, failing.Err()
	}
	var r Result
	r.X, r.Cost = w.search.Best()
	if err := vector.Check(r.X, w.problem.Sizes, w.problem.Shape != metasched.ShapeFree); err != nil {
		return r, metasched.Invalidf("metasched: the vector from LocalSearch.Best %w", err)
	}
	if math.IsNaN(r.Cost) || math.IsInf(r.Cost, -1) {
		return r, fmt.Errorf("%w: LocalSearch.Best returned %v, want a number or +Inf", metasched.ErrCost, r.Cost)
	}
	if w.problem.Violation != nil {
		r.Violation = w.problem.Violation(r.X)
	}
	if math.IsNaN(r.Violation) || r.Violation < 0 {
		return r, fmt.Errorf("%w: Violation returned %v, want at least 0", metasched.ErrCost, r.Violation)
	}
	return r, nil
}

// note keeps a copy of the round's best result.
func (w *worker) note(result Result, ended bool) {
	if w.found && Compare(result, w.best) > 0 {
		return
	}
	result.X = append(w.best.X[:0], result.X...)
	w.best = result
	w.bestEnded = ended
	w.found = true
}
