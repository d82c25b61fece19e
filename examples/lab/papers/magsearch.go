package main

import (
	"context"
	"math"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

var (
	gaLine   = line{name: "GA"}
	antsLine = line{name: "ants"}
	magLine  = line{name: "MAG"}
	magTuned = line{name: "MAG, tuned", tuned: true}
)

// magSearch is the MAG paper's figures 2 and 3: the time and the iterations that each
// algorithm takes to reach its best answer. The paper leaves out how good that answer is.
//
// The times are our choice: inconsistent, with low spreads. The GA has the paper's population of 50 and the library's
// defaults. The pheromone is kept for each pair of task and node, since the paper's figure for each node cannot record
// where a task belongs. MAG needs few iterations because its mutation step spends nearly all of so small a budget.
func magSearch() experiment {
	return experiment{
		name: "mag-search", xLabel: "tasks", xs: []float64{20, 40, 70, 100},
		trial:     magSearchTrial,
		contrasts: []contrast{{magLine, gaLine}, {magLine, antsLine}},
	}
}

func magSearchTrial(ctx context.Context, t trial) error {
	m, err := etc.Generate(etc.Spec{Tasks: int(t.x), Nodes: 10, TaskSpread: etc.Low, NodeSpread: etc.Low, Seed: t.seed})
	if err != nil {
		return err
	}
	p, err := schedule.FromMatrix(m.Times, time.Second)
	if err != nil {
		return err
	}
	encoding, err := encodeAsPublished(ctx, p, magHeuristic(m.Times))
	if err != nil {
		return err
	}

	// The paper's β is lost. On the plain encoding the ants and MAG both do far better
	// with 5 than with the library's default.
	colony := aco.Solver{Ants: antsPerIteration, Beta: new(5.0)}
	lines := []line{gaLine, antsLine, magLine, magTuned}
	solvers := []metasched.Solver{ga.Solver{}, colony, hybrid.MAG{ACO: colony}, hybrid.MAG{}}
	searches := map[line]history{}
	for k, l := range lines {
		if l.tuned {
			searches[l], err = followTuned(ctx, p, solvers[k], t.options())
		} else {
			searches[l], err = followPublished(ctx, encoding.Problem, solvers[k], t.options())
		}
		if err != nil {
			return err
		}
	}
	recordSearches(t, lines, searches)
	return nil
}

func recordSearches(t trial, lines []line, searches map[line]history) {
	best := math.Inf(1)
	for _, h := range searches {
		best = min(best, h.last().cost)
	}
	for _, l := range lines {
		last := searches[l].last()
		t.record(measure{name: "time to its best answer (ms)", decimals: 1}, l, 1000*last.at.Seconds())
		if !l.tuned {
			t.record(measure{name: "iterations to its best answer"}, l, float64(last.iteration))
		}
		t.record(measure{name: "makespan above the best found (%)", decimals: 1, relative: true}, l, 100*(last.cost/best-1))
		t.record(measure{name: "time of the whole search (ms)", decimals: 1, undrawn: true}, l, 1000*searches[l].elapsed.Seconds())
	}

	// A search that settles for less is done sooner, so also race to one makespan.
	// The GA is left out, since it seldom gets there.
	goal := max(searches[antsLine].last().cost, searches[magLine].last().cost)
	for _, l := range []line{antsLine, magLine} {
		const setting = "to a makespan that both reach"
		reached := searches[l].reaching(goal)
		t.record(measure{setting: setting, name: "time (ms)", decimals: 1}, l, 1000*reached.at.Seconds())
		t.record(measure{setting: setting, name: "iterations"}, l, float64(reached.iteration))
	}
}

func magHeuristic(times [][]float64) heuristic {
	h := heuristic{outcomes: make([][]reliability.Outcome, len(times)), timeWeight: 1}
	for i, row := range times {
		for _, seconds := range row {
			h.outcomes[i] = append(h.outcomes[i], reliability.Outcome{Time: seconds})
		}
	}
	return h
}
