package main

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/metasched/metasched/examples/lab/internal/estimate"
)

// A group is the results that share a row.
type group struct {
	name    string
	results []result
}

// bySet groups results by folder or family, in the order of their first appearance.
func bySet(results []result) []group {
	var groups []group
	for _, r := range results {
		k := slices.IndexFunc(groups, func(g group) bool { return g.name == r.set })
		if k < 0 {
			k, groups = len(groups), append(groups, group{name: r.set})
		}
		groups[k].results = append(groups[k].results, r)
	}
	return groups
}

// A share counts hits among trials.
type share struct{ hits, trials int }

func (s *share) count(hit bool) {
	s.trials++
	if hit {
		s.hits++
	}
}

// A tally follows the mean and the highest of some percentages, none of them below 0.
type tally struct {
	mean, worst float64
	worstOn     string // the instance
	count       int
}

func (t *tally) add(percent float64, instance string) {
	t.count++
	if t.mean += (percent - t.mean) / float64(t.count); percent > t.worst {
		t.worst, t.worstOn = percent, instance
	}
}

// A summary describes the runs of one entry on a group.
type summary struct {
	solved   share         // runs that gave a schedule
	gap      estimate.Mean // in percent, of the solved runs
	worstGap float64
	seconds  float64 // mean time of a run
	longest  time.Duration
	moveRate float64 // moves a second, set-up included
	memory   uint64

	// Of the solved runs: how far they lie above the instance's best makespan, and above their own bound.
	aboveBest, proven tally

	// Of the instances with a best known makespan: the runs that reach it, the
	// instances whose best run and whose mean run do, and those whose best run beats it.
	recordRuns, recordBest, recordMean, recordBeaten share

	optimal share   // of the runs on instances with a proved optimum
	excess  float64 // the most seconds above an optimum
}

func (g group) summarize(entry int) summary {
	s := summary{worstGap: math.Inf(-1)}
	gaps := make([][]float64, len(g.results[0].answers[entry])) // by seed
	var moves int64
	var total time.Duration
	for _, r := range g.results {
		for seed, a := range r.answers[entry] {
			solved := !math.IsInf(a.makespan, 1)
			if s.solved.count(solved); solved {
				gaps[seed] = append(gaps[seed], r.gap(a.makespan))
				s.worstGap = max(s.worstGap, r.gap(a.makespan))
				s.aboveBest.add(percentAbove(a.makespan, r.best), r.name)
				s.proven.add(percentAbove(a.makespan, min(a.bound, a.makespan)), r.name)
			}
			moves, total = moves+a.moves, total+a.elapsed
			s.longest, s.memory = max(s.longest, a.elapsed), max(s.memory, a.memory)
		}
		s.compare(r, r.answers[entry])
	}
	var means []float64
	for _, ofSeed := range gaps {
		if len(ofSeed) > 0 {
			means = append(means, stat.Mean(ofSeed, nil))
		}
	}
	s.gap = estimate.Of(means)
	s.seconds = total.Seconds() / float64(s.solved.trials)
	s.moveRate = float64(moves) / max(total, 1).Seconds()
	return s
}

// compare counts the runs on one instance against its record and its optimum.
func (s *summary) compare(r result, runs []answer) {
	const sameMakespan = 1e-9 // relative; absorbs the rounding of times to nanoseconds
	var makespans []float64
	for _, a := range runs {
		makespans = append(makespans, a.makespan)
		if r.bestKnown > 0 {
			s.recordRuns.count(r.reachedBy(a.makespan))
		}
		if !math.IsNaN(r.optimum) {
			s.optimal.count(a.makespan <= r.optimum*(1+sameMakespan))
			s.excess = max(s.excess, a.makespan-r.optimum)
		}
	}
	if r.bestKnown > 0 {
		s.recordBest.count(r.reachedBy(slices.Min(makespans)))
		s.recordMean.count(r.reachedBy(stat.Mean(makespans, nil)))
		s.recordBeaten.count(r.beatenBy(slices.Min(makespans)))
	}
}
