// Package localsearch runs the local searches of a problem for a solver: in parallel, in rounds, and within a
// run's budget.
package localsearch

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/metasched/metasched"
)

// mostWorkers bounds the memory of a pool.
const mostWorkers = 256

// A Factory is a [metasched.Problem.NewLocalSearch].
type Factory = func(rng *rand.Rand, stop func() bool) metasched.LocalSearch[[]int]

// A Result is the best vector of one search.
type Result struct {
	X               []int
	Cost, Violation float64
}

// Compare is below 0 if a is the better result. Violation counts before cost.
func Compare(a, b Result) int {
	return cmp.Or(cmp.Compare(a.Violation, b.Violation), cmp.Compare(a.Cost, b.Cost))
}

// Feasible reports whether the vector could be the answer.
func (r Result) Feasible() bool { return r.Violation == 0 && r.Cost < math.Inf(1) }

// Clone returns a copy that shares no memory.
func (r Result) Clone() Result {
	r.X = slices.Clone(r.X)
	return r
}

// A Client gives a worker the starts of its searches, and takes their results. It is called on the worker's
// goroutine, so the clients of a pool must not change anything that they share.
type Client interface {
	// Start fills x with the start of a search, or returns false if it has none.
	Start(rng *rand.Rand, x []int) bool

	// Finish takes the result of that search, whose vector is valid only during the call.
	Finish(result Result)
}

// A Pool has workers that each advance one search at a time. A search may last many rounds, and a round may
// hold many searches. After each round the pool charges the run, and has it score the best that was found.
type Pool struct {
	run     *metasched.Run
	workers []*worker
	began   time.Time

	// movesPerEvaluation is 0 if the searches are the problem's own. Otherwise their work is a walker's moves.
	movesPerEvaluation int64

	spent, searches int64 // evaluations, and searches that have ended
}

// Offered reports whether a problem has a local search, or a walker to make one of.
func Offered(p metasched.Problem) bool { return p.NewLocalSearch != nil || p.NewWalker != nil }

// Workers returns how many searches run at once. Without a time limit it is fixed, since then the result must
// not depend on Options.Workers.
func Workers(budget *metasched.Budget) int {
	if options := budget.Options(); options.Time > 0 {
		return min(options.Workers, mostWorkers)
	}
	return 2
}

// NewPool returns a pool of the problem's own searches. If it has none, annealing makes them of its walker.
func NewPool(run *metasched.Run, annealing Factory) *Pool {
	problem := run.Problem()
	p := &Pool{run: run, began: time.Now()}
	newSearch := problem.NewLocalSearch
	if newSearch == nil {
		newSearch = annealing
		p.movesPerEvaluation = int64(problem.MovesPerEvaluation)
	}
	for range Workers(run.Budget) {
		p.workers = append(p.workers, newWorker(run, newSearch))
	}
	return p
}

// Size returns the number of workers.
func (p *Pool) Size() int { return len(p.workers) }

// Round has each worker make about so many searches for its client, or fewer if those would take much of the
// budget. It reports whether any has work left.
func (p *Pool) Round(clients []Client, searches float64) (busy bool, err error) {
	// A worker needs one evaluation to search, and one to have its best vector scored.
	affordable := p.run.EvaluationsLeft() / 2
	if affordable == 0 {
		return false, p.spendLastEvaluation(clients[0])
	}
	workers := p.workers[:min(int64(len(p.workers)), affordable)]
	quota := p.quota(len(workers), searches)
	p.run.Parallel(len(workers), func(k int) { workers[k].work(clients[k], quota) })

	for _, w := range workers {
		p.charge(w, len(workers))
		busy = busy || !w.idle
		err = cmp.Or(err, w.err)
	}
	p.submit(workers)
	return busy, err
}

// quota returns the evaluations of each worker in a round. Until a search has ended, it grows quickly.
func (p *Pool) quota(workers int, searches float64) int64 {
	const fewestRounds, fewestEvaluations = 100, 20
	const shortestRound = time.Millisecond // or waking the workers would take much of it

	wanted := searches * float64(p.spent) / float64(max(p.searches, 1))
	options := p.run.Options()
	if options.Time > 0 {
		rate := float64(p.spent) / float64(workers) / float64(time.Since(p.began)+1)
		wanted = min(wanted, rate*float64(options.Time/fewestRounds))
		wanted = max(wanted, rate*float64(shortestRound))
	}
	if options.Evaluations > 0 {
		wanted = min(wanted, float64(max(options.Evaluations/fewestRounds/int64(workers), fewestEvaluations)))
	}
	affordable := p.run.EvaluationsLeft()/int64(workers) - 1
	return min(int64(max(min(wanted, 1<<60), 1)), affordable)
}

// charge counts a worker's round. If the worker has overrun its quota, so many evaluations are still kept back.
func (p *Pool) charge(w *worker, reserve int) {
	p.spent += w.spent
	p.searches += w.searches
	evaluations := min(w.spent, max(p.run.EvaluationsLeft()-int64(reserve), 0))
	if p.movesPerEvaluation > 0 {
		p.run.Count(0, evaluations*p.movesPerEvaluation)
	} else {
		p.run.Count(evaluations, 0)
	}
}

// submit has the run score each worker's best vector, since a search's own figure may be a sum that has drifted.
// A vector that is no record is scored only for the elite: if its search has ended, and there is time.
func (p *Pool) submit(workers []*worker) {
	found := slices.DeleteFunc(slices.Clone(workers), func(w *worker) bool { return !w.found })
	slices.SortStableFunc(found, func(a, b *worker) int { return Compare(a.best, b.best) })
	for _, w := range found {
		forElite := w.bestEnded && w.best.Feasible() && !p.run.Stopped()
		if forElite || p.isRecord(w.best) {
			p.run.Evaluate(w.best.X)
		}
	}
}

func (p *Pool) isRecord(result Result) bool {
	stats := p.run.Stats()
	if result.Violation == 0 {
		return result.Cost < stats.Cost
	}
	nothingFeasible := math.IsInf(stats.Cost, 1)
	return nothingFeasible && (stats.Violation == 0 || result.Violation <= stats.Violation) // it may be cheaper
}

// spendLastEvaluation scores a start as it is.
func (p *Pool) spendLastEvaluation(client Client) error {
	w := p.workers[0]
	if w.searching || client.Start(w.rng, w.start) {
		p.run.Evaluate(w.start)
	}
	return w.err
}
